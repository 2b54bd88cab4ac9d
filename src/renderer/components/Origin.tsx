import { describeOrigin } from '../../shared/views/decisions.ts'
import { ExactText } from './Exact.tsx'
import { formatWhen } from './when.ts'

/** Which run this is about, and where it works. */
export function Origin(of: Parameters<typeof describeOrigin>[0]) {
  return <ExactText className="muted prose small-print">{describeOrigin(of, formatWhen)}</ExactText>
}
