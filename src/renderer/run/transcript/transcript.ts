// The log as rows to read. It grows an event at a time, and a row is replaced when it changes, so that
// only that row is drawn again.
import type { Decision, EventOf, Preview, Question, RunEvent } from '../../../shared/log/events.ts'
import { GUEST_ID } from '../../../shared/log/background.ts'
import { MAIN_LOOP, SIDE_LOOP } from '../../../shared/log/loop-state.ts'
import { type Call, type ToolTraits, callsIn } from '../../../shared/log/tool-traits.ts'

export interface CallRecord {
  use: Call
  preview?: Preview
  question?: Question
  decision?: Decision
  started?: true
  result?: EventOf<'call.finished'>
  /** For a command that outlived its call. */
  background?: { printed: string; end?: EventOf<'background.ended'> }
}

export interface StepRow {
  type: 'step'
  seq: number
  reply: EventOf<'reply.received'>
  calls: CallRecord[]
}

/** The events that get a row of their own, each with the word in its margin. */
export const ROW_MARKS = {
  'setup.started': 'Setup',
  'setup.ran': 'Setup',
  'loop.started': 'Job',
  'guest.started': 'Agent',
  'request.refused': '!',
  'loop.ended': 'End',
  'context.compacted': 'Recap',
  'context.folded': 'Recap',
  'attempt.failed': '!',
  'host.asked': 'Host',
  'machine.slept': 'Sleep',
  'nudge.added': 'Note',
  'note.added': 'You',
  'run.resumed': 'You',
  'task.reloaded': 'You',
  'folder.moved': 'You',
  'branch.made': 'You',
  'item.corrected': 'You',
  'item.accepted': 'You',
  'checks.finished': 'Check',
  'second-read.received': 'Check',
  'second-read.failed': 'Check',
  'run.forked': 'Fork',
  'staging.started': 'Copy',
  'staging.applied': 'Files',
  'files.changed': 'Files',
  'pictures.dropped': 'Note',
  'window.learnt': 'Note',
  'run.ended': 'End',
}

export type EventRow =
  | EventOf<Exclude<keyof typeof ROW_MARKS, 'guest.started'>>
  | (EventOf<'guest.started'> & CallRecord['background'])
export type NoteRow = EventOf<'note.added' | 'nudge.added'>
export type Row = StepRow | EventRow

export interface Transcript {
  rows: Row[]
  /** The place in `rows` of each step, from step 1. */
  stepPlaces: number[]
  /** The items that have had a loop of their own. */
  separateItems: Set<string>
  /** The places of the other rows that a later event may replace: the guest's, set-up's, and each outage's. */
  openPlaces: Map<'guest' | 'setup' | number, number>
}

export const newTranscript = (): Transcript => ({
  rows: [],
  stepPlaces: [],
  separateItems: new Set(),
  openPlaces: new Map(),
})

/** The item whose own loop this is from; empty for the run as a whole. */
export function itemOf(entry: Row | RunEvent): string {
  const event = entry.type === 'step' ? entry.reply : entry
  return ('loop' in event && event.loop) || MAIN_LOOP
}

export const isNote = (row: Row): row is NoteRow => row.type === 'note.added' || row.type === 'nudge.added'

export function stepRowOf({ rows, stepPlaces }: Transcript, step: number): StepRow | undefined {
  const row = rows[stepPlaces[step - 1] ?? -1]
  return row?.type === 'step' ? row : undefined
}

function amendCall(
  transcript: Transcript,
  { step, call }: { step: number; call: number },
  change: Partial<CallRecord>,
): void {
  const place = transcript.stepPlaces[step - 1]
  const row = stepRowOf(transcript, step)
  const record = row?.calls[call]
  if (place === undefined || !row || !record)
    throw new Error(`The log names a call that step ${step} never made`)
  transcript.rows[place] = { ...row, calls: row.calls.with(call, { ...record, ...change }) }
}

function amendBackground(
  transcript: Transcript,
  event: EventOf<'background.printed' | 'background.ended'>,
): void {
  const after = (printed = '') =>
    'text' in event ? { printed: printed + event.text } : { printed, end: event }
  if (event.id === GUEST_ID) {
    const place = transcript.openPlaces.get('guest') ?? -1
    const row = transcript.rows[place]
    if (row?.type === 'guest.started') transcript.rows[place] = { ...row, ...after(row.printed) }
    return
  }
  const [step = 0, call = 0] = event.id.split('-').map(Number)
  const background = after(stepRowOf(transcript, step)?.calls[call]?.background?.printed)
  amendCall(transcript, { step, call }, { background })
}

/** An outage is one row, which tells of its latest failure and of what they have all cost. */
function addFailure({ rows, openPlaces }: Transcript, event: EventOf<'attempt.failed'>): void {
  const since = event.outage?.since
  const place = since ? (openPlaces.get(since) ?? rows.length) : -1
  if (since) openPlaces.set(since, place)
  const first = rows[place]
  if (first?.type !== 'attempt.failed') return void rows.push(event)
  const cost = { usd: first.cost.usd + event.cost.usd, tokens: first.cost.tokens + event.cost.tokens }
  rows[place] = { ...event, seq: first.seq, loop: first.loop, cost }
}

export function addToTranscript(
  transcript: Transcript,
  traits: Record<string, ToolTraits>,
  event: RunEvent,
): void {
  const { rows, stepPlaces, openPlaces } = transcript
  switch (event.type) {
    case 'run.started':
    case 'attempt.started':
    case 'time.worked':
    case 'probe.answered':
    case 'request.sent':
    case 'restore.started':
    case 'setup.ended':
    case 'checks.started':
    case 'checks.abandoned':
    case 'version.restored':
    case 'correction.started':
    case 'correction.abandoned':
    case 'values.checked':
    case 'wrap-up.started':
    case 'doubts.found':
    // The command's own output marks the place.
    case 'background.restarted':
      return
    case 'checks.finished':
      // What the model asked for is the result of its call.
      if (event.occasion !== 'asked') rows.push(event)
      return
    case 'files.changed':
      // The run's own changes are shown with their step.
      if (event.by !== 'run') rows.push(event)
      return
    case 'setup.started':
      openPlaces.set('setup', rows.push(event) - 1)
      return
    case 'setup.ran':
      rows[openPlaces.get('setup') ?? rows.length] = event
      openPlaces.delete('setup')
      return
    case 'attempt.failed':
      return addFailure(transcript, event)
    case 'loop.started':
      if (event.loop && !event.loop.startsWith(SIDE_LOOP)) transcript.separateItems.add(event.loop)
      rows.push(event)
      return
    case 'loop.ended':
      if (event.setAside) rows.push(event)
      return
    case 'reply.received':
      stepPlaces[event.step - 1] = rows.length
      rows.push({
        type: 'step',
        seq: event.seq,
        reply: event,
        calls: callsIn(traits, event.content).map((use) => ({ use })),
      })
      return
    case 'approval.requested':
      // A call asks again when its approval has lapsed.
      return amendCall(transcript, event, {
        preview: event.preview,
        question: event.question,
        decision: undefined,
      })
    case 'approval.decided':
      return amendCall(transcript, event, { decision: event.decision })
    case 'call.started':
      return amendCall(transcript, event, { started: true })
    case 'guest.started':
      openPlaces.set('guest', rows.push({ ...event, printed: '' }) - 1)
      return
    case 'background.started':
      return amendCall(transcript, event, { background: { printed: '' } })
    case 'background.printed':
    case 'background.ended':
      return amendBackground(transcript, event)
    case 'call.finished':
      return amendCall(transcript, event, { result: event })
    default:
      if (event.type in ROW_MARKS) rows.push(event)
  }
}
