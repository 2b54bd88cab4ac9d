// A fresh loop for each item, several at once, on the run's one budget, ledger and undo.
import pLimit from 'p-limit'
import { someOf } from '../../shared/views/account.ts'
import type { Ending } from '../../shared/log/endings.ts'
import { messageOf } from '../../shared/text/errors.ts'
import { describeForecast, forecastOf } from '../../shared/views/forecast.ts'
import { plural } from '../../shared/text/format.ts'
import type { Item, Ledger } from '../../shared/log/ledger.ts'
import type { RunState } from '../../shared/log/state.ts'
import { failingItems } from '../guards/stop-rules.ts'
import { failedIn, runChecks } from './check-round.ts'
import { verified } from './finish.ts'
import { workOnItem } from './item-loop.ts'
import { runConversation } from './loop.ts'
import { Outage } from './outage.ts'
import type { Ports } from './ports.ts'
import { openingForItem } from './prompt.ts'

/** Items that wait for a person hold no slot, so this bounds how many questions can pile up. */
const MAX_OPEN_LOOPS = 200

/** Lets only so many items work at once. Unlike in a queue, one can give up its place while it waits for a person. */
class Slots {
  readonly #size: number
  readonly #queues: Record<'answered' | 'new', (() => void)[]> = { answered: [], new: [] }
  #taken = 0

  constructor(size: number) {
    this.#size = size
  }

  get isIdle(): boolean {
    return this.#taken === 0
  }

  /** An item that has had its answer goes ahead of those not yet begun. */
  async take(item: 'answered' | 'new'): Promise<void> {
    if (this.#taken < this.#size) this.#taken += 1
    else await new Promise<void>((resolve) => this.#queues[item].push(resolve))
  }

  give(): void {
    const next = this.#queues.answered.shift() ?? this.#queues.new.shift()
    if (next) next()
    else this.#taken -= 1
  }
}

export async function runItems(ports: Ports, ledger: Ledger): Promise<Ending> {
  const { state } = ports.journal
  const isToDo = (item: Item): boolean =>
    state.loops.has(item.name) ||
    (item.path !== null && (item.status === 'left' || item.setAside !== undefined))
  // Those that failed before go last. Together at the front, they would halt every resume.
  const pending = ledger.items
    .filter(isToDo)
    .toSorted((a, b) => Number(Boolean(a.setAside)) - Number(Boolean(b.setAside)))
  const batch = pending.slice(0, state.tryFirst ? state.tryFirst - ledger.loops.ended : undefined)
  const ending = await ports.timer.whileWaiting(() => workThrough(ports, ledger, batch, isToDo))
  if (ending) return ending
  if (batch.length < pending.length) return afterFirstItems(state, batch)
  // The items' own conversations are over, so a follow-up gets one about the whole job.
  return state.isFollowingUp ? runConversation(ports) : judge(ports, ledger)
}

async function workThrough(ports: Ports, ledger: Ledger, items: Item[], isToDo: (item: Item) => boolean) {
  const { journal, halter, timer } = ports
  const slots = new Slots(ledger.rules.parallel)
  const folderTurn = pLimit(1)
  const outage = new Outage(ports)
  const open = new Set<Promise<void>>()
  const errors: unknown[] = []
  let closing: Ending | undefined

  // At a limit, replies in flight are paid for either way, so they finish. Then those that wait are let go.
  function giveSlot(): void {
    slots.give()
    if (closing && slots.isIdle) halter.halt(closing)
  }

  async function whileWaiting<Value>(wait: () => Promise<Value>): Promise<Value> {
    giveSlot()
    return timer.whileWaiting(wait).finally(() => slots.take('answered'))
  }

  async function work(item: Item): Promise<void> {
    const { name } = item
    if (!journal.state.loops.has(name))
      journal.record({
        type: 'loop.started',
        loop: name,
        opening: openingForItem(journal.state, ledger, item),
      })
    const loop = { ...ports, name, whileWaiting, folderTurn, outage }
    const { ended, runEnding } = await workOnItem(loop, item, () => closing)
    closing ??= runEnding
    if (ended) journal.record({ type: 'loop.ended', loop: name, ...ended })
  }

  for (const item of items) {
    while (open.size >= MAX_OPEN_LOOPS) await Promise.race(open)
    if (!isToDo(item)) continue
    await slots.take('new')
    closing ??= halter.ending ?? failingItems(ledger)
    if (closing) {
      giveSlot()
      break
    }
    const working = timer
      .whileWorking(() => work(item))
      .catch((error: unknown) => {
        errors.push(error)
        halter.halt({ reason: 'error', detail: messageOf(error) })
      })
      .finally(() => {
        open.delete(working)
        giveSlot()
      })
    open.add(working)
  }
  await Promise.all(open)
  if (errors.length > 0) throw errors[0]
  return halter.ending
}

function afterFirstItems(state: RunState, tried: Item[]): Ending {
  const done = tried.filter(({ status }) => status === 'done').length
  const forecast = forecastOf(state)
  const rest = forecast ? `; ${describeForecast(forecast)}` : ''
  return {
    reason: 'stopped',
    detail: `It tried the first ${plural(tried.length, 'item')} and finished ${done}${rest}.`,
  }
}

async function judge(ports: Ports, { items }: Ledger): Promise<Ending> {
  const results = await runChecks(ports)
  if (!results && ports.halter.ending) return ports.halter.ending
  const failed = failedIn(results)
  if (failed.length === 0) return verified(ports.journal.state)
  const setAside = items.filter((item) => item.setAside)
  const aside = setAside.length > 0 ? ` with ${plural(setAside.length, 'item')} set aside` : ''
  return {
    reason: 'check_failed',
    detail: `The items ran out${aside}, and this does not hold: ${someOf(failed.map(({ title }) => title))}.`,
    steps: setAside.slice(0, 10).flatMap(({ step }) => step ?? []),
  }
}
