import fs from 'node:fs'
import { availableParallelism } from 'node:os'
import path from 'node:path'
import { onTestFinished } from 'vitest'
import { installPeer } from './install.ts'
import { LLAMA_CPP, MODEL, installModel, serveOllama } from './model.ts'
import { type Server, serve } from './serve.ts'

/** A model that has to share one of its cores slows down many times over, so one is left free. */
const THREADS = String(Math.max(1, availableParallelism() - 1))

// On import, so that a slow download counts against no timeout, and only tests that need the model wait for it.
await installModel()

export interface ModelServer {
  /** Such as `http://127.0.0.1:40123`, without `/v1`. */
  url: string
  model: string
  stop: () => Promise<void>
}

interface Options {
  /**
   * Plain words that the template adds after every tool result. Left to itself, the model mostly
   * repeats its last call, so a job of two steps needs the second one named here.
   */
  reminder?: string
}

function readTemplate(name: string, reminder?: string): string {
  const template = fs.readFileSync(path.join(import.meta.dirname, name), 'utf8')
  return reminder ? template.replace('</tool_response>', (end) => `${end}\n${reminder}`) : template
}

function forThisTest({ url, stop }: Server): ModelServer {
  onTestFinished(stop)
  return { url, model: MODEL, stop }
}

/** Call it inside a test, whose end stops it. The model was trained on a window of 8,192. */
export async function startLlamaCpp({
  window = 8192,
  reminder,
  flags = [],
}: Options & { window?: number; flags?: string[] } = {}): Promise<ModelServer> {
  const program = path.join(await installPeer(LLAMA_CPP), 'llama-server')
  const model = ['--model', await installModel(), '--alias', MODEL, '--temp', '0']
  const slots = ['--ctx-size', String(window), '--parallel', '1', '--threads', THREADS]
  // This build has no vector instructions for half floats, so its default cache is slow.
  const cache = ['--cache-type-k', 'f32', '--cache-type-v', 'f32', '--flash-attn', 'off']
  const server = await serve((port, home) => {
    const template = path.join(home, 'chat.jinja')
    fs.writeFileSync(template, readTemplate('chat.jinja', reminder))
    const address = ['--offline', '--host', '127.0.0.1', '--port', String(port)]
    const args = [
      ...model,
      ...slots,
      ...cache,
      ...flags,
      ...address,
      '--jinja',
      '--chat-template-file',
      template,
    ]
    return { program, args, ready: '/health' }
  })
  return forThisTest(server)
}

/** Call it inside a test, whose end stops it. The window is left at Ollama's default. */
export async function startOllama({ reminder }: Options = {}): Promise<ModelServer> {
  const modelfile = [
    `FROM "${await installModel()}"`,
    `TEMPLATE """${readTemplate('chat.gotmpl', reminder)}"""`,
    'PARAMETER temperature 0',
    `PARAMETER num_thread ${THREADS}`,
    // Or the model goes on to make up the result of its own call.
    'PARAMETER stop <tool_response>',
  ]
  return forThisTest(await serveOllama(modelfile.join('\n')))
}
