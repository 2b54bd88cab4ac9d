// One job done in two ways, from start to exit: each item is renamed in a step of its own.
import { readdirSync } from 'node:fs'
import type { Bench, Measure } from '../measure.ts'
import { type Plan, startApi } from '../support/api.ts'
import { expectFollowed, folderOf, product, taskFile } from '../support/product.ts'

const ITEMS = 2000
const RENAMED = /^done-\d+\.txt$/

async function secondsWith(bench: Bench, call: Plan['calls'][number]): Promise<number> {
  const [tool] = call
  bench.say(tool)
  const folder = folderOf(bench, ITEMS)
  const plan: Plan = { steps: ITEMS, calls: [call] }
  const api = await startApi(bench, plan)
  const task = taskFile(bench, {
    folder,
    prompt: 'Rename every file.',
    items: { files: 'file-*.txt', renamed_to: RENAMED.source },
    permissions: { allow: [tool] },
  })
  const began = performance.now()
  await product(bench, api).start('run', task).finished()
  const seconds = (performance.now() - began) / 1000
  await expectFollowed(api, plan)
  const renamed = readdirSync(folder).filter((name) => RENAMED.test(name)).length
  if (renamed !== ITEMS) throw new Error(`${tool} renamed ${renamed} of ${ITEMS} files.`)
  return seconds
}

export const measure: Measure = async (bench) => [
  {
    name: '2,000 renames by run_command',
    unit: 's',
    value: await secondsWith(bench, ['run_command', { command: 'mv file-{n}.txt done-{n}.txt' }]),
    baseline: {
      name: 'by move_file',
      value: await secondsWith(bench, ['move_file', { from: 'file-{n}.txt', to: 'done-{n}.txt' }]),
    },
    target: { ratio: 3 },
  },
]
