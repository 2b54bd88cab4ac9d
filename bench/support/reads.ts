// The run that several measures share: one 2 KB file a step, and a history that is never compacted.
import { writeFileSync } from 'node:fs'
import path from 'node:path'
import { DEFAULT_PROVIDER, type ProtocolName } from '../../src/shared/task/providers.ts'
import type { Bench } from '../measure.ts'
import { type Api, type Plan, startApi } from './api.ts'
import { DUMMY_KEY, FILE_BYTES, type Product, expectFollowed, product, reading, taskFile } from './product.ts'

/** The stand-in has no window of its own. */
const ROOM_FOR_ALL = 2_000_000

/** Throws unless every step was taken, and the last request still held every file. */
export async function expectAllRead(api: Api, plan: Plan): Promise<void> {
  await expectFollowed(api, plan)
  const { summaries, largestBytes } = await api.tally()
  if (summaries > 0 || largestBytes < plan.steps * FILE_BYTES) throw new Error('The history was shortened.')
}

/** `folder` has a file for each step. */
export async function runReads(
  bench: Bench,
  folder: string,
  steps: number,
  protocol: ProtocolName = 'anthropic',
): Promise<Product & { cpuMs: number }> {
  const plan = { ...reading(steps), protocol }
  const api = await startApi(bench, plan)
  const nightdesk = product(bench, api)
  const task = { folder, provider: DEFAULT_PROVIDER, limits: { context: ROOM_FOR_ALL } }
  if (protocol !== 'anthropic') {
    task.provider = 'stand-in'
    const providers = {
      [task.provider]: { api: protocol, url: api.url, key: DUMMY_KEY, window: ROOM_FOR_ALL },
    }
    writeFileSync(path.join(nightdesk.home, 'settings.yaml'), JSON.stringify({ providers }))
  }
  const { cpuMs } = await nightdesk.start('run', taskFile(bench, task)).finished()
  await expectAllRead(api, plan)
  return { ...nightdesk, cpuMs }
}
