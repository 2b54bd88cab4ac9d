// A light stand-in for a model's API, in a process of its own so that its CPU is nobody's.
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { z } from 'zod'
import type { ProtocolName } from '../../src/shared/task/providers.ts'
import type { Bench } from '../measure.ts'

export interface Plan {
  /** This many replies with one call each, then one that finishes. Any number of runs can follow it at once. */
  steps: number
  /** Taken in turn. In an input, `{n}` is the step's number, and `{file}` counts from 1 to `files` and starts again. */
  calls: [tool: string, input: object][]
  files?: number
  /** It answers in any, but says that it is Ollama only if this does. */
  protocol?: ProtocolName
  /** How long each reply takes to begin. */
  delayMs?: number
  /** The request for each of these steps is held until `onMark` has finished. The finish is `steps + 1`. */
  marks?: number[]
}

const tallySchema = z.object({
  requests: z.number(),
  summaries: z.number(),
  /** Requests that brought the result of a failed call. */
  failedCalls: z.number(),
  largestBytes: z.number(),
})
export type Tally = z.output<typeof tallySchema>

export interface Api {
  url: string
  tally(): Promise<Tally>
}

export async function startApi(bench: Bench, plan: Plan, onMark?: (step: number) => unknown): Promise<Api> {
  const child = fork(new URL('api-server.ts', import.meta.url), [JSON.stringify(plan)])
  bench.defer(() => child.kill())
  const [port] = z
    .tuple([z.number()])
    .rest(z.unknown())
    .parse(await once(child, 'message'))
  child.on('message', (step) => {
    void Promise.resolve(onMark?.(Number(step))).finally(() => child.send(step))
  })
  const url = `http://127.0.0.1:${port}`
  return { url, tally: async () => tallySchema.parse(await (await fetch(url)).json()) }
}
