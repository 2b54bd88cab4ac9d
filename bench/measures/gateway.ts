// The time from start to exit of one guest program on one job: alone, and as the `command` of a run.
import { readdirSync, realpathSync } from 'node:fs'
import path from 'node:path'
import { packagePath } from '../../src/main/package-paths.ts'
import { DEFAULT_MODEL } from '../../src/shared/task/task.ts'
import type { Bench, Figure, Measure } from '../measure.ts'
import { type Plan, startApi } from '../support/api.ts'
import { installPeers, pinnedVersion } from '../support/peers.ts'
import { startNode } from '../support/processes.ts'
import {
  FILE_BYTES,
  apiVariables,
  expectFollowed,
  folderOf,
  product,
  taskFile,
  textOf,
} from '../support/product.ts'

const STEPS = 100
/** Their history comes to a megabyte, which is more than most models take. */
const MANY_STEPS = 500
/** Several times faster than a real model answers. */
const REPLY_MS = 500

interface Guest {
  script: string
  callsIn(folder: string): Plan['calls']
  /** The files that a step adds. */
  writes: number
}

const OWN: Guest = {
  script: 'support/guest.js',
  callsIn: () => [
    ['read_file', { path: 'file-{n}.txt' }],
    ['write_file', { path: 'note-{n}.txt', content: `Note {n}\n${textOf(0)}` }],
  ],
  writes: 0.5,
}
const CLAUDE: Guest = {
  script: 'peers/claude-agent-sdk.js',
  callsIn: (folder) => [['Read', { file_path: path.join(folder, 'file-{n}.txt') }]],
  writes: 0,
}

/** What the sandbox has to be shown, for a guest to start. */
const programFolders = (): string[] =>
  [path.join(process.execPath, '../..'), packagePath(), packagePath('node_modules')].map((folder) =>
    realpathSync(folder),
  )

async function secondsOf(bench: Bench, guest: Guest, steps: number, delayMs: number, isAlone: boolean) {
  const folder = folderOf(bench, steps)
  const plan = { steps, delayMs, calls: guest.callsIn(folder) }
  const api = await startApi(bench, plan)
  const args = [packagePath('bench', guest.script), folder, DEFAULT_MODEL]
  const command = [process.execPath, ...args].map((word) => `'${word}'`).join(' ')
  const task = taskFile(bench, { folder, agent: { command }, commands: { read: programFolders() } })
  const began = performance.now()
  await (
    isAlone
      ? startNode(bench, args, { ...apiVariables(api), HOME: bench.scratch() })
      : product(bench, api).start('run', task)
  ).finished()
  const seconds = (performance.now() - began) / 1000
  await expectFollowed(api, plan)
  if ((await api.tally()).largestBytes < steps * FILE_BYTES)
    throw new Error('The history was not sent whole.')
  if (readdirSync(folder).length !== steps * (1 + guest.writes)) throw new Error('A note was not written.')
  bench.say(`${guest.script}, ${steps} steps, ${isAlone ? 'alone' : 'in a run'}: ${seconds.toFixed(1)} s`)
  return seconds
}

async function compare(bench: Bench, guest: Guest, steps: number, delayMs: number) {
  const alone = await secondsOf(bench, guest, steps, delayMs, true)
  const value = await secondsOf(bench, guest, steps, delayMs, false)
  return { unit: 's', value, baseline: { name: 'alone', value: alone } } as const
}

export const measure: Measure = async (bench) => {
  const paced = async (name: string, guest: Guest): Promise<Figure> => ({
    name: `${name}, ${STEPS} replies of ${REPLY_MS} ms`,
    ...(await compare(bench, guest, STEPS, REPLY_MS)),
    target: { ratio: 1.1 },
  })
  const figures = [await paced('A guest', OWN)]

  // With no wait for a model to hide it, and so with no target. The run's own start is shared out too.
  for (const steps of [STEPS, MANY_STEPS]) {
    const { value, baseline } = await compare(bench, OWN, steps, 0)
    const msEach = (seconds: number): number => (seconds * 1000) / (steps + 1)
    figures.push({
      name: `A guest, ${steps} instant replies: added to each`,
      unit: 'ms',
      value: msEach(value - baseline.value),
      baseline: { name: 'a step alone', value: msEach(baseline.value) },
      target: {},
    })
  }
  if (installPeers(bench))
    figures.push(await paced(`Claude Agent SDK ${pinnedVersion('@anthropic-ai/claude-agent-sdk')}`, CLAUDE))
  return figures
}
