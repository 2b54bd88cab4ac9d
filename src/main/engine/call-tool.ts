// One call: authorise, run, record.
import { messageOf } from '../../shared/text/errors.ts'
import type { Watch } from '../../shared/log/events.ts'
import { clip, formatList } from '../../shared/text/format.ts'
import type { CallState } from '../../shared/log/loop-state.ts'
import { inBackground, loopOf } from '../../shared/log/selectors.ts'
import type { Ledger } from '../../shared/log/ledger.ts'
import { isFruitlessSearch, itemsNamedIn, itemsReadBy } from '../guards/command-sense.ts'
import { authorise } from './authorise.ts'
import { runChecks } from './check-round.ts'
import { type Loop, liveOutput, placeOf } from './ports.ts'
import { NUDGES } from './prompt.ts'
import { type Result, UNKNOWN_OUTCOME, recordCall, roomFor } from './record-call.ts'
import {
  type Action,
  BoundaryCrossing,
  type RunContext,
  SetAside,
  ToolFailure,
  type ToolOutput,
  UnknownOutcome,
} from './tool.ts'

/** How long a tool gets to wind up after a stop before the run ends without it. */
const GRACE_MS = 3000
const MAX_UNSUPPORTED = 100

/** Leaves the call open, to be taken up on resume, if the run ends before it starts. */
export async function answerCall(loop: Loop, call: CallState): Promise<void> {
  // A fork inherits the calls that other items had in flight.
  if (call.started) return recordCall(loop, call, UNKNOWN_OUTCOME)
  const cleared = await authorise(loop, call).catch((error: unknown) => {
    if (error instanceof ToolFailure) return failure(error)
    throw error
  })
  if (cleared && 'outcome' in cleared) return recordCall(loop, call, cleared)
  if (!cleared) return

  const watch = cleared.isInert ? undefined : loop.snapshots.watchFor(cleared.subject)
  const run = (): Promise<Result | undefined> => runWatched(loop, call, cleared, watch)
  const result = await (Array.isArray(watch) ? loop.folderTurn(run) : run())
  if (!result) return
  const polls = loop.permissions.isPolling(call.use.name, cleared.subject)
  await recordCall(loop, call, polls ? { ...result, polls } : result)
}

/**
 * A snapshot that caught another item's write half done would put it down to a person, and undo would then
 * leave it. So a call that names its files has the folder throughout, and a command for each snapshot.
 */
async function runWatched(
  loop: Loop,
  call: CallState,
  action: Action,
  watch?: Watch,
): Promise<Result | undefined> {
  const inTurn = <Value>(snapshot: () => Promise<Value>): Promise<Value> =>
    watch === 'folder' ? loop.folderTurn(snapshot) : snapshot()
  const writer =
    action.subject.kind !== 'opaque' ? 'command' : action.undo === 'by snapshot' ? 'server' : 'anything'
  const finishWatching = watch && (await inTurn(() => loop.snapshots.begin(watch, call.step, writer)))
  const { state } = loop.journal
  const known = state.changes.length
  const mayHaveRead = state.ledger ? itemsBehind(call, action, state.ledger) : undefined
  let result: Result
  let putBack: string[] = []
  try {
    if (Array.isArray(watch) && (await hasLapsed(loop, call, action))) return undefined
    if (loop.halter.ending) return undefined
    loop.journal.record({ type: 'call.started', ...placeOf(loop, call), watch })
    result = await execute(loop, call, action)
  } finally {
    if (finishWatching) putBack = await inTurn(finishWatching)
  }
  if (watch) result = { ...result, unsupported: unsupportedIn(loop, call) }
  if (watch === 'folder') {
    const changes = state.changes
      .slice(known)
      .filter(({ step }) => step === call.step && putBack.length === 0)
    result = { ...result, mayHaveRead, changes }
  }
  if (action.subject.kind === 'command' && isFruitlessSearch(action.subject.command, result.text))
    result.foundNothing = true
  return putBack.length > 0 ? trespass(loop, result, putBack) : result
}

/** A background command may write between an approval and the snapshot. The call then stays open, to ask again. */
async function hasLapsed({ journal }: Loop, { approval }: CallState, action: Action): Promise<boolean> {
  if (!approval || inBackground(journal.state).length === 0) return false
  const preview = await action.preview().catch(() => undefined)
  return preview?.binding !== approval.preview.binding
}

/** The items that a command or a server may read, asked before it can rename them. */
function itemsBehind({ use }: CallState, { subject }: Action, ledger: Ledger): Result['mayHaveRead'] {
  if (subject.kind === 'command') return itemsReadBy(subject.command, ledger)
  if (subject.kind !== 'opaque') return undefined
  const named = itemsNamedIn(JSON.stringify(use.input ?? '').split('"'), ledger)
  return named.length > 0 ? named : 'any'
}

function unsupportedIn({ journal: { state }, evidence, name }: Loop, { step, index, use }: CallState) {
  const mayHaveValues =
    state.changes.length > 0 && state.steps[step - 1]?.kind !== 'read' && /\d/.test(JSON.stringify(use.input))
  const values = mayHaveValues ? evidence.unsupportedIn(name, index) : []
  return values.length > 0 ? values.slice(0, MAX_UNSUPPORTED) : undefined
}

function trespass({ permissions }: Loop, result: Result, paths: string[]): Result {
  const note = `Refused: this changed ${clip(formatList(paths), 300)}, which may not be changed, and that has been put back.`
  const { why = '', remedy } = permissions.objectionTo(paths) ?? {}
  return { ...result, outcome: 'refused', text: `${note} ${why}\n${result.text}`, remedy }
}

async function execute(loop: Loop, call: CallState, action: Action): Promise<Result> {
  const { signal } = loop.halter
  const abandoned = Promise.withResolvers<Result>()
  let cancel: (() => void) | undefined
  const startGrace = (): void => {
    cancel = loop.clock.after(GRACE_MS, () => abandoned.resolve(UNKNOWN_OUTCOME))
  }
  signal.addEventListener('abort', startGrace)
  try {
    const running = action.run(contextFor(loop, call)).then((output) => success(loop, output), failure)
    return await Promise.race([running, abandoned.promise])
  } finally {
    signal.removeEventListener('abort', startGrace)
    cancel?.()
  }
}

export function contextFor(loop: Loop, call: CallState): RunContext {
  const { journal, clock, halter, permissions } = loop
  const { start, limits, traffic, grants } = journal.state
  return {
    signal: halter.signal,
    clock,
    state: journal.state,
    shown: loopOf(journal.state, loop.name).shown,
    step: call.step,
    resultBytes: roomFor(loop).pageBytes,
    toolTimeMs: limits.toolTimeMs,
    callId: `${start.run}-${call.step}-${call.index}`,
    onOutput: liveOutput(loop),
    runChecks: () => loop.folderTurn(() => runChecks(loop, { occasion: 'asked', loop: loop.name })),
    background: loop.background.for(loop, call),
    trafficTo: (entry) => traffic.get(entry) ?? { requests: 0, lastAt: 0 },
    countRequest: (entry) => journal.record({ type: 'request.sent', ...placeOf(loop, call), entry }),
    mayFollow: (method, url) =>
      permissions.judge(call.use.name, { kind: 'request', method, url }, grants).ruling === 'allow',
  }
}

/** A model that is sent a picture that it cannot see makes up what was in it, or its server refuses. */
function success({ model }: Loop, output: ToolOutput): Result {
  if (!model.isBlind || !output.pictures?.length) return { outcome: 'ok', ...output, isUntrusted: true }
  return { outcome: 'ok', text: `${output.text}\n${NUDGES.blind}`, shown: [], isUntrusted: true }
}

function failure(error: unknown): Result {
  if (error instanceof BoundaryCrossing)
    return { outcome: 'refused', text: error.message, remedy: error.remedy }
  if (error instanceof UnknownOutcome) return { outcome: 'unknown', text: error.message, isUntrusted: true }
  const deadLetter = error instanceof SetAside ? error.deadLetter : undefined
  return { outcome: 'error', text: messageOf(error), isUntrusted: true, deadLetter }
}
