// The CPU of other people's loops, start-up included, on the 1,000 steps of `cpu` and the Messages API.
import path from 'node:path'
import { packagePath } from '../../src/main/package-paths.ts'
import { messageOf } from '../../src/shared/text/errors.ts'
import { DEFAULT_MODEL } from '../../src/shared/task/task.ts'
import { type Bench, type Figure, type Measure, median } from '../measure.ts'
import { type Plan, startApi } from '../support/api.ts'
import { installPeers, pinnedVersion } from '../support/peers.ts'
import { startNode } from '../support/processes.ts'
import { apiVariables, folderOf, reading } from '../support/product.ts'
import { expectAllRead, runReads } from '../support/reads.ts'

const STEPS = 1000
const ROUNDS = 3

interface Peer {
  name: string
  script: string
  args?: string[]
  /** If it has a tool of its own for the job. */
  calls?: Plan['calls']
  /** Its loop is in another process, whose CPU it prints as the shell's `times` does. */
  hasChild?: true
}

function peersIn(bench: Bench, folder: string): Peer[] {
  const langGraph = `LangGraph ${pinnedVersion('@langchain/langgraph')}`
  return [
    { name: `pi ${pinnedVersion('@earendil-works/pi-agent-core')}`, script: 'pi.js' },
    { name: `AI SDK ${pinnedVersion('ai')}`, script: 'ai-sdk.js' },
    { name: `${langGraph}, saving at the end`, script: 'langgraph.js', args: [bench.scratch(), 'exit'] },
    { name: `${langGraph}, saving each step`, script: 'langgraph.js', args: [bench.scratch()] },
    {
      name: `Claude Agent SDK ${pinnedVersion('@anthropic-ai/claude-agent-sdk')}`,
      script: 'claude-agent-sdk.js',
      calls: [['Read', { file_path: path.join(folder, 'file-{file}.txt') }]],
      hasChild: true,
    },
  ]
}

function childSecondsIn(printed: string): number {
  const times = [...printed.matchAll(/(\d+)m([\d.]+)s/g)]
  if (times.length === 0) throw new Error("Its child's CPU was not printed.")
  return times.reduce((sum, [, minutes, seconds]) => sum + Number(minutes) * 60 + Number(seconds), 0)
}

async function secondsOf(bench: Bench, folder: string, peer: Peer): Promise<number> {
  const { script, args = [], calls, hasChild } = peer
  const plan = { ...reading(STEPS), ...(calls && { calls }) }
  const api = await startApi(bench, plan)
  const { cpuMs, stdout } = await startNode(
    bench,
    [packagePath('bench/peers', script), folder, DEFAULT_MODEL, ...args],
    { ...apiVariables(api), HOME: bench.scratch() },
  ).finished()
  await expectAllRead(api, plan)
  return cpuMs / 1000 + (hasChild ? childSecondsIn(stdout) : 0)
}

async function baselineOf(bench: Bench, folder: string, peer: Peer): Promise<Figure['baseline']> {
  const { name } = peer
  try {
    const value = await secondsOf(bench, folder, peer)
    bench.say(`${name}: ${value.toFixed(1)} s`)
    return { name, value }
  } catch (error) {
    bench.say(`${name}: ${messageOf(error)}`)
    return { name, missing: 'did not finish' }
  }
}

export const measure: Measure = async (bench) => {
  const hasPeers = installPeers(bench)
  const folder = folderOf(bench, STEPS)
  const ours: number[] = []
  for (let round = 0; round < ROUNDS; round++) ours.push((await runReads(bench, folder, STEPS)).cpuMs / 1000)

  const figures: Figure[] = []
  for (const peer of peersIn(bench, folder)) {
    const baseline = hasPeers
      ? await baselineOf(bench, folder, peer)
      : { name: peer.name, missing: 'could not be installed' }
    figures.push({ name: '1,000 steps: CPU', unit: 's', value: median(ours), baseline, target: { ratio: 1 } })
  }
  return figures
}
