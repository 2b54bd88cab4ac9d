// The folder as a log tells it: what each path holds, and which files are items.
import type { EventOf } from '../../shared/log/events.ts'
import type { Entry } from '../../shared/log/files.ts'
import { type Item, type Ledger, type Written, followItems, openLedger } from '../../shared/log/ledger.ts'
import { nameOf, stemOf } from '../../shared/task/checks.ts'

export type FirstTree = () => ReadonlyMap<string, { entry: Entry }>

/** A name may have commas or spaces in it, so a line is cut in several ways. */
const CUTS = [/["'\t\n]/, /["'\t\n,;|]/, /["'\s,;|:=()[\]<>*`]/]

const hashOf = (entry?: Entry | null): string | undefined => (entry?.kind === 'file' ? entry.hash : undefined)

export class Folder {
  readonly ledger: Ledger | undefined
  readonly #firstTree: FirstTree
  #first: ReturnType<FirstTree> | undefined
  readonly #changed = new Map<string, string | undefined>()
  readonly #written: Written = new Map()
  /** Of the items that a person has changed. */
  readonly #contents = new Map<string, string | undefined>()
  /** By their content. Null if several have it. */
  #byContent: Map<string | undefined, Item | null> | undefined
  /** Every name that an item has had. Null if several have had it. */
  readonly #names = new Map<string, Item | null>()

  constructor({ task, items = [] }: EventOf<'run.started'>, firstTree: FirstTree) {
    this.#firstTree = firstTree
    this.ledger = task.items && openLedger({ ...task.items, renamed_to: undefined }, items)
    for (const item of this.ledger?.items ?? []) this.#name(item, item.name)
  }

  follow({ by, changes, inStep = 0 }: EventOf<'files.changed'>): void {
    for (const { path, after } of changes) {
      this.#changed.set(path, hashOf(after))
      if (after && by === 'run') this.#written.set(path, hashOf(after) ?? null)
      else this.#written.delete(path)
    }
    if (!this.ledger) return
    const records = changes.map((change) => ({ ...change, by, step: inStep }))
    followItems(this.ledger, records, this.#written, inStep)
    for (const { path, before, after } of changes) {
      const item = this.itemAt(path)
      if (item) this.#name(item, path)
      if (item && before && by === 'person') this.#contents.set(item.name, hashOf(after))
    }
  }

  #name(item: Item, path: string): void {
    const stem = stemOf(path)
    // "7" and "a" are far more often a cell than a name.
    const names = [path, nameOf(path), ...(stem.length > 2 && /\p{L}/u.test(stem) ? [stem] : [])]
    for (const name of names.map((spelling) => spelling.normalize()))
      this.#names.set(name, !this.#names.has(name) || this.#names.get(name) === item ? item : null)
  }

  #firstHashAt(path: string): string | undefined {
    return hashOf((this.#first ??= this.#firstTree()).get(path)?.entry)
  }

  hashAt(path: string): string | undefined {
    return this.#changed.has(path) ? this.#changed.get(path) : this.#firstHashAt(path)
  }

  /** As the run was given it: what the run itself writes into an item is no source. */
  contentOf({ name }: Item): string | undefined {
    return this.#contents.has(name) ? this.#contents.get(name) : this.#firstHashAt(name)
  }

  itemAt(path: string): Item | undefined {
    return this.ledger?.byPath.get(path)
  }

  /** The item that is at a path, or of which that is a copy. */
  itemIn(path: string): Item | undefined {
    const [item, hash] = [this.itemAt(path), this.hashAt(path)]
    if (item || !hash) return item
    this.#byContent ??= new Map(
      [...Map.groupBy(this.ledger?.items ?? [], (one) => this.contentOf(one))].map(([content, twins]) => [
        content,
        twins.length === 1 ? (twins[0] ?? null) : null,
      ]),
    )
    return this.#byContent.get(hash) ?? undefined
  }

  wasWritten(path: string): boolean {
    return this.#written.has(path)
  }

  /** The items that a row or a command names, and the text without those names. */
  namedIn(text: string): { items: Item[]; rest: string } {
    const items = new Set<Item>()
    let rest = text.normalize()
    for (const cut of CUTS)
      for (const word of rest.split(cut).map((piece) => piece.trim())) {
        const item = this.#names.get(word) ?? this.#names.get(nameOf(word))
        if (item) items.add(item)
        if (item !== undefined) rest = rest.replace(this.#names.has(word) ? word : nameOf(word), ' ')
      }
    return { items: [...items], rest }
  }
}

export const wordsIn = (text: string): string[] => CUTS.flatMap((cut) => text.split(cut))
