// The CPU of whole processes, start-up included, that each follow the same 1,000 steps.
import { packagePath } from '../../src/main/package-paths.ts'
import { messageOf } from '../../src/shared/text/errors.ts'
import { DEFAULT_MODEL } from '../../src/shared/task/task.ts'
import { type Bench, type Figure, type Measure, median } from '../measure.ts'
import { startApi } from '../support/api.ts'
import { installPeers, pinnedVersion } from '../support/peers.ts'
import { startNode } from '../support/processes.ts'
import { apiVariables, expectFollowed, folderOf, reading } from '../support/product.ts'
import { runReads } from '../support/reads.ts'

const STEPS = 1000
const ROUNDS = 3
const FILE_BYTES = 2048

async function secondsOf(bench: Bench, script: string, folder: string, ...args: string[]): Promise<number> {
  const plan = reading(STEPS)
  const api = await startApi(bench, plan)
  const run = startNode(
    bench,
    [packagePath('bench', script), folder, DEFAULT_MODEL, ...args],
    apiVariables(api),
  )
  const { cpuMs } = await run.finished()
  await expectFollowed(api, plan)
  if ((await api.tally()).largestBytes < STEPS * FILE_BYTES)
    throw new Error(`${script} did not send every file.`)
  bench.say(`${script} ${Math.round(cpuMs)} ms`)
  return cpuMs / 1000
}

export const measure: Measure = async (bench) => {
  const folder = folderOf(bench, STEPS)
  const ours: number[] = []
  const bare: number[] = []
  for (let round = 0; round < ROUNDS; round++) {
    const { cpuMs } = await runReads(bench, folder, STEPS)
    bench.say(`nightdesk ${Math.round(cpuMs)} ms`)
    ours.push(cpuMs / 1000)
    bare.push(await secondsOf(bench, 'support/bare-loop.js', folder))
  }

  const against = (baseline: Figure['baseline'], ratio: number): Figure => ({
    name: '1,000 steps: CPU',
    unit: 's',
    value: median(ours),
    baseline,
    target: { ratio },
  })
  const hasPeers = installPeers(bench)
  async function peer(name: string, script: string, ...args: string[]): Promise<Figure> {
    if (!hasPeers) return against({ name, missing: 'could not be installed' }, 1)
    try {
      return against({ name, value: await secondsOf(bench, `peers/${script}`, folder, ...args) }, 1)
    } catch (error) {
      bench.say(messageOf(error))
      return against({ name, missing: 'did not finish' }, 1)
    }
  }
  const langGraph = `LangGraph ${pinnedVersion('@langchain/langgraph')}`
  return [
    against({ name: 'bare SDK loop', value: median(bare) }, 1.2),
    await peer(`AI SDK ${pinnedVersion('ai')}`, 'ai-sdk.js'),
    await peer(`${langGraph}, saving at the end`, 'langgraph.js', bench.scratch(), 'exit'),
    await peer(`${langGraph}, saving each step`, 'langgraph.js', bench.scratch()),
  ]
}
