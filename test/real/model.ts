import { execFile } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { promisify } from 'node:util'
import { type Peer, cached, download, installPeer } from './install.ts'
import { type Server, serve } from './serve.ts'

export const LLAMA_CPP: Peer = { name: 'llama.cpp', version: '9222', build: 'cpu*' }
export const OLLAMA: Peer = { name: 'ollama', version: '0.24.0', build: 'cpu*' }
export const MODEL = 'smollm2'

const SOURCE =
  'https://huggingface.co/HuggingFaceTB/SmolLM2-1.7B-Instruct/resolve/31b70e2e869a7173562077fd711b654946d38674'
const FILES = {
  'config.json': '994f50b16abb4ae00880baefe03c10260b5bd608d2bf586f7056ca05a534feea',
  'generation_config.json': '87b916edaaab66b3899b9d0dd0752727dff6666686da0504d89ae0a6e055a013',
  'special_tokens_map.json': '2b7379f3ae813529281a5c602bc5a11c1d4e0a99107aaa597fe936c1e813ca52',
  'tokenizer.json': '9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c',
  'tokenizer_config.json': '4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df',
  'model.safetensors': 'f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8',
}
const GGUF = 'model.gguf'

const run = promisify(execFile)

/** Starts an Ollama that holds one model, `MODEL`. */
export async function serveOllama(modelfile: string): Promise<Server & { weights: string }> {
  const program = path.join(await installPeer(OLLAMA), 'ollama')
  const server = await serve((port) => ({
    program,
    args: ['serve'],
    env: { OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_NO_CLOUD: '1' },
    ready: '/api/version',
  }))
  const options = { cwd: server.home, env: { HOME: server.home, OLLAMA_HOST: server.url } }
  try {
    fs.writeFileSync(path.join(server.home, 'Modelfile'), modelfile)
    await run(program, ['create', MODEL], { ...options, maxBuffer: 64 << 20 })
    const { stdout } = await run(program, ['show', '--modelfile', MODEL], options)
    const weights = /^FROM (.+)$/m.exec(stdout)?.[1]
    if (!weights) throw new Error(`Ollama does not say where the weights are:\n${stdout}`)
    return { ...server, weights }
  } catch (error) {
    await server.stop()
    throw error
  }
}

/** Resolves to a GGUF file that both servers load. */
export async function installModel(): Promise<string> {
  const quantize = path.join(await installPeer(LLAMA_CPP), 'llama-quantize')
  await installPeer(OLLAMA)
  const folder = await cached('smollm2-1.7b-instruct-q8_0', async (staging) => {
    const source = path.join(staging, 'source')
    fs.mkdirSync(source, { recursive: true })
    for (const [name, sha256] of Object.entries(FILES)) {
      await download(`${SOURCE}/${name}`, path.join(source, name), sha256)
    }
    const converter = await serveOllama(`FROM "${source}"`)
    try {
      // Ollama does not know this pre-tokenizer, and its default splits JSON into tokens that the model never saw.
      const tokenizer = ['--override-kv', 'tokenizer.ggml.pre=str:smollm']
      await run(quantize, [...tokenizer, converter.weights, path.join(staging, GGUF), 'q8_0'])
    } finally {
      await converter.stop()
    }
    fs.rmSync(source, { recursive: true })
  })
  return path.join(folder, GGUF)
}
