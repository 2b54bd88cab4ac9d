import { isHalt } from '../../shared/log/endings.ts'
import { unseenFlags } from '../../shared/log/flags.ts'
import { formatCount } from '../../shared/text/format.ts'
import type { DeskCard } from '../../shared/views/summary.ts'

const NUMBERS = ['No', 'One', 'Two', 'Three', 'Four', 'Five', 'Six', 'Seven', 'Eight', 'Nine']

const awaitsReview = (run: DeskCard): boolean =>
  run.status === 'ended' && (run.staged || unseenFlags(run).length > 0)

export const needsAttention = (run: DeskCard): boolean =>
  (isHalt(run) || run.awaitsGoAhead || awaitsReview(run)) && !run.dismissed

export function headline(needs: number): string {
  if (needs === 0) return 'Nothing needs you'
  return `${NUMBERS[needs] ?? formatCount(needs)} ${needs === 1 ? 'thing needs' : 'things need'} you`
}

export function tally(runs: DeskCard[]): string {
  const counts = { running: 0, waiting: 0, halted: 0, 'to review': 0, finished: 0 }
  for (const run of runs) {
    if (run.status !== 'ended') counts[run.status] += 1
    else if (needsAttention(run)) counts[isHalt(run) ? 'halted' : 'to review'] += 1
    else counts.finished += 1
  }
  return Object.entries(counts)
    .flatMap(([word, count]) => (count > 0 ? [`${formatCount(count)} ${word}`] : []))
    .join(', ')
}
