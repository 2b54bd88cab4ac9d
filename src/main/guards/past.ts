// What a run's record says about the files that an undo is asked to take back.
import { wasEditedByHand } from '../../shared/log/by-hand.ts'
import { type ChangeRecord, type Conflict, netOf } from '../../shared/log/files.ts'
import { type Lineage, lineageIn, traceOf } from './lineage.ts'
import type { Past } from './undo.ts'

/** A file that is asked for by name comes back although someone has deleted it. */
export function pastOf(changes: readonly ChangeRecord[], isByName: boolean): Past {
  const histories = Map.groupBy(changes, ({ path }) => path)
  const latest = [...histories.values()].flatMap((history) => history.at(-1) ?? [])
  const placed = new Map(
    latest.flatMap(({ by, path, after }) => (by === 'person' ? [[traceOf(after), path]] : [])),
  )
  placed.delete(undefined)
  const movedTo = (path: string): string | undefined => {
    const last = histories.get(path)?.at(-1)
    return last?.by === 'person' ? placed.get(traceOf(last.before)) : undefined
  }
  return {
    namesOf: lineageIn(changes.filter(({ by }) => by !== 'person')),
    movedTo,
    wasTaken: (path) => histories.get(path)?.at(-1)?.by !== 'person',
    mayFill(path) {
      const history = histories.get(path) ?? []
      const left = history.findLast(({ by }) => by !== 'person')?.after ?? null
      if (!traceOf(left)) return left !== null
      return wasEditedByHand(history) || (isByName && !movedTo(path))
    },
  }
}

/** Where a person last changed one of a file's names between two of its changes: from that record, up to the next change. */
function lastInterruption(history: ChangeRecord[]): [number, number] | undefined {
  for (let end = history.length - 1; end > 0; end -= 1) {
    if (history[end]?.by === 'person' || history[end - 1]?.by !== 'person') continue
    const start = history.slice(0, end).findLastIndex(({ by }) => by !== 'person') + 1
    if (start > 0 && netOf(history.slice(start, end)).length > 0) return [start, end]
  }
  return undefined
}

/**
 * A renamed file that a person changed half-way goes back only as far as they left it. Path by path that would not
 * show, since each name may be empty both before and after.
 */
export function sincePersons(
  wanted: readonly ChangeRecord[],
  changes: readonly ChangeRecord[],
  namesOf: Lineage,
): { records: ChangeRecord[]; conflicts: Conflict[] } {
  const records = new Set(wanted)
  const conflicts: Conflict[] = []
  const histories = Map.groupBy(
    changes.filter(
      (change) => (change.by === 'person' || records.has(change)) && namesOf(change.path).size > 1,
    ),
    ({ path }) => namesOf(path),
  )
  for (const history of histories.values()) {
    const [start, end] = lastInterruption(history) ?? [0, 0]
    const earlier = history.slice(0, start).filter((change) => records.delete(change))
    const theirs = history.slice(start, end)
    if (theirs[0] && netOf(earlier).length > 0 && netOf([...earlier, ...theirs]).length > 0)
      conflicts.push({
        path: theirs[0].path,
        why: 'someone changed it between two of the run’s changes, so it goes back no further than they left it',
      })
  }
  return { records: [...records], conflicts }
}
