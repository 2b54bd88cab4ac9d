import type { Desk } from '../../shared/api/runs.ts'
import { call, onChange } from './api.ts'
import { createKept } from './kept.ts'

export type DeskRun = Desk['runs'][number]

/** Every live run and each one that has changed comes afresh. The others are kept from earlier answers. */
let known = { since: undefined as number | undefined, cards: new Map<string, DeskRun>() }

async function askForDesk(): Promise<Desk> {
  const { revision, order, runs: fresh, ...desk } = await call('desk', { since: known.since })
  for (const card of fresh) known.cards.set(card.run, card)
  const runs = order.flatMap((run) => known.cards.get(run) ?? [])
  known = { since: revision, cards: new Map(runs.map((card) => [card.run, card])) }
  return { ...desk, runs }
}

export const { refresh: refreshDesk, useValue: useDesk } = createKept(askForDesk)

onChange(refreshDesk)
// The last 24 hours move on without any notice.
addEventListener('focus', refreshDesk)
refreshDesk()
