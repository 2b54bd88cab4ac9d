// A stand-in for a model that works through items. It sits behind the tests' strict API, which counts and bills.
import { z } from 'zod'
import type { TaskDraft } from '../../src/shared/task/task.ts'
import type { Bench } from '../measure.ts'
import { type Call, PRICE, type Reply, type StandIn, type Turn, startApi } from '../soak/stand-in.ts'
import type { Measured } from './processes.ts'
import { product, taskFile } from './product.ts'

/** As long as a real one: the model is asked for under 600 words. */
const SUMMARY = { text: 'The items so far are done, and the next is the first that is left. '.repeat(20) }
const ending = z.object({ reason: z.string(), detail: z.string() })

export type Clerk = (turn: Turn, run: Measured) => Reply | Promise<Reply>

/** For `separately`: it reads its item, and then makes the calls that `settle` gives. */
export const oneByOne =
  (settle: (item: string, run: Measured) => Call[] | Promise<Call[]>): Clerk =>
  async ({ raw, body }, run) => {
    const item = /this one item only: (.+?)\\n/.exec(raw)?.[1] ?? ''
    if (body.messages.length === 1) return { calls: [['read_file', { path: item }]] }
    return body.messages.length === 3 ? { calls: await settle(item, run) } : { text: 'Done.' }
  }

/** Throws unless every call worked and the run ended as verified. */
export async function runClerk(
  bench: Bench,
  task: Partial<TaskDraft> & { folder: string },
  clerk: Clerk,
): Promise<{ api: StandIn; home: string }> {
  const failures: string[] = []
  const api = await startApi(
    (turn) => {
      // The stand-in keeps every request, which would come to gigabytes.
      api.turns.length = api.summaries.length = 0
      failures.push(...turn.results.flatMap(({ isError, text }) => (isError ? [text] : [])))
      return clerk(turn, run)
    },
    { summaries: () => SUMMARY },
  )
  bench.defer(() => api.close())
  const nightdesk = product(bench, api)
  const run = nightdesk.start('run', '--json', taskFile(bench, { price: PRICE, ...task }))
  const { stdout } = await run.finished()
  const { reason, detail } = ending.parse(JSON.parse(stdout.trim().split('\n').at(-1) ?? ''))
  const [problem] = [...api.rejected, ...failures, ...(reason === 'verified' ? [] : [detail])]
  if (problem !== undefined) throw new Error(problem)
  bench.say(detail)
  return { api, home: nightdesk.home }
}
