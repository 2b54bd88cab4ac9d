// What `items.only_new` leaves out, in words.
import type { Ending } from '../log/endings.ts'
import type { EventOf, Skipped } from '../log/events.ts'
import { formatCount, formatList, plural } from '../text/format.ts'

export const ONLY_NEW = 'Only new files: it skips those that an earlier run finished or reported unknown.'

/** Such as "3 files (2 finished earlier and 1 reported unknown)". */
function skippedInWords({ done, unknown, withoutOutput }: Skipped): string {
  const kinds = [
    ...(done > 0 ? [`${formatCount(done)} finished earlier`] : []),
    ...(unknown > 0 ? [`${formatCount(unknown)} reported unknown`] : []),
  ]
  const gone = withoutOutput > 0 ? `; the output of ${formatCount(withoutOutput)} is no longer there` : ''
  return `${plural(done + unknown, 'file')} (${formatList(kinds)}${gone})`
}

export function describeNewItems(fresh: number, skipped: Skipped): string {
  const news = fresh > 0 ? `${plural(fresh, 'file is', 'files are')} new` : 'No file is new'
  return `${news}, and it skips ${skipped.done + skipped.unknown > 0 ? skippedInWords(skipped) : 'none'}.`
}

/** The ending of a run that has no items. */
export function nothingNew({ skipped, task }: EventOf<'run.started'>): Ending {
  const why =
    skipped && skipped.done + skipped.unknown > 0
      ? `it skipped ${skippedInWords(skipped)}`
      : `no file matched ${task.items?.files}`
  return { reason: 'verified', detail: `There was nothing new to do: ${why}.` }
}
