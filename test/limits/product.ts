// The product's ways in, as a process that capped.ts starts and watches.
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { Client } from '../../src/main/api/client.ts'
import { openConsole } from '../../src/main/api/console.ts'
import { OPEN_REACH } from '../../src/main/guards/reach.ts'
import { MAX_RESULT_BYTES } from '../../src/main/guards/trim.ts'
import { SdkProcess } from '../../src/main/guests/sdk/process.ts'
import { runTask } from '../../src/main/library/main.ts'
import { installWeights } from '../../src/main/ocr/install.ts'
import { resolveTopic, subscribe } from '../../src/main/paging/ntfy.ts'
import { openSandbox } from '../../src/main/sandbox/sandbox.ts'
import { serveConsole } from '../../src/main/server/server.ts'
import { BUILT_IN_TOOLS } from '../../src/main/tools/built-in.ts'

let closeConsole

const WAYS = {
  run: runTask,
  runWithTool: (task, { description = 'Gives text.', length = 1 }) =>
    runTask(task, {
      tools: { give: { description, input: { type: 'object' }, run: () => 'x '.repeat(length / 2) } },
    }),
  async client(method, ...given) {
    const client = new Client()
    try {
      return await client[method](...given)
    } finally {
      await client.close()
    }
  },
  async tool(root, name, input) {
    const workspace = { root, reach: OPEN_REACH, holdsSecret: async () => false, allows: () => true }
    const tool = await BUILT_IN_TOOLS.find((one) => one.name === name).open({ workspace })
    const sight = { shown: new Map(), step: 1, state: { changes: [] }, resultBytes: MAX_RESULT_BYTES }
    return (await (await tool.prepare(input)).run({ ...sight, signal: new AbortController().signal })).text
  },
  /** The SDK is not installed with the product, so its program's lines are read here as it would read them. */
  async asSdkProgram(root, home, line) {
    const sandbox = await openSandbox({ root, reach: OPEN_REACH }, { home })
    const program = new SdkProcess(sandbox, { command: 'sh', args: ['-c', line], env: {} }, '')
    await Promise.all([once(createInterface(program.stdout), 'close'), program.exited])
    await sandbox.close()
    return program.fault
  },
  async serve() {
    const opened = openConsole()
    const { url, close } = await serveConsole(opened)
    closeConsole = () => close().then(() => opened.close())
    return url
  },
  stopServing: () => closeConsole(),
  listen: (topic) => subscribe(resolveTopic(topic, 'replies'), 'all', new AbortController().signal, () => {}),
  download: (home, release) => installWeights(home, release, () => {}),
  /** Shows that the cap sees what no heap limit does. */
  hoard: (bytes) => Buffer.alloc(bytes, 1).length,
}

process.on('message', ({ way, given, env }) => {
  for (const name of Object.keys(process.env)) delete process.env[name]
  Object.assign(process.env, env)
  void Promise.resolve()
    .then(() => WAYS[way](...given))
    .then(
      (value) => ({ value }),
      (error) => ({ error: { name: error.name, message: error.message } }),
    )
    .then((answer) => {
      // What one test leaves is not the next one's.
      globalThis.gc()
      return process.send(answer)
    })
})
process.on('disconnect', () => process.exit())
