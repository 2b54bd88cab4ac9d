// What, besides an item itself, its values may come from: a file that is no item, or a program's output for that item.
import type { EventOf } from '../../shared/log/events.ts'
import type { Item } from '../../shared/log/ledger.ts'
import { outputId } from '../../shared/log/selectors.ts'
import { type Call, fieldOf } from '../../shared/log/tool-traits.ts'
import { isTableOf } from '../../shared/task/checks.ts'
import { type Folder, wordsIn } from './folder.ts'
import type { Wanted } from './finding.ts'
import { placeOfWords } from './slips.ts'
import { type Passage, Readings, type Sighting, findIn, readingsOf } from './readings.ts'
import type { Found } from './values.ts'

/** A call's result, its values, and the paths that the call changed. */
export interface Heard {
  passage: Passage
  found: Found[]
  changed: string[]
}

interface Subject {
  /** The one item that a result is a source for; null if it is one for none, and undefined if for all. */
  about: Item | null | undefined
  files: string[]
  read: Item[]
}

export class ItemSources {
  /** The task, and what has been read that is about no item. */
  readonly shared = new Readings()
  readonly #folder: Folder
  readonly #derived = new Map<Item, Readings>()
  /** Files that were made from items, such as their text or their pages. Null if from several. */
  readonly #madeFrom = new Map<string, Item | null>()
  /** By `outputId`, of the results whose rest may be read later. */
  readonly #trimmed = new Map<string, Subject>()
  /** What the operator has answered about each item, or about none. */
  readonly #answers = new Map<Item | undefined, { passage: Passage; text: string }[]>()
  /** Read back, these prove nothing. */
  readonly #written = new Set<string>()

  constructor(folder: Folder) {
    this.#folder = folder
  }

  derivedFrom(item: Item): Readings | undefined {
    return this.#derived.get(item)
  }

  /** Where the operator gave this value, in an answer that was not about another item. */
  inAnswers(item: Item, { text: wanted, keys, kind }: Wanted): Sighting | undefined {
    for (const { passage, text } of [item, undefined].flatMap((about) => this.#answers.get(about) ?? [])) {
      const place = kind === 'text' && placeOfWords(text, wanted)
      const sighting = place ? { passage, ...place } : findIn([readingsOf(passage, text)], keys)
      if (sighting) return sighting
    }
    return undefined
  }

  /** An answer is about the items that its question names, or else the one in hand. */
  hearAnswer(question: string, passage: Passage, text: string, inHand: Item | undefined): void {
    const { items } = this.#folder.namedIn(question.replace(/[.?!]+(?=\s|$)/g, ''))
    for (const about of items.length > 0 ? items : [inHand])
      this.#answers.set(about, [...(this.#answers.get(about) ?? []), { passage, text }])
  }

  noteMade(path: string, item: Item): void {
    this.#madeFrom.set(path, item)
  }

  noteWritten(values: readonly Pick<Found, 'keys'>[]): void {
    for (const { keys } of values) for (const key of keys) this.#written.add(key)
  }

  /** Returns the items that the call has read. `inHand` is the item that its conversation is at, if that is clear. */
  hear(use: Call, event: EventOf<'call.finished'>, heard: Heard, inHand: Item | undefined): Item[] {
    const { passage, found, changed } = heard
    const subject = this.#subjectOf(use, event, passage.path, inHand)
    if (event.whole !== undefined) this.#trimmed.set(outputId(event.step, event.call), subject)
    const { about, files, read } = subject
    if (about !== undefined && (about || event.mayHaveRead?.length))
      for (const path of changed) if (!this.#folder.itemAt(path)) this.#madeFrom.set(path, about)
    // An item's own content is looked at whole, and more strictly.
    if (about === null || (about && passage.path && this.#folder.itemIn(passage.path))) return read
    const mayEcho = about !== undefined || files.some((path) => this.#folder.wasWritten(path))
    const news = mayEcho ? found.filter(({ keys: [key = ''] }) => !this.#written.has(key)) : found
    if (about && !this.#derived.has(about)) this.#derived.set(about, new Readings())
    const readings = about ? this.#derived.get(about) : this.shared
    readings?.add({ ...passage, path: undefined }, news)
    return read
  }

  #subjectOf(
    use: Call,
    { mayHaveRead, outcome, shown = [] }: EventOf<'call.finished'>,
    path: string | undefined,
    inHand: Item | undefined,
  ): Subject {
    const continued =
      use.traits.gives === 'reading' && this.#trimmed.get(fieldOf(use.input, 'id').replace('output:', ''))
    if (continued) return continued
    const folder = this.#folder
    const command = fieldOf(use.input, 'command')
    const named = path === undefined ? wordsIn(command || fieldOf(use.input, 'path')) : [path]
    const files = [...named, ...shown.map((file) => file.path)].filter((word) => folder.hashAt(word))
    const owners = new Set([
      ...files.map((file) => folder.itemIn(file) ?? this.#madeFrom.get(file)),
      ...(Array.isArray(mayHaveRead) ? mayHaveRead.map((name) => folder.ledger?.byName.get(name)) : []),
    ])
    owners.delete(undefined)
    const read = [...owners].flatMap((item) => item ?? [])
    const only = owners.size === 1 ? (read[0] ?? null) : null
    if (owners.size > 0) return { about: only, files, read }
    if (outcome !== 'ok' || files.some((file) => folder.ledger && isTableOf(folder.ledger.rules, file)))
      return { about: null, files, read }
    // A program may have worked something out for the item in hand, unless it went over many files.
    if (command && mayHaveRead === 'any')
      return { about: /\*\.|\/\*|\s\*$|\s-[rR]/.test(command) ? null : (inHand ?? null), files, read }
    // Listings and searches show the other items.
    const isOfFolder = command !== '' || use.traits.gives !== undefined
    return { about: isOfFolder && files.length === 0 ? null : undefined, files, read }
  }
}
