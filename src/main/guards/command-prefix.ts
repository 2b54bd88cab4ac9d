// How much of a command says what kind of thing it does, so that a person can allow its like.
import { nameOf } from '../../shared/task/checks.ts'
import type { Link } from './command-chain.ts'

const anyOf = (names: string): RegExp => new RegExp(`^(${names.trim().replace(/\s+/g, '|')})$`)

/** What these do is all in their arguments: they run them, or destroy what they name. */
const OPEN_ENDED = anyOf(`
  (ba|da|z|k|c|tc|fi|a)?sh pwsh eval source \\. trap alias export cd pushd
  env sudo doas su command builtin exec nohup nice ionice time timeout xargs setsid stdbuf find busybox
  watch flock chroot unshare strace parallel script ssh cross-env concurrently dotenv [gmn]?awk sed ed ex vim?
  rm rmdir rimraf unlink shred trash mv rename cp install ln dd truncate tee chmod chown chgrp mkfs.* p?kill killall
  rsync scp tar unzip g(un)?zip patch curl wget sqlite3 psql mysql redis-cli`)
const DESTRUCTIVE_VERB =
  /(^|[:_-])((dist)?clean|rm|remove|delete|destroy|drop|prune|purge|reset|uninstall|(un)?publish|push|deploy)($|[:_-])/
const INTERPRETER = anyOf('node(js)? tsx ts-node (python|pypy)[\\d.]* ruby perl php lua Rscript java')
/** Each is followed by another command. */
const LAUNCHER =
  /^(npx|bunx|uvx|(npm|pnpm|yarn|bundle) (exec|dlx)|(npm|bun) x|(uv|poetry|pipenv|pdm|hatch|pipx) run|python[\d.]* -m) /
/** Their first argument is a verb, and after `run` so is the second. */
const SUITE = anyOf(`
  git hg svn npm pnpm yarn bun deno npx bunx uvx uv poetry pipenv pdm hatch pipx pip[\\d.]* bundle gem composer
  cargo go dotnet mvnw? gradlew? make just rake docker podman kubectl gh`)
const GENTLE_GIT = anyOf(
  'status diff log show blame grep ls-files ls-tree rev-parse describe shortlog add commit',
)
/** Their first argument is never a verb. */
const VERBLESS = anyOf(
  'ls cat head tail wc grep rg diff cmp stat file du tree echo mkdir touch pytest jest mocha eslint',
)
const VERB = /^[a-z][\w:-]*$/i
/** It means the same to a shell and in a rule. */
const BARE = /^[\w@%+=:./ -]+$/

/** How many of the words; nothing if only all of them will do. */
function lengthOf(words: string[]): number | undefined {
  const [program = '', first = '', second = ''] = words
  const name = nameOf(program)
  const launcher = LAUNCHER.exec(`${[name, first].join(' ')} `)?.[1]?.split(' ').length
  if (launcher) {
    const inner = /^\w|^@/.test(words[launcher] ?? '') && lengthOf(words.slice(launcher, launcher + 8))
    return inner ? launcher + inner : undefined
  }
  if (OPEN_ENDED.test(name) || DESTRUCTIVE_VERB.test(name)) return undefined
  if (INTERPRETER.test(name)) return first === '--test' || /^[^-].*\.\w+$/.test(first) ? 2 : undefined
  if (VERBLESS.test(name)) return 1
  if (!VERB.test(first)) return SUITE.test(name) ? undefined : 1
  if (DESTRUCTIVE_VERB.test(first) || (OPEN_ENDED.test(first) && first !== 'install')) return undefined
  if (name === 'git') return GENTLE_GIT.test(first) ? 2 : undefined
  if (!SUITE.test(name) || !/^(run|run-script|pip|compose)$/.test(first)) return 2
  return /^[^-]/.test(second) && !DESTRUCTIVE_VERB.test(second) ? 3 : undefined
}

export function prefixOf({ settings, words }: Link): string | undefined {
  const length = lengthOf(words)
  const kept = words.slice(0, length)
  const prefix = settings + kept.join(' ')
  return length && BARE.test(prefix) && !kept.some((word) => /\s/.test(word)) ? prefix : undefined
}
