// The CPU of whole processes, start-up included, that each follow the same 1,000 steps on each protocol.
import { packagePath } from '../../src/main/package-paths.ts'
import { PROTOCOL_NAMES, type ProtocolName } from '../../src/shared/task/providers.ts'
import { DEFAULT_MODEL } from '../../src/shared/task/task.ts'
import { type Bench, type Figure, type Measure, median } from '../measure.ts'
import { startApi } from '../support/api.ts'
import { installPeers } from '../support/peers.ts'
import { startNode } from '../support/processes.ts'
import { DUMMY_KEY, apiVariables, folderOf, reading } from '../support/product.ts'
import { expectAllRead, runReads } from '../support/reads.ts'

const STEPS = 1000
const ROUNDS = 3

const BARE_LOOPS: Record<ProtocolName, { title: string; script: string }> = {
  anthropic: { title: 'Messages', script: 'support/bare/anthropic.js' },
  openai: { title: 'Chat Completions', script: 'support/bare/chat-completions.js' },
  responses: { title: 'Responses', script: 'support/bare/responses.js' },
  ollama: { title: 'Ollama', script: 'peers/bare-ollama.js' },
}

async function bareMs(bench: Bench, folder: string, script: string): Promise<number> {
  const plan = reading(STEPS)
  const api = await startApi(bench, plan)
  const { cpuMs } = await startNode(bench, [packagePath('bench', script), folder, DEFAULT_MODEL], {
    ...apiVariables(api),
    OPENAI_API_KEY: DUMMY_KEY,
    OPENAI_BASE_URL: `${api.url}/v1`,
    OLLAMA_HOST: api.url,
  }).finished()
  await expectAllRead(api, plan)
  return cpuMs
}

async function figureOf(bench: Bench, folder: string, protocol: ProtocolName): Promise<Figure> {
  const { title, script } = BARE_LOOPS[protocol]
  const hasBare = !script.startsWith('peers/') || installPeers(bench)
  const ours: number[] = []
  const bare: number[] = []
  for (let round = 0; round < ROUNDS; round++) {
    ours.push((await runReads(bench, folder, STEPS, protocol)).cpuMs / 1000)
    if (hasBare) bare.push((await bareMs(bench, folder, script)) / 1000)
    bench.say(`${title}: ${ours.at(-1)?.toFixed(1)} s, bare ${bare.at(-1)?.toFixed(1) ?? '?'} s`)
  }
  const name = 'bare SDK loop'
  return {
    name: `1,000 steps on ${title}: CPU`,
    unit: 's',
    value: median(ours),
    baseline: hasBare ? { name, value: median(bare) } : { name, missing: 'could not be installed' },
    target: { ratio: 0.4 },
  }
}

export const measure: Measure = async (bench) => {
  const folder = folderOf(bench, STEPS)
  const figures: Figure[] = []
  for (const protocol of PROTOCOL_NAMES) figures.push(await figureOf(bench, folder, protocol))
  return figures
}
