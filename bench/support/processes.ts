import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { Readable } from 'node:stream'
import { z } from 'zod'
import type { Bench } from '../measure.ts'

const sampleSchema = z.object({
  /** User and system time of all its threads since it began. Its children's is not included. */
  cpuMs: z.number(),
  rssMb: z.number(),
  peakRssMb: z.number(),
  /** The heap and buffers. */
  heldMb: z.number(),
})
export type Sample = z.output<typeof sampleSchema>

export interface Measured {
  child: ChildProcess
  /** `collect` runs the garbage collector first, and leaves its time out. */
  sample(how?: 'collect'): Promise<Sample>
  /** Resolves when it has exited with 0, and rejects with the end of its output otherwise. */
  finished(): Promise<Sample & { stdout: string }>
}

function gather(stream: unknown): () => string {
  let text = ''
  if (stream instanceof Readable) stream.setEncoding('utf8').on('data', (chunk: string) => (text += chunk))
  return () => text
}

/** Node on `args`, with no environment but `env` and the path. It is killed when the measure ends. */
export function startNode(bench: Bench, args: string[], env: Record<string, string>): Measured {
  const probe = new URL('probe.js', import.meta.url).href
  const child = spawn(process.execPath, ['--expose-gc', '--import', probe, ...args], {
    env: { PATH: process.env.PATH, ...env },
    stdio: ['ignore', 'pipe', 'pipe', 'ipc', 'pipe'],
  })
  const stdout = gather(child.stdout)
  const stderr = gather(child.stderr)
  const lastSample = gather(child.stdio[4])
  const closed = once(child, 'close')
  bench.defer(() => child.kill('SIGKILL') && closed)
  return {
    child,
    async sample(how) {
      child.send(how ?? 'sample')
      return sampleSchema.parse((await once(child, 'message'))[0])
    },
    async finished() {
      await closed
      if (child.exitCode === 0) return { ...sampleSchema.parse(JSON.parse(lastSample())), stdout: stdout() }
      const output = `${stdout().slice(-1000)}${stderr().slice(-2000)}`
      throw new Error(`${args.join(' ')} ended with ${child.exitCode ?? child.signalCode}:\n${output}`)
    },
  }
}
