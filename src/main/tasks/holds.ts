// What a task's last run has left for a person to decide. Its schedule starts nothing meanwhile.
import { type RunCard, cardOf } from '../../shared/views/summary.ts'
import type { Records } from '../store/reader.ts'
import type { Hold } from '../store/saved-tasks.ts'

function holdAfter({ reader }: Records, card: RunCard): Hold['kind'] | undefined {
  if (card.ok !== false) return undefined
  const { ending, tryFirst } = reader.state(card.run)
  // The ceiling says nothing against this task, and the next start waits for room by itself.
  if (card.standing === 'Halted' && ending?.sharedCap !== 'daily') return 'held'
  // Also if they were cut short, since nobody has yet agreed to the rest.
  return tryFirst ? 'waits' : undefined
}

export function lastRunOf(records: Records, file: string): { card?: RunCard; hold?: Hold } {
  const { store, reader } = records
  const kept = store.tasks.keptHoldOf(file)
  const last = store.tasks.lastRunOf(file)
  if (!last) return { hold: kept }
  const card = store.runs.cardOf(last.run) ?? cardOf(reader.state(last.run))
  const kind = (last.clearedSeq ?? -1) < card.seq && holdAfter(records, card)
  return { card, hold: kept ?? (kind ? { kind, run: card.run } : undefined) }
}

/** Call it before these runs are deleted: that neither lifts a hold nor brings back an older one. */
export function keepHolds(records: Records, runs: string[]): void {
  const { store } = records
  for (const { file } of store.tasks.list()) {
    if (!runs.includes(store.tasks.lastRunOf(file)?.run ?? '')) continue
    try {
      store.tasks.settle(file, lastRunOf(records, file).hold)
    } catch (error) {
      // A run that cannot be read can still be deleted.
      store.diagnostics.reporter('Cannot keep the hold of a deleted run')(error)
    }
  }
}
