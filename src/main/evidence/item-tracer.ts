// The part of tracing that is about items: whose each written value is, and what has been read of whom.
import type { EventOf } from '../../shared/log/events.ts'
import type { Item, Ledger } from '../../shared/log/ledger.ts'
import type { Values } from '../../shared/task/fields.ts'
import { type Call, fieldOf } from '../../shared/log/tool-traits.ts'
import { type Claim, type Claimed, Claims, type WritingCall } from './claims.ts'
import type { Folder } from './folder.ts'
import { type Heard, ItemSources } from './item-sources.ts'
import type { Passage, Readings } from './readings.ts'
import type { Writing } from './writings.ts'

/** One value of an item, with the model's latest reading of that item. */
export interface ItemValue {
  path: string
  inName: boolean
  text: string
  claim: Claim
  from: Passage[]
}

export class ItemTracer {
  readonly sources: ItemSources
  readonly claims: Claims
  readonly #folder: Folder
  readonly #ledger: Ledger
  readonly #lastReading = new Map<Item, Passage>()
  /** In a run's only loop, the items that were read since one was last worked on. */
  #open = new Set<Item>()
  #isWorkedOn = false

  constructor(folder: Folder, ledger: Ledger, dates: Readings) {
    this.#folder = folder
    this.#ledger = ledger
    this.sources = new ItemSources(folder)
    this.claims = new Claims(folder, this.sources, dates)
  }

  #ownOf(loop: string | undefined): Item | undefined {
    return loop === undefined ? undefined : this.#ledger.byName.get(loop)
  }

  get #inHand(): Item | undefined {
    return this.#open.size === 1 ? [...this.#open][0] : undefined
  }

  hear(use: Call, event: EventOf<'call.finished'>, heard: Heard): void {
    const inHand = this.#ownOf(event.loop) ?? this.#inHand
    if (use.traits.gives === 'answer' && event.outcome === 'ok')
      return this.sources.hearAnswer(fieldOf(use.input, 'question'), heard.passage, event.text, inHand)
    const read = this.sources.hear(use, event, heard, inHand)
    if (read.length === 0 || (heard.changed.length > 0 && this.#isWorkedOn)) return
    if (this.#isWorkedOn) this.#open = new Set()
    this.#isWorkedOn = false
    for (const item of read) this.#open.add(item)
    const item = this.#folder.itemAt(heard.passage.path ?? '')
    if (item) this.#lastReading.set(item, heard.passage)
  }

  /** `rest` is the text that belongs to no item. */
  write(
    writing: Writing,
    loop: string | undefined,
    call: Pick<WritingCall, 'step' | 'excuser'>,
  ): { values: ItemValue[]; rest: string } {
    const { taken, rest } = this.claims.write(writing, {
      ...call,
      own: this.#ownOf(loop),
      inHand: this.#inHand,
    })
    if (taken.length > 0) this.#isWorkedOn = true
    return { rest, values: taken.flatMap(({ item, values }) => this.#valuesOf(item, values, writing)) }
  }

  record(name: string, values: Values, step: number): ItemValue[] {
    const item = this.#ledger.byName.get(name)
    if (!item) return []
    this.#isWorkedOn = true
    const place = { path: item.path ?? name, inName: this.#ledger.rules.rename !== undefined }
    return this.#valuesOf(item, this.claims.record(item, values, step), place)
  }

  #valuesOf(item: Item, values: Claimed[], { path, inName }: Pick<Writing, 'path' | 'inName'>): ItemValue[] {
    const reading = this.#lastReading.get(item)
    return values.map((value) => ({
      path,
      inName,
      text: value.text,
      claim: this.claims.claimOf(item, value.step, [value]),
      from: reading ? [reading] : [],
    }))
  }
}
