import fs from 'node:fs'
import path from 'node:path'
import { onTestFinished } from 'vitest'
import { OPEN_REACH } from '../../src/main/guards/reach.ts'
import { connectMcp } from '../../src/main/mcp/connect.ts'
import { openSandbox } from '../../src/main/sandbox/sandbox.ts'
import { mcpServerSchema } from '../../src/shared/task/mcp-servers.ts'
import { fakeClock } from '../support/clock.ts'
import { scratch } from '../support/scene.ts'

export const ODD = { command: 'node', args: ['odd-server.cjs'] }

export function folderWithServer() {
  const root = scratch()
  fs.copyFileSync(path.join(import.meta.dirname, ODD.args[0]), path.join(root, ODD.args[0]))
  return root
}

export async function bench(entries, { root = folderWithServer(), toolTimeMs = 60_000, seenAt } = {}) {
  const servers = Object.entries(entries).map(([name, entry]) => [name, mcpServerSchema.parse(entry)])
  const home = scratch()
  async function sandbox() {
    const opened = await openSandbox({ root, reach: OPEN_REACH }, { home })
    onTestFinished(() => opened.close())
    return opened
  }
  const mcp = await connectMcp(Object.fromEntries(servers), { root, seenAt, sandbox, toolTimeMs })
  onTestFinished(() => mcp.close())
  const clock = fakeClock()
  const prepare = (name, input = {}) =>
    mcp.tools.find(({ definition }) => definition.name === `mcp__${name}`).prepare(input)
  async function call(name, input = {}, signal = new AbortController().signal) {
    return (await (await prepare(name, input)).run({ signal, clock, toolTimeMs })).text
  }
  return { ...mcp, root, clock, prepare, call }
}
