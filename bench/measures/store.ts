// Everything that a run leaves in Nightdesk's home, with the search index caught up.
import { readdirSync, statSync } from 'node:fs'
import path from 'node:path'
import { catchUp } from '../../src/main/review/search/indexing.ts'
import { openStore } from '../../src/main/store/store.ts'
import type { Bench, Measure } from '../measure.ts'
import { folderOf } from '../support/product.ts'
import { runReads } from '../support/reads.ts'

async function megabytesAfter(bench: Bench, steps: number): Promise<number> {
  const { home } = await runReads(bench, folderOf(bench, steps), steps)
  const store = openStore(home)
  await catchUp(store).finally(() => store.close())
  const sizes = readdirSync(home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => ({ name, bytes: statSync(path.join(parentPath, name)).size }))
  bench.say(`${steps} steps: ${sizes.map(({ name, bytes }) => `${name} ${bytes}`).join(', ')}`)
  return sizes.reduce((sum, { bytes }) => sum + bytes, 0) / 1e6
}

export const measure: Measure = async (bench) => [
  {
    name: '1,000 steps: the store',
    unit: 'MB',
    value: await megabytesAfter(bench, 1000),
    baseline: { name: '100 steps', value: await megabytesAfter(bench, 100) },
    target: { under: 10, ratio: 12 },
  },
]
