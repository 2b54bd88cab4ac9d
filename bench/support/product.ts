// The built product, on a store and a task of its own.
import { mkdirSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { packagePath } from '../../src/main/package-paths.ts'
import type { TaskDraft } from '../../src/shared/task/task.ts'
import type { Bench } from '../measure.ts'
import type { Api, Plan } from './api.ts'
import { type Measured, startNode } from './processes.ts'

export const FILE_BYTES = 2048
const WORDS =
  'the of and to in for on with from by was is at as not all order invoice delivery supplier pallet crate weight total paid due received checked signed north south depot driver route morning evening account credit balance quantity price short damaged returned replaced noted pending complete timber gravel cement copper glass paper freight customs harbour'.split(
    ' ',
  )

/** Two kilobytes of words and figures, the same for the same `seed`. */
export function textOf(seed: number): string {
  let state = seed
  const next = (below: number): number => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0
    return Math.floor((state / 2 ** 32) * below)
  }
  let text = `Record ${seed}\n`
  while (text.length < FILE_BYTES)
    text += `${Array.from({ length: 10 }, () => WORDS[next(WORDS.length)]).join(' ')} ${next(100_000)}\n`
  return `${text.slice(0, FILE_BYTES - 1)}\n`
}

/** A folder of `file-1.txt` and so on, each different. */
export function folderOf(bench: Bench, files: number): string {
  const folder = bench.scratch()
  for (let n = 1; n <= files; n++) writeFileSync(path.join(folder, `file-${n}.txt`), textOf(n))
  return folder
}

export const reading = (steps: number, files = steps): Plan => ({
  steps,
  files,
  calls: [['read_file', { path: 'file-{file}.txt' }]],
})

export const DUMMY_KEY = 'dummy-key-0123456789'

export const apiVariables = ({ url }: Pick<Api, 'url'>) => ({
  ANTHROPIC_API_KEY: DUMMY_KEY,
  ANTHROPIC_BASE_URL: url,
})

/** Writes a task whose limits are all checked and none reached. Returns its path. */
export function taskFile(bench: Bench, task: Partial<TaskDraft> & { folder: string }): string {
  const file = path.join(bench.scratch(), 'task.json')
  const limits = { steps: 100_000, tokens: 10_000_000_000, usd: 100_000, ...task.limits }
  writeFileSync(
    file,
    JSON.stringify({ prompt: 'Read every file.', price: { input: 2, output: 10 }, ...task, limits }),
  )
  return file
}

export interface Product {
  /** The folder of its store. */
  home: string
  /** `nightdesk ...args` */
  start(...args: string[]): Measured
}

export function product(
  bench: Bench,
  api: Pick<Api, 'url'>,
  home = path.join(bench.scratch(), 'data'),
): Product {
  mkdirSync(home, { recursive: true })
  const env = { ...apiVariables(api), NIGHTDESK_HOME: home, HOME: bench.scratch() }
  const profiling = bench.profiles ? ['--cpu-prof', '--cpu-prof-dir', bench.profiles] : []
  return {
    home,
    start: (...args) => startNode(bench, [...profiling, packagePath('bin/nightdesk.js'), ...args], env),
  }
}

/** Throws unless the API was asked for every step of `runs` runs, and every call worked. */
export async function expectFollowed(api: Api, { steps }: Plan, runs = 1): Promise<void> {
  const { requests, summaries, failedCalls } = await api.tally()
  if (requests - summaries !== runs * (steps + 1) || failedCalls > 0)
    throw new Error(
      `${runs * (steps + 1)} steps were planned; ${requests - summaries} were asked for, and ${failedCalls} calls failed.`,
    )
}
