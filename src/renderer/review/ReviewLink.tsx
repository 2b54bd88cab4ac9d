import { ScanSearch } from 'lucide-react'
import { plural } from '../../shared/text/format.ts'
import { type Tally, countToReview } from '../../shared/views/item-values.ts'
import { reviewRoute } from '../data/route.ts'

/** Shows only while items wait for a person. */
export function ReviewLink({ run, primary }: { run: Tally & { run: string }; primary?: boolean }) {
  const count = countToReview(run)
  if (count === 0) return null
  return (
    <a className={`button review-link ${primary ? 'primary' : ''}`} href={`#${reviewRoute(run.run)}`}>
      <ScanSearch /> Review {plural(count, 'item')}
    </a>
  )
}

export function ItemLink({ run, item }: { run: string; item: string | undefined }) {
  return item !== undefined && <a href={`#${reviewRoute(run, item)}`}>Review this item</a>
}
