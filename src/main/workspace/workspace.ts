import type { Reach } from '../guards/reach.ts'

export interface Workspace {
  /** The task's folder, as a real path. */
  root: string
  reach: Reach
  /** Whether redaction would hide any of this text from the model. */
  holdsSecret(text: string): Promise<boolean>
}
