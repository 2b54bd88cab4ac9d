import { limitsOf } from '../task/task.ts'
import type { EventOf } from './events.ts'
import { openLedger } from './ledger.ts'
import type { RunState } from './state.ts'

/** What a window keeps free for the reply. */
export const replyRoomIn = (window: number): number =>
  Math.min(32_000, Math.max(1024, Math.floor(window / 6)))

const contextIn = ({ task }: RunState['start'], window: number | null): number =>
  Math.min(task.limits.context, window === null ? Infinity : window - replyRoomIn(window))

export function setWindow(state: RunState, window: number | null): void {
  state.window = window
  state.limits = { ...state.limits, context: contextIn(state.start, window) }
}

export function initialState(start: EventOf<'run.started'>): RunState {
  const limits = limitsOf(start.task.limits, start.task.items?.separately ? start.items?.length : 0)
  return {
    start,
    moves: [],
    seq: start.seq,
    head: start.hash,
    at: start.at,
    workedMs: 0,
    sleptMs: 0,
    serviceResumes: 0,
    hasProviderAnswered: false,
    outage: null,
    limits: { ...limits, context: contextIn(start, start.window ?? null) },
    window: start.window ?? null,
    spent: { tokens: 0, usd: 0 },
    unconfirmed: { tokens: 0, usd: 0 },
    inputTokens: 0,
    cachedTokens: 0,
    steps: [],
    loops: new Map(),
    flags: [],
    doubts: [],
    isFlaggedExploring: false,
    blockedCalls: 0,
    deniedByPerson: 0,
    boundaryTries: [],
    remedies: new Map(),
    refusedHosts: new Map(),
    grants: [],
    approvedReads: new Set(),
    traffic: new Map(),
    changes: [],
    written: new Map(),
    touched: new Set(),
    byproducts: new Set(),
    hasChangedFiles: false,
    originals: new Map(),
    renames: new Map(),
    ledger: start.task.items ? openLedger(start.task.items, start.items ?? [], start.duplicates) : null,
    tryFirst: start.tryFirst ?? null,
    trimmed: new Map(),
    background: new Map(),
    backgroundFiles: new Set(),
    waits: 0,
    unknown: new Map(),
    needs: null,
    isSettingUp: false,
    setUpWith: null,
    baseline: null,
    checks: null,
    round: { firstChange: 0, hadBackground: false },
    isChecking: false,
    isChecked: false,
    failedClaims: [],
    staging: null,
    intended: [],
    isHalfUndone: false,
    trespasses: new Map(),
    restored: new Set(),
    unapplied: null,
    restoring: null,
    correcting: null,
    cutWrites: [],
    fork: null,
    notes: [],
    noteSeqs: [],
    answers: [],
    restartedAfter: null,
    isFollowingUp: false,
    answer: null,
    ending: null,
  }
}
