// What git would ignore in a snapshot, which may be of a folder that is no longer as it was.
import { readFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import ignore, { type Ignore } from 'ignore'
import { ancestorsOf } from '../../shared/log/files.ts'
import type { Blobs } from '../store/blobs.ts'
import type { Git } from '../workspace/git.ts'
import type { Tree } from './scanner.ts'

const RULES_FILE = '.gitignore'
const MAX_RULES_BYTES = 1_000_000

/** The rules that reach a folder from its repository. */
export interface OuterRules {
  /** The folder's path in the repository: empty, or ending in a slash. */
  prefix: string
  /** By the prefix of the folder that they hold for. */
  texts: Map<string, string>
}

export const NO_OUTER_RULES: OuterRules = { prefix: '', texts: new Map() }

/** Git passes over a file of rules that it cannot read. */
const rulesIn = (file: string): Promise<string> => readFile(file, 'utf8').catch(() => '')
const prefixesOf = (path: string): string[] => ['', ...ancestorsOf(path).map((folder) => `${folder}/`)]

export async function outerRulesOf(git: Git, folder: string): Promise<OuterRules> {
  const found = await git.line('rev-parse', '--show-prefix', '--show-cdup', '--git-path', 'info/exclude')
  const [prefix = '', up = '', exclude = ''] = found.split('\n')
  const personal =
    (await git.ask('config', '--path', 'core.excludesFile')) ??
    join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git/ignore')
  const general = await Promise.all([personal, exclude].map((file) => rulesIn(resolve(folder, file))))
  const texts = new Map([['', general.join('\n')]])
  for (const above of prefixesOf(prefix).slice(0, -1))
    texts.set(above, `${texts.get(above) ?? ''}\n${await rulesIn(resolve(folder, up, above, RULES_FILE))}`)
  return { prefix, texts }
}

export class IgnoreRules {
  readonly #blobs: Blobs
  readonly #tree: Tree
  readonly #outer: OuterRules
  readonly #matchers = new Map<string, Ignore>()
  readonly #verdicts = new Map<string, boolean>()

  constructor(blobs: Blobs, tree: Tree, outer: OuterRules) {
    this.#blobs = blobs
    this.#tree = tree
    this.#outer = outer
  }

  /** The outermost thing on the way to `path` that is ignored. A folder is given, and returned, with a slash. */
  rootOf(path: string): string | undefined {
    const root = this.#outermost(path)
    return root && (this.selfIgnoring(root) ?? root)
  }

  /** Coverage, pytest and others write a `.gitignore` that takes in its whole folder, itself included. */
  selfIgnoring(path: string): string | undefined {
    return prefixesOf(path)
      .slice(1)
      .find((folder) => this.#tree.has(folder + RULES_FILE) && this.#outermost(folder + RULES_FILE))
  }

  #outermost(path: string): string | undefined {
    return [...prefixesOf(path).slice(1), path].find((step) => this.#ignores(this.#outer.prefix + step))
  }

  #ignores(path: string): boolean {
    const verdict = this.#verdicts.get(path) ?? this.#judge(path)
    this.#verdicts.set(path, verdict)
    return verdict
  }

  /** The nearest file that has a say decides. */
  #judge(path: string): boolean {
    const folders = prefixesOf(path).filter((folder) => folder !== path)
    const says = folders.map((folder) => this.#matcherIn(folder).test(path.slice(folder.length)))
    if (says.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored) return true
    // A matcher that is overruled about a folder would go on ignoring all that is in it.
    for (const folder of folders.filter((_, index) => says[index]?.ignored))
      this.#matcherIn(folder).add(`!/${path.slice(folder.length).replace(/[\\*?[]/g, '\\$&')}`)
    return false
  }

  #matcherIn(folder: string): Ignore {
    const known = this.#matchers.get(folder)
    if (known) return known
    const { prefix, texts } = this.#outer
    const matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(texts.get(folder) ?? '')
    const own = folder.startsWith(prefix) && this.#tree.get(folder.slice(prefix.length) + RULES_FILE)?.entry
    if (own && own.kind === 'file' && own.size <= MAX_RULES_BYTES)
      matcher.add(this.#blobs.read(own.hash).toString())
    this.#matchers.set(folder, matcher)
    return matcher
  }
}
