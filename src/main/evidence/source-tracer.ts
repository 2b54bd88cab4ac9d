// Follows a run's log, and can say of each value that a call writes where the model had read it.
import {
  describeCall,
  type ToolTraits,
  callsIn,
  fileShownBy,
  type Call,
} from '../../shared/log/tool-traits.ts'
import type { EventOf, RunEvent } from '../../shared/log/events.ts'
import type { Source, WrittenValue } from '../../shared/views/evidence.ts'
import type { FileChange } from '../../shared/log/files.ts'
import { clip } from '../../shared/text/format.ts'
import type { ToolCall } from '../../shared/log/messages.ts'
import { BASELINE_TOPIC, DATE_LEAD, DATE_TOPIC, SITUATION_TAG } from '../../shared/log/situation.ts'
import { MAIN_LOOP } from '../../shared/log/state.ts'
import { isCsv } from './data-files.ts'
import { withoutOwnMarks } from './own-marks.ts'
import { withoutAddresses } from './sheet-labels.ts'
import { type Passage, Readings, type Sighting, readingsOf } from './readings.ts'
import {
  type Found,
  RunningNumber,
  type Value,
  inAnyYear,
  sourcesIn,
  valuesIn,
  valuesInName,
} from './values.ts'
import { type Writing, writingsOf } from './writings.ts'

const EXCERPT_LENGTH = 120
const SITUATION = new RegExp(`(<${SITUATION_TAG}>\\n${DATE_LEAD}.*)[^]*?</${SITUATION_TAG}>`)

export interface Archive {
  eventAt(seq: number): RunEvent | undefined
  textOfFile(hash: string): string
}

/** A value with its source left where it is in the log, since most are never looked at. */
export type Traced = Omit<WrittenValue, 'source'> & { from?: Sighting | Passage[] }

interface Conversation {
  readings: Readings
  calls: Call[]
  /** What the call in flight has changed. */
  changes: FileChange[]
  step: number
}

function textIn(event: RunEvent | undefined): string {
  if (event?.type === 'run.started') return event.system
  if (event?.type === 'loop.started') return event.opening
  return event && 'text' in event ? withoutOwnMarks(event.text) : ''
}

export class SourceTracer {
  readonly #archive: Archive
  /** What every conversation of the run is told. */
  readonly #told = new Readings()
  /** The days on which the run has worked. */
  readonly #dates = new Readings()
  #hasItems = false
  readonly #conversations = new Map<string, Conversation>()
  readonly #acrossFiles = new RunningNumber()
  #traits: Record<string, ToolTraits> = {}
  #traced: { step: number; call: number; values: Traced[] } | undefined

  constructor(archive: Archive) {
    this.#archive = archive
  }

  follow(event: RunEvent): void {
    const { seq } = event
    const name = ('loop' in event && event.loop) || MAIN_LOOP
    const hear = (readings: Readings | undefined, label: string): void =>
      readings?.add({ seq, label }, sourcesIn(textIn(event)))
    if (event.type === 'loop.started')
      this.#conversations.set(name, { readings: new Readings(), calls: [], changes: [], step: 0 })
    const conversation = this.#conversations.get(name)

    if (event.type === 'run.started') this.#hearInstructions(event)
    else if (event.type === 'note.added') hear(this.#told, "The operator's note")
    else if (event.type === 'loop.started') hear(conversation?.readings, 'The task')
    else if (event.type === 'nudge.added') {
      if (event.topic?.startsWith(DATE_TOPIC)) hear(this.#dates, 'The date')
      else if (!event.topic || event.topic === BASELINE_TOPIC) hear(conversation?.readings, 'A check')
    } else if (event.type === 'loop.ended') this.#conversations.delete(name)
    else if (event.type === 'files.changed') this.#noteChanges(event)
    else if (!conversation) return
    else if (event.type === 'reply.received')
      Object.assign(conversation, { calls: callsIn(this.#traits, event.content), step: event.step })
    else if (event.type === 'call.started') conversation.changes = []
    else if (event.type === 'call.finished') this.#finishCall(conversation, event)
  }

  #hearInstructions({ seq, system, traits, items }: EventOf<'run.started'>): void {
    this.#traits = traits
    this.#hasItems = items !== undefined
    const [situation = '', dateLine = ''] = SITUATION.exec(system) ?? []
    const index = system.indexOf(situation)
    const found = sourcesIn(system)
    const within = (length: number) => (value: Found) => value.at >= index && value.at < index + length
    this.#dates.add({ seq, label: 'The date' }, found.filter(within(dateLine.length)))
    this.#told.add(
      { seq, label: 'The instructions' },
      found.filter((value) => !within(situation.length)(value)),
    )
  }

  #noteChanges({ inStep, changes }: EventOf<'files.changed'>): void {
    for (const conversation of this.#conversations.values())
      if (conversation.step === inStep) conversation.changes = [...conversation.changes, ...changes]
  }

  #finishCall(conversation: Conversation, event: EventOf<'call.finished'>): void {
    const { seq, step, call, outcome, pictures } = event
    this.trace(event.loop, call)
    conversation.changes = []
    const use = conversation.calls[call]
    // A write that dropped unread lines quotes them, so that they can be put back.
    if (!use || (use.traits.gives === 'echo' && !event.overwrote)) return
    const path = outcome === 'ok' ? fileShownBy(use) : undefined
    // `echo 43.8`, or an error that quotes the call, must not turn a guess into something that was read.
    const isFromDisk = outcome === 'ok' && use.traits.gives !== undefined && !event.overwrote
    const typed = isFromDisk ? undefined : typedIn(use)
    const text = use.traits.typed === 'cells' ? withoutAddresses(textIn(event)) : textIn(event)
    const found = sourcesIn(text, isCsv(path ?? '')).filter((value) => !typed?.(value))
    const label = clip(describeCall(use, 'done'), 160)
    conversation.readings.add({ seq, step, label, path, pictures }, found)
  }

  /** The values written by a call whose changes have been followed, and whose result has not. */
  trace(loop: string | undefined, call: number): Traced[] {
    const conversation = this.#conversations.get(loop ?? MAIN_LOOP)
    const use = conversation?.calls[call]
    if (!use || !conversation?.changes.length) return []
    const { step, changes, readings } = conversation
    if (this.#traced?.step === step && this.#traced.call === call) return this.#traced.values
    // What a program worked out or fetched is not the model's invention: only what it typed can be.
    const wasTyped = use.traits.gives === 'echo' || use.traits.typed ? () => true : typedIn(use)
    const writings = writingsOf(use, changes, (hash) => this.#archive.textOfFile(hash))
    const values = writings.flatMap((writing) =>
      this.#traceWriting(readings, writing, wasTyped).map((value) => ({ ...value, call })),
    )
    this.#traced = { step, call, values }
    return values
  }

  #traceWriting(
    readings: Readings,
    writing: Writing,
    wasTyped: (value: Found) => boolean,
  ): Omit<Traced, 'call'>[] {
    const { path, inName, subject } = writing
    const isCells = !inName && isCsv(path)
    const values = inName ? valuesInName(writing.text) : valuesIn(writing.text, isCells)
    if (values.length === 0) return []
    const own = readings
      .about(subject)
      .map((passage) => readingsOf(passage, textIn(this.#archive.eventAt(passage.seq))))
    const find = ({ keys }: Found): Sighting | undefined => {
      // Today's date in an item's name is what a model writes when it cannot read the item's own.
      const places = [...own, readings, this.#told, ...(inName && this.#hasItems ? [] : [this.#dates])]
      const firstIn = (wanted: string[]) => places.map((place) => place.find(wanted)).find(Boolean)
      // "6 March" is a source for that day in a year that was read elsewhere.
      const yearless = keys
        .filter((key) => /^\d+-/.test(key) && firstIn([key.slice(0, 4)]))
        .map((key) => key.slice(4))
      return (
        firstIn(keys) ?? firstIn([...yearless, ...keys.filter((key) => key.startsWith('-')).map(inAnyYear)])
      )
    }
    let former: Set<string> | undefined
    const wasThere = ({ keys }: Found): boolean => {
      former ??= new Set(sourcesIn(writing.former(), isCells).flatMap((found) => found.keys))
      return keys.some((key) => former?.has(key))
    }

    const traced = new Map<string, Omit<Traced, 'call'>>()
    const withinFile = new RunningNumber()
    const pictures = readings.picturesBehind(subject)
    for (const value of values.flatMap((whole) =>
      whole.parts.length === 0 || find(whole) ? [whole] : partsOf(whole),
    )) {
      const { text } = value
      const isCounting = [withinFile.takes(value), this.#acrossFiles.takes(value)].includes(true)
      if (traced.has(text) || !wasTyped(value)) continue
      const sighting = find(value)
      if (!sighting && (isCounting || wasThere(value))) continue
      traced.set(text, { path, inName, text, from: sighting ?? (pictures.length > 0 ? pictures : undefined) })
    }
    return [...traced.values()]
  }

  sourceOf({ from }: Traced): Source | null {
    if (!from) return null
    if (Array.isArray(from))
      return {
        kind: 'pictures',
        readings: from.map(({ step, label, pictures = [] }) => ({ step, label, pictures })),
      }
    const { passage, at, length } = from
    const text = textIn(this.#archive.eventAt(passage.seq))
    return {
      kind: 'text',
      step: passage.step,
      label: passage.label,
      before: text.slice(Math.max(0, at - EXCERPT_LENGTH), at),
      match: text.slice(at, at + length),
      after: text.slice(at + length, at + length + EXCERPT_LENGTH),
    }
  }
}

const partsOf = ({ parts, hasUnit }: Value): Value[] =>
  parts.map((part, index) => ({ ...part, parts: [], hasUnit: hasUnit && index === parts.length - 1 }))

/** Tells whether a value stands in the call's input, in any spelling. */
function typedIn({ input }: ToolCall): (value: Found) => boolean {
  const text = JSON.stringify(input ?? '').replace(/\\[nrt]|["\\]/g, ' ')
  // A command may hold the cells of a table.
  const values = [...valuesIn(text), ...valuesIn(text, true)].flatMap((value) => [value, ...value.parts])
  const typed = new Set(values.flatMap(({ keys }) => keys))
  return ({ keys: [key = ''] }) => typed.has(key)
}
