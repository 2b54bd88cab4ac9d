// Everything that a run of reads leaves in Nightdesk's home.
import type { Bench, Measure } from '../measure.ts'
import { folderOf } from '../support/product.ts'
import { runReads } from '../support/reads.ts'
import { megabytesIn } from '../support/store-size.ts'

const megabytesAfter = async (bench: Bench, steps: number): Promise<number> =>
  megabytesIn(bench, (await runReads(bench, folderOf(bench, steps), steps)).home)

export const measure: Measure = async (bench) => [
  {
    name: '1,000 steps: the store',
    unit: 'MB',
    value: await megabytesAfter(bench, 1000),
    baseline: { name: '100 steps', value: await megabytesAfter(bench, 100) },
    target: { atMost: 5, ratio: 12 },
  },
]
