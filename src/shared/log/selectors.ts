import type { Cost } from './events.ts'
import { type FileChange, netOf } from './files.ts'
import { type ApprovalState, type CallState, type LoopState, MAIN_LOOP } from './loop-state.ts'
import type { BackgroundState, RunState } from './state.ts'

export function loopOf(state: RunState, name: string = MAIN_LOOP): LoopState {
  const loop = state.loops.get(name)
  if (!loop) throw new Error(`The log names a loop that never started: "${name}"`)
  return loop
}

export const outputId = (step: number, call: number): string => `${step}-${call}`

export const openCalls = (loop: LoopState): CallState[] => loop.calls.filter((call) => !call.outcome)

/** Those whose end is not in the log. After a crash they are gone all the same. */
export const inBackground = ({ background }: Pick<RunState, 'background'>): BackgroundState[] =>
  [...background.values()].filter(({ end }) => !end)

export const waitingCalls = (state: RunState) => (state.ending ? [] : undecidedCalls(state))

/** They outlast an ending, and wait again after a resume. */
export function undecidedCalls(state: RunState): (CallState & { approval: ApprovalState })[] {
  return [...state.loops.values()]
    .flatMap(openCalls)
    .flatMap(({ approval, ...call }) => (approval && !approval.decision ? [{ ...call, approval }] : []))
}

/** What attempts in flight have set aside. */
export function reservedOf(state: RunState): Cost & { attempts: number } {
  const total = { tokens: 0, usd: 0, attempts: 0 }
  for (const { reserved } of state.loops.values()) {
    if (!reserved) continue
    total.tokens += reserved.tokens
    total.usd += reserved.usd
    total.attempts += 1
  }
  return total
}

/** Where the run's files are now: the task's folder, or a staged copy. */
export const workFolderOf = ({ staging, start }: RunState): string => staging?.folder ?? start.task.folder

/** What `apply` would bring over to the task's folder. */
export function unappliedChanges({ staging, unapplied, changes, trespasses }: RunState): FileChange[] {
  if (!staging) return unapplied?.changes ?? []
  // A person's edits to the copy go over with the run's.
  return netOf(changes.slice(staging.firstChange)).filter(({ path }) => !trespasses.has(path))
}

/** It has ended, and an undo has changed its files since its last step and its last checks. */
export function isUndone({ ending, restoring, changes, steps, round }: RunState): boolean {
  if (!ending) return false
  const undone = changes
    .slice(round.firstChange)
    .filter(({ by, step }) => by === 'undo' && step > steps.length)
  return restoring?.purpose === 'undo' || netOf(undone).length > 0
}

/** A crash may have left changes in the folder that the log does not have yet. */
export const isUnsettled = (state: RunState): boolean =>
  state.restoring?.purpose === 'undo' ||
  state.correcting !== null ||
  state.isSettingUp ||
  state.isChecking ||
  inBackground(state).length > 0 ||
  [...state.loops.values()].flatMap(openCalls).some(({ started }) => started)
