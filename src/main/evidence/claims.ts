// The values that stand in each item's name, rows and outputs, as the run writes and rewrites them.
import type { EventOf } from '../../shared/log/events.ts'
import { withRenames } from '../../shared/log/files.ts'
import type { Item } from '../../shared/log/ledger.ts'
import type { Values } from '../../shared/task/fields.ts'
import { isCsv, isTable } from './data-files.ts'
import { type Wanted, wantedFrom, wantedIn } from './finding.ts'
import type { Folder } from './folder.ts'
import type { ItemSources } from './item-sources.ts'
import { type Readings, type Sighting, findIn, withCents } from './readings.ts'
import { type Value, partsOf, sourcesIn, valuesIn, valuesInName, isDayKey } from './values.ts'
import { type Line, type Writing, linesOf } from './writings.ts'

export interface Claimed extends Wanted {
  /** Where it was written, unless it is a field. */
  path?: string
  step: number
  /** What it is instead, if it is not found whole. */
  parts: Claimed[]
  /** Where else it may have come from. */
  source?: Sighting
  /** It numbers things, was there before or is a program's work, so it needs no source. */
  isExcused?: boolean
  /** It is a date that the item's first name had. */
  isOldDate?: boolean
}

/** Values that are said to come from an item, or from the pictures that a conversation was shown. */
export interface Claim {
  item?: Item
  step: number
  /** With no item. */
  call?: number
  values: Claimed[]
  /** The stored files to look in, the likeliest first. */
  contents: string[]
  /** Other pictures that may be a source, to look at before doubting a value. */
  otherwise?: () => string[]
}

export interface WritingCall {
  step: number
  /** The item whose own loop it is. */
  own: Item | undefined
  /** The one item that has been read since the last row was written. */
  inHand: Item | undefined
  /** Whether a value needs no source. It is asked once about each, in order. */
  excuser: () => (value: Value) => boolean
}

interface Entry {
  item: Item
  values: Claimed[]
}

const NAME = '\0name'

export class Claims {
  readonly #folder: Folder
  readonly #sources: ItemSources
  /** What a row may take a value from, and a name may not. */
  readonly #dates: Readings
  /** By path, and then by line or cell. Two items may have the same row. */
  readonly #entries = new Map<string, Map<string, Entry[]>>()
  readonly #ofItem = new Map<Item, Set<Entry>>()
  readonly #recorded = new Map<Item, Entry>()
  /** The items whose values have changed since `take`, with the step. */
  readonly #changed = new Map<Item, number>()

  constructor(folder: Folder, sources: ItemSources, dates: Readings) {
    this.#folder = folder
    this.#sources = sources
    this.#dates = dates
  }

  take(): Claim[] {
    const claims = [...this.#changed].map(([item, step]) =>
      this.claimOf(
        item,
        step,
        [...(this.#ofItem.get(item) ?? [])].flatMap(({ values }) => values),
      ),
    )
    this.#changed.clear()
    return claims
  }

  claimOf(item: Item, step: number, values: Claimed[]): Claim {
    const content = this.#folder.contentOf(item)
    const otherwise = this.#sources.shared.contentsSoFar(values.length)
    return { item, step, values, contents: content ? [content] : [], otherwise }
  }

  /** Lets go of what no longer stands in the folder. The reducer does the same for an undo. */
  follow({ changes, inStep }: EventOf<'files.changed'>, textOfFile: (hash: string) => string): void {
    for (const { what, path, from = path, after } of withRenames(changes)) {
      const entries = this.#entries.get(from)
      if (!entries) continue
      if (what === 'removed' || what === 'renamed') {
        for (const key of what === 'removed' ? entries.keys() : [NAME]) this.#drop(from, key, inStep)
        this.#entries.delete(from)
        if (entries.size > 0) this.#entries.set(path, entries)
      } else if (!inStep && after?.kind === 'file') {
        const lines = new Set([NAME, ...linesOf(path, textOfFile(after.hash))])
        for (const key of entries.keys()) if (!lines.has(key)) this.#drop(path, key, inStep)
      }
    }
  }

  record(item: Item, values: Values, step: number): Claimed[] {
    const kinds = this.#folder.ledger?.rules.fields ?? {}
    const claimed = Object.entries(values).map(([field, text]) => {
      const wanted = wantedIn(field, kinds[field] ?? 'text', text)
      const keys = wanted.kind === 'money' ? wanted.keys.map(withCents) : wanted.keys
      const source = wanted.kind === 'text' ? undefined : findIn([this.#sources.shared], keys)
      return { ...wanted, step, parts: [], source: this.#sources.inAnswers(item, wanted) ?? source }
    })
    const earlier = this.#recorded.get(item)
    if (earlier) this.#ofItem.get(item)?.delete(earlier)
    this.#recorded.set(item, this.#add({ item, values: claimed }, step))
    return claimed
  }

  /** Returns what it has taken for items, and the text that belongs to none. */
  write(writing: Writing, call: WritingCall): { taken: Entry[]; rest: string } {
    const { path, subject, inName } = writing
    const folder = this.#folder
    const output = folder.ledger?.byOutput.get(path.normalize())
    const owner = output ?? folder.itemIn(path) ?? folder.itemIn(subject) ?? this.#only(path)
    if (inName) {
      const item = owner ?? call.own
      if (!item) return { taken: [], rest: writing.text }
      if (owner && subject !== path) this.#sources.noteMade(path, owner)
      // The task chose an output's name.
      const values = output ? [] : valuesInName(writing.text)
      return { taken: [this.#enter(writing, NAME, item, values, call.step, call.excuser())], rest: '' }
    }

    const { added, removed } = writing.lines()
    const owners = added.map(({ key }) =>
      removed.has(key) ? this.#entries.get(path)?.get(key)?.[0]?.item : undefined,
    )
    const kept = [...removed].filter((line) => !this.#drop(path, line, call.step))
    const wasThere = new Set(
      sourcesIn(writing.isCells ? '' : kept.join('\n'), isCsv(path)).flatMap(({ keys }) => keys),
    )
    const isExcused = call.excuser()
    const rows = new Set(added.filter(({ text }) => /\d/.test(text)).map(({ row }) => row))
    const inHand = rows.size === 1 && (isTable(path) || writing.isAddition) ? call.inHand : undefined
    const rest: Line[] = []
    const taken = added.flatMap((line, index) => {
      const { items } = folder.namedIn(line.row)
      const item = owner ?? (items.length === 1 ? items[0] : (owners[index] ?? call.own ?? inHand))
      if (!item) rest.push(line)
      if (!item) return []
      const values = valuesIn(folder.namedIn(line.text).rest, isCsv(path))
      const excuses = (value: Value) => isExcused(value) || value.keys.some((key) => wasThere.has(key))
      return [this.#enter(writing, line.key, item, values, call.step, excuses)]
    })
    return { taken, rest: rest.map(({ text }) => text).join('\n') }
  }

  /** The item that a file is named after, such as scan-4.jpg for notes/scan-4.txt. */
  #only(path: string): Item | undefined {
    const { items } = this.#folder.namedIn(path.replace(/\.[^./]*$/, ''))
    return items.length === 1 ? items[0] : undefined
  }

  #enter(
    { path, inName }: Writing,
    key: string,
    item: Item,
    values: Value[],
    step: number,
    isExcused: (value: Value) => boolean,
  ): Entry {
    // Today's date in an item's name is what a model writes when it cannot read the item's own.
    const places = [this.#sources.derivedFrom(item), this.#sources.shared, inName ? undefined : this.#dates]
    const claim = (value: Value): Claimed => ({
      ...wantedFrom(value),
      path,
      step,
      parts: partsOf(value).map(claim),
      source: findIn(places, value.keys) ?? this.#sources.inAnswers(item, wantedFrom(value)),
      isExcused: isExcused(value) || isKeptFrom(item.name, value),
      isOldDate: wantedFrom(value).kind === 'date' && isKeptFrom(item.name, value),
    })
    const entry = { item, values: values.map(claim) }
    if (values.length === 0) return entry
    const entries = this.#entries.get(path) ?? new Map<string, Entry[]>()
    this.#entries.set(path, entries.set(key, [...(entries.get(key) ?? []), entry]))
    return this.#add(entry, step)
  }

  #add(entry: Entry, step: number): Entry {
    this.#ofItem.set(entry.item, (this.#ofItem.get(entry.item) ?? new Set<Entry>()).add(entry))
    this.#changed.set(entry.item, step)
    this.#sources.noteWritten(entry.values.flatMap((value) => [value, ...value.parts]))
    return entry
  }

  /** False if the run had written nothing there. */
  #drop(path: string, key: string, step: number | undefined): boolean {
    for (const entry of this.#entries.get(path)?.get(key) ?? []) {
      this.#ofItem.get(entry.item)?.delete(entry)
      if (step) this.#changed.set(entry.item, step)
    }
    return this.#entries.get(path)?.delete(key) ?? false
  }
}

/** The 061 of scan-061 may be kept as it is spelt. An old name is no source for a weight or an amount. */
function isKeptFrom(name: string, value: Value): boolean {
  const { kind, keys } = wantedFrom(value)
  if (kind === 'money' || value.hasUnit) return false
  const olds = valuesInName(name).flatMap((old) => [old, ...partsOf(old)])
  if (olds.some(({ text, hasUnit }) => text === value.text && !hasUnit)) return true
  const dates = sourcesIn(name).filter((old) => old.keys.some(isDayKey) && old.text.length > 6)
  return (kind === 'date' ? olds : dates).some((old) => keys.some((key) => old.keys.includes(key)))
}
