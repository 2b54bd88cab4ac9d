// Looks for a claim's values where they are said to come from.
import type { ValueCheck } from '../../shared/log/values.ts'
import type { Claim, Claimed } from './claims.ts'
import type { Place } from './finding.ts'
import type { Paper, PaperOptions } from './paper.ts'

export type Open = (hash: string, look?: PaperOptions['look']) => Promise<Paper>

export interface Verdict {
  value: Claimed
  state: ValueCheck['state']
  why?: string
  /** Where it was found. */
  seen?: { paper: Paper; place: Place }
}

const FROM_OLD_NAME = 'It is not in the item, but it is in its old name.'
const FROM_ELSEWHERE =
  'It is not in the item, but it is in the task, in something that you said, or in another file that was read.'

function verdictsOn(value: Claimed, papers: Paper[], gap: string | undefined): Verdict[] {
  for (const paper of papers) {
    const place = paper.finder.find(value)
    if (place) return [{ value, state: 'found', seen: { paper, place } }]
  }
  if (value.source && value.field) return [{ value, state: 'not_checked', why: gap ?? FROM_ELSEWHERE }]
  // The day in a scanner's name for a file is the day of scanning.
  if (!value.source && value.isOldDate && !gap) return [{ value, state: 'not_checked', why: FROM_OLD_NAME }]
  if (value.source || value.isExcused) return []
  if (value.parts.length > 0) return value.parts.flatMap((part) => verdictsOn(part, papers, gap))
  return [gap ? { value, state: 'not_checked', why: gap } : { value, state: 'not_found' }]
}

export const unchecked = ({ values }: Claim, why: string): Verdict[] =>
  values.flatMap((value) => verdictsOn(value, [], why))

/** A value that is not the item's to give, such as one from the task, gets no verdict. */
export async function judge(claim: Claim, open: Open): Promise<Verdict[]> {
  if (claim.values.length === 0) return []
  if (claim.contents.length === 0) return unchecked(claim, 'No copy of it is stored.')
  const likely = await Promise.all(claim.contents.map((hash) => open(hash)))
  const gap = likely.find((paper) => paper.gap)?.gap
  let verdicts = claim.values.flatMap((value) => verdictsOn(value, likely, gap))

  // A false alarm costs a person more than these cost the machine.
  const secondLooks = claim.contents.filter((_, index) => likely[index]?.scanned.length)
  for (const [index, hash] of [...secondLooks, ...(claim.otherwise?.() ?? [])].entries()) {
    if (!verdicts.some(({ state, value }) => state === 'not_found' && value.kind !== 'text')) break
    const isOwn = index < secondLooks.length
    const paper = await open(hash, isOwn ? 'second' : 'first')
    verdicts = verdicts.flatMap((verdict): Verdict[] => {
      const place = verdict.state === 'not_found' && paper.finder.find(verdict.value)
      if (!place) return [verdict]
      const { value } = verdict
      if (isOwn || !claim.item) return [{ value, state: 'found', seen: { paper, place } }]
      return value.field ? [{ value, state: 'not_checked', why: FROM_ELSEWHERE }] : []
    })
  }
  return verdicts
}
