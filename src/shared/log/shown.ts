// Which files the model has been shown, and as they were when.
import { z } from 'zod'

export const shownSchema = z.object({
  /** Resolved, and relative to the folder. */
  path: z.string(),
})
export type Shown = z.output<typeof shownSchema>

/** By path. Each conversation has its own. */
export type ShownFiles = Map<string, Shown>

export function noteShown(files: ShownFiles, shown: readonly Shown[]): void {
  for (const file of shown) files.set(file.path, file)
}
