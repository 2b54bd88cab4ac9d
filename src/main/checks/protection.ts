// What a command check runs is out of the agent's reach, or passing it would prove nothing.
import { readFileSync, statSync } from 'node:fs'
import path from 'node:path'
import { z } from 'zod'
import type { Check } from '../../shared/task/checks.ts'
import { parseCommand } from '../guards/command-rules.ts'
import { ifPossible } from '../sandbox/paths.ts'
import { decodeText } from '../workspace/text.ts'

const TESTS = [
  '{test,tests,__tests__,__snapshots__,__mocks__,spec,specs,testdata}',
  '*.{test,spec}.*',
  '{test,tests}.{js,mjs,cjs,ts,py,sh}',
  'test[_-]*.{py,js,mjs,cjs,ts,rb,sh,c,cpp}',
  '*[_-]{test,spec}.{py,js,mjs,cjs,ts,go,rb,sh,exs,c,cc,cpp}',
]
const RUNNERS = [
  '{package.json,.npmrc,.yarnrc,.yarnrc.yml,bunfig.toml,deno.json,deno.jsonc}',
  '{jest,vitest,vite,playwright,cypress,karma,ava,babel}.{config,setup,workspace,conf}.*',
  '{.mocharc*,.babelrc*,.taprc,.nycrc*,.c8rc*}',
  '{Makefile,GNUmakefile,justfile,Taskfile.yml,Rakefile,.rspec,CMakeLists.txt}',
  '{conftest.py,pytest.ini,.pytest.ini,pytest.toml,tox.ini,noxfile.py,setup.cfg,pyproject.toml}',
  // Python looks in the folder first, so these would stand in for the runner itself.
  '{sitecustomize,usercustomize,pytest,_pytest,unittest,doctest}{,.py,.pyc}',
  '{Cargo.toml,.cargo,go.mod,pom.xml,build.gradle,build.gradle.kts,gradlew,mvnw,phpunit.xml*}',
]
const DEPENDENCIES = ['{node_modules,.venv,venv}']

/** A runner loads these by itself, so a new one changes what the existing tests do. */
const SELF_LOADING = ['__mocks__', 'test/mocha.opts']

const anywhere = (globs: string[]): string[] => globs.map((glob) => `**/${glob}`)

export const GUARDED_BY_CHECKS = anywhere([...TESTS, ...RUNNERS, ...DEPENDENCIES])
export const TEST_FILES = anywhere(TESTS)
/** What `add_tests` does not let the agent add. */
export const TEST_MACHINERY = anywhere([...SELF_LOADING, ...RUNNERS, ...DEPENDENCIES])
export const CACHES = ['**/node_modules/{.cache,.vite,.vite-temp,.tmp}', '**/{__pycache__,.pytest_cache}']

const SHELL = /^\w{0,2}sh$/
const INTERPRETER = /^(\w{0,2}sh|source|\.|node|tsx|deno|bun|python[\d.]*|pytest|ruby|perl|php|bats|Rscript)$/
const WRAPPER = /^(env|exec|time|timeout|nice|npx|uv|poetry|run|-.*|\d+\w?|\w+=.*)$/s
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/
const MAX_RUNNER_BYTES = 1_000_000

const manifestSchema = z.object({ scripts: z.record(z.string(), z.string()) })

function runnerText(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false })
  return stats?.isFile() && stats.size <= MAX_RUNNER_BYTES ? (decodeText(readFileSync(file))?.text ?? '') : ''
}

function packageScripts(folder: string, words: string[]): string[] {
  try {
    const { scripts } = manifestSchema.parse(JSON.parse(runnerText(path.join(folder, 'package.json'))))
    const names = words.map((word) => (word === 't' ? 'test' : word))
    return names.flatMap((name) => [`pre${name}`, name, `post${name}`]).flatMap((name) => scripts[name] ?? [])
  } catch {
    // The check itself will say what is wrong with the manifest.
    return []
  }
}

function makeRecipes(folder: string, targets: string[]): string[] {
  const rules = [
    ...runnerText(path.join(folder, 'Makefile')).matchAll(/^([\w-]+)\s*:(.*)\r?\n((?:\t.*\r?\n?)*)/gm),
  ]
  const wanted =
    targets.length > 0 ? rules.filter(([, name = '']) => targets.includes(name)) : rules.slice(0, 1)
  return wanted.flatMap(([, , needs = '', recipe = '']) => [
    ...(needs.trim() ? [`make ${needs}`] : []),
    ...recipe.split('\n').map((line) => line.replace(/^\t[@+-]*/, '')),
  ])
}

/**
 * The scripts that the checks start, directly or through package.json or a Makefile, as absolute paths.
 * One that is not there yet is the agent's to write.
 */
export function scriptsRunBy(checks: Check[], root: string): string[] {
  const files = new Set<string>()
  const followed = new Set<string>()

  function follow(command: string, from: string): void {
    if (followed.has(`${from}\0${command}`)) return
    followed.add(`${from}\0${command}`)
    let folder = from
    for (const { words } of parseCommand(command).parts) {
      const [program = '', ...rest] = words.slice(
        Math.max(
          0,
          words.findIndex((word) => !WRAPPER.test(word)),
        ),
      )
      const operands = rest.filter((word) => !word.startsWith('-') && word !== 'pipefail')
      const name = path.basename(program)
      if (name === 'cd') folder = path.resolve(folder, operands[0] ?? '.')
      const inner =
        name === 'make'
          ? makeRecipes(folder, operands)
          : PACKAGE_MANAGER.test(name)
            ? packageScripts(folder, operands)
            : []
      for (const line of inner) follow(line, folder)
      // To a shell, -e is "stop at an error", and the script still follows.
      const isShell = SHELL.test(name)
      const isInline = rest.some((word) => (isShell ? /^-[a-z]*c[a-z]*$/ : /^-[cemp]$/).test(word))
      if (isShell && isInline) follow(operands[0] ?? '', folder)
      const script = INTERPRETER.test(name) && !isInline ? operands.slice(0, 1) : []
      for (const word of [...(program.includes('/') ? [program] : []), ...script])
        files.add(path.resolve(folder, word))
    }
  }

  for (const { command } of checks) if (command) follow(command, root)
  return [...files].filter((file) => ifPossible(() => statSync(file))?.isFile())
}
