// The run that several measures share: one 2 KB file a step, and a history that is never compacted.
import type { Bench } from '../measure.ts'
import { startApi } from './api.ts'
import { type Product, expectFollowed, product, reading, taskFile } from './product.ts'

/** The stand-in has no window of its own. */
const ROOM_FOR_ALL = 2_000_000

/** `folder` has a file for each step. */
export async function runReads(
  bench: Bench,
  folder: string,
  steps: number,
): Promise<Product & { cpuMs: number }> {
  const plan = reading(steps)
  const api = await startApi(bench, plan)
  const nightdesk = product(bench, api)
  const { cpuMs } = await nightdesk
    .start('run', taskFile(bench, { folder, limits: { context: ROOM_FOR_ALL } }))
    .finished()
  await expectFollowed(api, plan)
  if ((await api.tally()).summaries > 0) throw new Error('The run was compacted.')
  return { ...nightdesk, cpuMs }
}
