import type { Reach } from '../guards/reach.ts'
import type { Subject } from '../guards/subject.ts'

export interface Workspace {
  /** The task's folder, as a real path. */
  root: string
  /** The path by which the model and its commands know `root`, if that is a copy of another folder. */
  seenAt?: string
  reach: Reach
  /** Whether redaction would hide any of this text from the model. */
  holdsSecret(text: string): Promise<boolean>
  /** Whether someone has saved this file since the snapshot before the call, so that there is no copy of it. */
  wasSavedOver?: (relative: string) => boolean
  /** Whether the rules let this call run with nobody asked. */
  allows?: (tool: string, subject: Subject) => boolean
}
