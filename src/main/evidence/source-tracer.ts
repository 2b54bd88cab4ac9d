// Follows a run's log, and can say of each value that a call writes where the model had read it.
import {
  describeCall,
  type ToolTraits,
  callsIn,
  fileShownBy,
  type Call,
} from '../../shared/log/tool-traits.ts'
import type { EventOf, Report, RunEvent } from '../../shared/log/events.ts'
import type { Source } from '../../shared/views/evidence.ts'
import type { FileChange } from '../../shared/log/files.ts'
import { clip } from '../../shared/text/format.ts'
import type { ToolCall } from '../../shared/log/messages.ts'
import { BASELINE_TOPIC, DATE_LEAD, DATE_TOPIC, SITUATION_TAG } from '../../shared/log/situation.ts'
import { MAIN_LOOP } from '../../shared/log/loop-state.ts'
import { withoutOwnMarks } from './own-marks.ts'
import { withoutAddresses } from './sheet-labels.ts'
import type { Claim } from './claims.ts'
import { isCode, isCsv } from './data-files.ts'
import { type FirstTree, Folder } from './folder.ts'
import { ItemTracer } from './item-tracer.ts'
import { Readings, sourceAt } from './readings.ts'
import { type Found, RunningNumber, type Value, sourcesIn, valuesIn, valuesInName } from './values.ts'
import { type Traced, traceWriting } from './trace-writing.ts'
import { writingsOf } from './writings.ts'

const SITUATION = new RegExp(`(<${SITUATION_TAG}>\\n${DATE_LEAD}.*)[^]*?</${SITUATION_TAG}>`)

export interface Archive {
  eventAt(seq: number): RunEvent | undefined
  textOfFile(hash: string): string
  firstTree(start: EventOf<'run.started'>): ReturnType<FirstTree>
}

interface Conversation {
  readings: Readings
  calls: Call[]
  /** What the call in flight has changed. */
  changes: FileChange[]
  step: number
  /** The latest call that was traced. */
  traced?: { step: number; call: number; values: Traced[] }
}

function textIn(event: RunEvent | undefined): string {
  if (event?.type === 'run.started') return event.system
  if (event?.type === 'task.reloaded') return `${event.system}\n\n${event.task.prompt}`
  if (event?.type === 'loop.started') return event.opening
  return event && 'text' in event ? withoutOwnMarks(event.text) : ''
}

export class SourceTracer {
  readonly #archive: Archive
  /** What every conversation of the run is told. */
  readonly #told = new Readings()
  /** The days on which the run has worked. */
  readonly #dates = new Readings()
  #folder: Folder | undefined
  #items: ItemTracer | undefined
  #prompt = ''
  /** The values in the scripts that the model has written. */
  readonly #scripted = new Set<string>()
  /** By step and call, the values that only a picture can be the source of. */
  readonly #pictured = new Map<string, Claim>()
  readonly #conversations = new Map<string, Conversation>()
  readonly #acrossFiles = new RunningNumber()
  #traits: Record<string, ToolTraits> = {}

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

    if (event.type === 'run.started') this.#begin(event)
    else if (event.type === 'task.reloaded') this.#hearInstructions(event)
    else if (event.type === 'note.added')
      for (const readings of [this.#told, this.#items?.sources.shared]) hear(readings, "The operator's note")
    else if (event.type === 'loop.started') this.#hearTask(event, conversation)
    else if (event.type === 'values.checked') {
      if (event.values.every(({ state }) => state !== 'not_checked'))
        this.#pictured.delete(`${event.ofStep} ${event.ofCall}`)
    } else if (event.type === 'nudge.added') {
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

  get hasClaims(): boolean {
    return this.#pictured.size > 0
  }

  /** What has been written since the last time, and is yet to be looked for in its item or picture. */
  takeClaims(): Claim[] {
    const claims = [...(this.#items?.claims.take() ?? []), ...this.#pictured.values()]
    this.#pictured.clear()
    return claims
  }

  contentOfItemAt(path: string): string | undefined {
    const item = this.#folder?.itemAt(path)
    return item && this.#folder?.contentOf(item)
  }

  #begin(start: EventOf<'run.started'>): void {
    const folder = (this.#folder = new Folder(start, () => this.#archive.firstTree(start)))
    this.#items = folder.ledger && new ItemTracer(folder, folder.ledger, this.#dates)
    this.#hearInstructions(start)
  }

  #hearInstructions(event: EventOf<'run.started' | 'task.reloaded'>): void {
    const { seq, traits, task } = event
    const system = textIn(event)
    this.#traits = { ...this.#traits, ...traits }
    this.#prompt = task.prompt
    const [situation = '', dateLine = ''] = SITUATION.exec(system) ?? []
    const index = system.indexOf(situation)
    const found = sourcesIn(system)
    const within = (length: number) => (value: Found) => value.at >= index && value.at < index + length
    this.#dates.add({ seq, label: 'The date' }, found.filter(within(dateLine.length)))
    const told = found.filter((value) => !within(situation.length)(value))
    for (const readings of [this.#told, this.#items?.sources.shared])
      readings?.add({ seq, label: 'The instructions' }, told)
  }

  #hearTask({ seq, opening }: EventOf<'loop.started'>, conversation?: Conversation): void {
    const [passage, found] = [{ seq, label: 'The task' }, sourcesIn(opening)]
    conversation?.readings.add(passage, found)
    if (!this.#items) return
    // The opening also names the item, and counts them all.
    const prompted = new Set(sourcesIn(this.#prompt).map(({ text }) => text))
    this.#items.sources.shared.add(
      passage,
      found.filter(({ text }) => prompted.has(text)),
    )
  }

  #noteChanges(event: EventOf<'files.changed'>): void {
    const { inStep, changes } = event
    this.#folder?.follow(event)
    this.#items?.claims.follow(event, (hash) => this.#archive.textOfFile(hash))
    for (const conversation of this.#conversations.values())
      if (conversation.step === inStep) conversation.changes = [...conversation.changes, ...changes]
  }

  #finishCall(conversation: Conversation, event: EventOf<'call.finished'>): void {
    const { seq, step, call, outcome, pictures } = event
    this.trace(event.loop, call, event.report)
    const changed = conversation.changes.map(({ path }) => path)
    conversation.changes = []
    const use = conversation.calls[call]
    if (this.#items && use?.traits.typed && changed.some(isCode))
      for (const key of keysIn(use)) this.#scripted.add(key)
    // A write that dropped unread lines quotes them, so that they can be put back.
    if (!use || (use.traits.gives === 'echo' && !event.overwrote)) return
    const path =
      outcome === 'ok' ? fileShownBy(use) && (event.shown?.[0]?.path ?? fileShownBy(use)) : undefined
    // `echo 43.8`, or an error that quotes the call, must not turn a guess into something that was read.
    const isFromDisk = outcome === 'ok' && use.traits.gives !== undefined && !event.overwrote
    const typed = isFromDisk ? undefined : typedIn(use)
    const text = use.traits.typed === 'cells' ? withoutAddresses(textIn(event)) : textIn(event)
    const found = sourcesIn(text, isCsv(path ?? '')).filter((value) => !typed?.(value))
    const label = clip(describeCall(use, 'done'), 160)
    const original = path && pictures?.length ? this.#folder?.hashAt(path) : undefined
    const contents = original ? [original] : pictures?.map(({ hash }) => hash)
    const passage = { seq, step, label, path, pictures, contents }
    conversation.readings.add(passage, found)
    this.#items?.hear(use, event, { passage, found, changed })
  }

  /** The values written by a call whose changes have been followed, and whose result has not. */
  trace(loop: string | undefined, call: number, report?: Report): Traced[] {
    const conversation = this.#conversations.get(loop ?? MAIN_LOOP)
    const use = conversation?.calls[call]
    if (!use || !conversation) return []
    const { step, changes, traced } = conversation
    if (traced?.step === step && traced.call === call) return traced.values
    const { gives, changes: how } = use.traits
    // The name and the row that the harness makes of a record hold nothing but its values.
    if (report?.kind !== 'recorded' && (changes.length === 0 || (gives === 'echo' && !how))) return []
    const written =
      report?.kind === 'recorded'
        ? (this.#items?.record(report.item, report.values, step) ?? [])
        : this.#traceChanges(conversation, loop, use)
    const values: Traced[] = written.map((value) => ({ ...value, call }))
    const pictured = values.flatMap(({ claim }) => (claim && !claim.item ? [claim] : []))
    if (pictured[0])
      this.#pictured.set(`${step} ${call}`, {
        ...pictured[0],
        call,
        values: pictured.flatMap((claim) => claim.values),
        contents: [...new Set(pictured.flatMap((claim) => claim.contents))],
      })
    conversation.traced = { step, call, values }
    return values
  }

  #traceChanges(conversation: Conversation, loop: string | undefined, use: Call): Omit<Traced, 'call'>[] {
    // What a program worked out or fetched is not the model's invention: only what it typed can be.
    const wasTyped = use.traits.gives === 'echo' || use.traits.typed ? () => true : typedIn(use)
    const excuser = () => {
      const isCounting = this.#counter()
      return (value: Value) =>
        isCounting(value) || !(wasTyped(value) || this.#scripted.has(value.keys[0] ?? ''))
    }
    const { step, changes, readings } = conversation
    return writingsOf(use, changes, (hash) => this.#archive.textOfFile(hash)).flatMap((writing) => {
      const { values = [], rest = writing.text } = this.#items?.write(writing, loop, { step, excuser }) ?? {}
      // Today's date in a name is what a model writes when it cannot read an item's own.
      const told = writing.inName && this.#items ? [this.#told] : [this.#told, this.#dates]
      const known = { readings, told, textAt: (seq: number) => textIn(this.#archive.eventAt(seq)) }
      const rules = { step, wasTyped, isCounting: this.#counter() }
      return [...values, ...traceWriting({ ...writing, text: rest }, known, rules)]
    })
  }

  /** For the values of one file, in order. */
  #counter(): (value: Value) => boolean {
    const withinFile = new RunningNumber()
    return (value) => [withinFile.takes(value), this.#acrossFiles.takes(value)].includes(true)
  }

  sourceOf(from: Traced['from']): Source | null {
    if (!from) return null
    if (Array.isArray(from))
      return {
        kind: 'pictures',
        readings: from.map(({ step, label, pictures = [] }) => ({ step, label, pictures })),
      }
    return sourceAt(from.passage, textIn(this.#archive.eventAt(from.passage.seq)), from)
  }
}

function keysIn({ input }: ToolCall): Set<string> {
  const text = JSON.stringify(input ?? '').replace(/\\[nrt]|["\\]/g, ' ')
  // A command may hold the cells of a table, or a file's name.
  const values = [...valuesInName(text), ...valuesIn(text, true)].flatMap((value) => [value, ...value.parts])
  return new Set(values.flatMap(({ keys }) => keys))
}

/** Tells whether a value stands in the call's input, in any spelling. */
function typedIn(call: ToolCall): (value: Found) => boolean {
  const typed = keysIn(call)
  return ({ keys: [key = ''] }) => typed.has(key)
}
