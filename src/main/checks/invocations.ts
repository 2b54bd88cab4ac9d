// What a task's command checks run, directly or through package.json or a Makefile.
import { readFileSync, statSync } from 'node:fs'
import path from 'node:path'
import { z } from 'zod'
import type { Check } from '../../shared/task/checks.ts'
import { inputsOf } from '../guards/command-sense.ts'
import { parseCommand } from '../guards/command-rules.ts'
import { ifPossible } from '../workspace/real-paths.ts'
import { decodeText } from '../workspace/text.ts'

const SHELL = /^\w{0,2}sh$/
const INTERPRETER = /^(\w{0,2}sh|source|\.|node|tsx|deno|bun|python[\d.]*|pytest|ruby|perl|php|bats|Rscript)$/
const WRAPPER = /^(env|exec|time|timeout|nice|npx|uv|poetry|run|-.*|\d+\w?|\w+=.*)$/s
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/
const MAX_RUNNER_BYTES = 1_000_000

const manifestSchema = z.object({ scripts: z.record(z.string(), z.string()) })

function runnerText(file: string): string {
  const stats = ifPossible(() => statSync(file))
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

export interface Invocation {
  program: string
  /** Its arguments, and any file that it takes its input from. */
  args: string[]
  /** Where it runs. */
  folder: string
  /** The files that it runs as code, as absolute paths. */
  scripts: string[]
}

/** With `isThorough` it goes on into shell scripts. */
export function invocationsOf(checks: Check[], root: string, isThorough = false): Invocation[] {
  const invocations: Invocation[] = []
  const followed = new Set<string>()

  function follow(command: string, from: string): void {
    if (followed.has(`${from}\0${command}`)) return
    followed.add(`${from}\0${command}`)
    let folder = from
    for (const { words, typed } of parseCommand(command).parts) {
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
      const scripts = [...(program.includes('/') ? [program] : []), ...script].map((word) =>
        path.resolve(folder, word),
      )
      invocations.push({ program: name, args: [...rest, ...inputsOf(typed)], folder, scripts })
      if (!isThorough) continue
      for (const file of scripts) if (isShell || file.endsWith('sh')) follow(runnerText(file), folder)
    }
  }

  for (const { command } of checks) if (command) follow(command, root)
  return invocations
}

/** One that is not there yet is the agent's to write. */
export const scriptsRunBy = (checks: Check[], root: string): string[] =>
  [...new Set(invocationsOf(checks, root).flatMap(({ scripts }) => scripts))].filter((file) =>
    ifPossible(() => statSync(file))?.isFile(),
  )
