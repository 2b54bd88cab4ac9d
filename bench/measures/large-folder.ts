// The time from one request to the next, which is all that a step costs apart from the model.
import { lstatSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { type Bench, type Measure, median } from '../measure.ts'
import { type Plan, startApi } from '../support/api.ts'
import { expectFollowed, product, taskFile } from '../support/product.ts'

const FILES_A_FOLDER = 100
const FILE_STEPS = 200
const COMMAND_STEPS = 15

function treeOf(bench: Bench, files: number): string {
  const root = bench.scratch()
  for (let n = 0; n < files; n++) {
    const folder = path.join(root, `folder-${Math.floor(n / FILES_A_FOLDER)}`)
    if (n % FILES_A_FOLDER === 0) mkdirSync(folder)
    writeFileSync(path.join(folder, `file-${n}.txt`), `This is file ${n}.\n`)
  }
  return root
}

function statScan(folder: string): void {
  for (const name of readdirSync(folder)) {
    const file = `${folder}/${name}`
    if (lstatSync(file).isDirectory()) statScan(file)
  }
}

/** The median step in milliseconds. `between` runs after each step, while the product waits. */
async function stepMs(bench: Bench, folder: string, steps: Plan, between?: () => void): Promise<number> {
  const plan = { ...steps, marks: Array.from({ length: steps.steps + 1 }, (_, i) => i + 1) }
  const times: number[] = []
  let began: number | undefined
  const api = await startApi(bench, plan, () => {
    if (began) times.push(performance.now() - began)
    between?.()
    began = performance.now()
  })
  const task = taskFile(bench, { folder, permissions: { allow: plan.calls.map(([tool]) => tool) } })
  await product(bench, api).start('run', task).finished()
  await expectFollowed(api, plan)
  return median(times)
}

export const measure: Measure = async (bench) => {
  const [small, large] = [treeOf(bench, 500), treeOf(bench, 50_000)]
  const writes: Plan = {
    steps: FILE_STEPS,
    calls: [['write_file', { path: 'folder-1/written-{n}.txt', content: 'Step {n}.' }]],
  }
  const commands: Plan = {
    steps: COMMAND_STEPS,
    calls: [['run_command', { command: 'echo {n} > folder-1/echoed-{n}.txt' }]],
  }
  const scans: number[] = []
  bench.say('commands')
  const commandMs = await stepMs(bench, large, commands, () => {
    const began = performance.now()
    statScan(large)
    scans.push(performance.now() - began)
  })
  bench.say('writes')
  return [
    {
      name: '50,000 files: a step of write_file',
      unit: 'ms',
      value: await stepMs(bench, large, writes),
      baseline: { name: '500 files', value: await stepMs(bench, small, writes) },
      target: { ratio: 2 },
    },
    {
      name: '50,000 files: a step of run_command',
      unit: 'ms',
      value: commandMs,
      baseline: { name: 'a bare stat scan', value: median(scans) },
      target: { ratio: 1.5 },
    },
  ]
}
