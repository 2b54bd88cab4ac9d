import {
  type ChangeRecord,
  type DescribedChange,
  netChanges,
  netOf,
  withRenames,
} from '../../../shared/log/files.ts'
import { type Fold, type ReviewedChange, reviewChanges } from '../../../shared/log/ignored.ts'

export interface ChangesView {
  changes: ReviewedChange[]
  /** The by-products that git ignores, which are not among `changes`. */
  folded: DescribedChange[]
  folds: Fold[]
  /** What a person changed between the run's calls. */
  meanwhile: DescribedChange[]
  /** At any time, also after the step. */
  wasUndone: boolean
}

/** After `step`; with null, now. */
export function changesAsOf(records: readonly ChangeRecord[], step: number | null): ChangesView {
  const known = step === null ? records : records.filter((record) => record.step <= step)

  const { changes, folds } = reviewChanges(known)
  return {
    changes: changes.filter(({ fold }) => !fold),
    folded: changes.filter(({ fold }) => fold),
    folds,
    meanwhile: withRenames(netOf(known.filter(({ by }) => by === 'person'))),
    wasUndone: records.some(({ by }) => by === 'undo'),
  }
}

export function changesIn(records: readonly ChangeRecord[], step: number): DescribedChange[] {
  return withRenames(netChanges(records.filter((record) => record.step === step)))
}
