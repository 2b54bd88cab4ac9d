// Whether a step costs more, or the process holds more, the longer a run has gone on.
import type { Measure } from '../measure.ts'
import { startApi } from '../support/api.ts'
import type { Sample } from '../support/processes.ts'
import { expectFollowed, folderOf, product, reading, taskFile } from '../support/product.ts'

const STEPS = 9000
const SPAN = 500

export const measure: Measure = async (bench) => {
  const plan = { ...reading(STEPS), marks: [1, SPAN + 1, STEPS - SPAN + 1, STEPS + 1] }
  const samples: Sample[] = []
  const api = await startApi(bench, plan, async (step) => {
    bench.say(`step ${step}`)
    samples.push(await run.sample('collect'))
  })
  const run = product(bench, api).start('run', taskFile(bench, { folder: folderOf(bench, STEPS) }))
  await run.finished()
  await expectFollowed(api, plan)
  const [start, early, late, end] = samples
  if (!start || !early || !late || !end) throw new Error('A sample is missing.')
  if ((await api.tally()).summaries === 0) throw new Error('The run was never compacted.')
  return [
    {
      name: '9,000 steps: CPU of the last 500',
      unit: 's',
      value: (end.cpuMs - late.cpuMs) / 1000,
      baseline: { name: 'the first 500', value: (early.cpuMs - start.cpuMs) / 1000 },
      target: { ratio: 1.3 },
    },
    {
      name: '9,000 steps: memory held at the end',
      unit: 'MB',
      value: end.heldMb,
      baseline: { name: 'after 500', value: early.heldMb },
      target: { ratio: 1.3 },
    },
    {
      name: '9,000 steps: resident memory at the end',
      unit: 'MB',
      value: end.rssMb,
      baseline: { name: 'after 500', value: early.rssMb },
      target: { ratio: 1.2 },
    },
  ]
}
