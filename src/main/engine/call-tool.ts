// One call: prepare, authorise, run, record.
import { messageOf } from '../../shared/errors.ts'
import type { Outcome } from '../../shared/events.ts'
import { clip } from '../../shared/format.ts'
import { type CallState, loopOf } from '../../shared/state.ts'
import { permissionFor } from '../guards/permissions.ts'
import { askOperator } from './approval.ts'
import type { Loop } from './ports.ts'
import { type Action, BoundaryCrossing, ToolFailure } from './tool.ts'

interface Result {
  outcome: Outcome
  text: string
}

/** How long a tool gets to wind up after a stop before the run ends without it. */
const GRACE_MS = 3000

const UNKNOWN: Result = {
  outcome: 'unknown',
  text: 'Outcome unknown: this call started and never reported back. It may have done all, some or none of its work, and was not run again. Check before you repeat it.',
}

/** Leaves the call open, to be taken up on resume, if the run ends before it starts. */
export async function answerCall(loop: Loop, call: CallState): Promise<void> {
  const place = { loop: loop.name, step: call.step, call: call.index }
  const cleared = call.started ? UNKNOWN : await authorise(loop, call)
  if (!cleared) return
  if ('outcome' in cleared) return loop.journal.record({ type: 'call.finished', ...place, ...cleared })
  if (loop.halter.ending) return

  loop.journal.record({ type: 'call.started', ...place })
  loop.journal.record({ type: 'call.finished', ...place, ...(await execute(loop, cleared)) })
}

/** The action to run, the result to give instead, or nothing if the run ended meanwhile. */
async function authorise(loop: Loop, call: CallState): Promise<Action | Result | undefined> {
  const { state } = loop.journal
  const { name, input } = call.use
  const { stop } = loopOf(state, loop.name)
  if (stop !== 'tool_use')
    return { outcome: 'error', text: `Not run: the reply ended with ${stop}, not tool_use.` }
  const tool = loop.tools.get(name)
  if (!tool)
    return {
      outcome: 'error',
      text: `There is no tool called ${clip(name, 80)}. Use only the tools that you were given.`,
    }

  const permission = permissionFor(name, state.start.task.permissions)
  if (permission.verdict === 'deny')
    return { outcome: 'refused', text: `Refused by the rule deny: ${permission.rule}.` }
  const prepare = (): Promise<Action> => tool.prepare(input)
  try {
    if (permission.verdict === 'allow') return await prepare()
    const answer = await askOperator(loop, call, prepare)
    return answer && ('denial' in answer ? { outcome: 'denied', text: answer.denial } : answer.action)
  } catch (error) {
    if (error instanceof ToolFailure) return resultOf(error)
    throw error
  }
}

async function execute({ halter: { signal }, clock }: Loop, action: Action): Promise<Result> {
  const abandoned = Promise.withResolvers<Result>()
  let cancel: (() => void) | undefined
  const startGrace = (): void => {
    cancel = clock.after(GRACE_MS, () => abandoned.resolve(UNKNOWN))
  }
  signal.addEventListener('abort', startGrace)
  try {
    const running = action.run({ signal }).then(({ text }): Result => ({ outcome: 'ok', text }), resultOf)
    return await Promise.race([running, abandoned.promise])
  } finally {
    signal.removeEventListener('abort', startGrace)
    cancel?.()
  }
}

function resultOf(error: unknown): Result {
  return { outcome: error instanceof BoundaryCrossing ? 'refused' : 'error', text: messageOf(error) }
}
