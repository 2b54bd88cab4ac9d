import type { Amendment } from '../../shared/task/changes.ts'

/** What is off limits inside the folder. Paths are relative, with `/`; what holds for a folder holds for all in it. */
export interface Reach {
  /** Its name may not be shown in a listing. */
  isUnlisted(path: string): boolean
  /** Its content may not be shown by a search, or seen by a sandboxed process. */
  isHidden(path: string): boolean
  /** A sandboxed process may not change it. */
  isReadOnly(path: string): boolean
  /** It may grow, and what is in it stays. */
  isAppendOnly(path: string): boolean
  /** What would let an append-only file lose what is in it. */
  remedyForLoss(path: string): Amendment[] | undefined
}

export const OPEN_REACH: Reach = {
  isUnlisted: () => false,
  isHidden: () => false,
  isReadOnly: () => false,
  isAppendOnly: () => false,
  remedyForLoss: () => undefined,
}
