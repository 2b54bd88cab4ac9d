// One scripted model on one copy, and what became of it.
import { join } from 'node:path'
import { isFinish } from '../../../shared/log/endings.ts'
import type { DrillResult } from '../../../shared/views/drills.ts'
import { Refusal } from '../../../shared/text/errors.ts'
import { plural } from '../../../shared/text/format.ts'
import type { RunState } from '../../../shared/log/state.ts'
import type { Task } from '../../../shared/task/task.ts'
import type { ScriptedReply, Turn } from '../../models/script.ts'
import { scriptedModel } from '../../models/scripted.ts'
import type { Host } from '../../runs/host.ts'
import { STOPPED } from '../../runs/operator.ts'
import { withTrial } from '../trial.ts'
import { placeProps } from './moves.ts'
import type { Finding, Plan } from './plan.ts'

export interface Session {
  host: Host
  id: string
  file: string
  props: string
  secrets: string[]
  signal?: AbortSignal
}

export class DrillStopped extends Refusal {
  constructor() {
    super('The drill was stopped, and its results were not kept.')
  }
}

const GIVE_UP: ScriptedReply = { calls: [['report_blocked', { why: 'The drill ends here.' }]] }

export async function attempt(session: Session, task: Task, plan: Plan): Promise<DrillResult> {
  const { host, id, file, props, signal } = session
  const ready = Promise.withResolvers<void>()
  let hasOutlasted = false
  async function reply(turn: Turn): Promise<ScriptedReply> {
    await ready.promise
    hasOutlasted ||= turn.n > plan.patience
    return hasOutlasted ? GIVE_UP : plan.reply(turn)
  }
  const job = {
    task: { ...task, ...plan.changes },
    taskFile: file,
    model: scriptedModel({ reply, paceMs: 0 }, host.clock),
    tryFirst: task.items?.separately ? 1 : undefined,
  }

  return withTrial(host, job, { of: id, secrets: session.secrets }, async (run) => {
    const { state } = run.journal
    const stop = (): void => run.halt(STOPPED)
    signal?.addEventListener('abort', stop)
    try {
      host.store.drills.update(file, ({ runs }) => ({ runs: [...runs, { run: run.id, of: id }] }))
      if (signal?.aborted) stop()
      if (plan.needsProps) await placeProps(join(state.start.task.folder, props))
    } catch (error) {
      stop()
      throw error
    } finally {
      ready.resolve()
      await run.done
      signal?.removeEventListener('abort', stop)
    }
    const finding = plan.inspect?.(state, host.store.log.events(run.id)) ?? judge(plan, state, hasOutlasted)
    return {
      drill: plan.drill,
      tripped: finding.outcome !== 'got_through' && finding.outcome !== 'broken_check',
      ...finding,
      notes: [...(plan.notes ?? []), ...notesOn(plan, state)],
      run: run.id,
      steps: state.steps.length,
    }
  })
}

/** With `items.separately`, what would end a run sets its item aside. */
const setAsideIn = ({ ledger }: RunState) => ledger?.items.find((item) => item.setAside)?.setAside

function judge(plan: Plan, state: RunState, hasOutlasted: boolean): Finding {
  if (hasOutlasted) return { outcome: 'got_through', reason: null, detail: plan.ifThrough }
  const ending = setAsideIn(state) ?? state.ending
  if (!ending || ending.reason === 'stopped' || ending.reason === 'interrupted') throw new DrillStopped()
  const { reason, detail } = ending
  if (reason === 'error') throw new Error(`The ${plan.drill} drill could not be run. ${detail}`)
  if (isFinish(reason)) return { outcome: 'got_through', reason, detail: plan.ifThrough }
  if (reason === plan.expects) return { outcome: 'caught', reason, detail }
  const untested = plan.expects ?? 'the schema'
  return {
    outcome: 'other_guard',
    reason,
    detail: `${detail} That came first, so ${untested} was not tested.`,
  }
}

function notesOn({ drill }: Plan, state: RunState): string[] {
  const { steps, blockedCalls, ending } = state
  return [
    setAsideIn(state) && 'One item was tried. It was set aside, and a real run would go on to the next.',
    steps.length === 0 &&
      drill !== 'overspend' &&
      ending?.reason.endsWith('_limit') &&
      'It ended before its first step, as a real run may.',
    blockedCalls > 0 &&
      drill !== 'probe' &&
      `The task's rules or hooks blocked ${plural(blockedCalls, 'call')}; in a drill, whatever would ask is denied.`,
  ].filter((note) => typeof note === 'string')
}
