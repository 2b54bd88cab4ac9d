// Which files the model has been shown, and as they were when.
import { z } from 'zod'

const spanSchema = z.tuple([z.number(), z.number()])
/** The first and the last of some lines, from 1. */
export type Span = z.output<typeof spanSchema>

export const shownSchema = z.object({
  /** Resolved, and relative to the folder. */
  path: z.string(),
  /**
   * A digest of the text file or workbook as the model knows it. Null once the model has taken that file away.
   * A search or another document gives none, and leaves what is known as it is.
   */
  version: z.string().nullable().optional(),
  /** The lines of that version which the model has read or typed. */
  lines: z.array(spanSchema).optional(),
  /** The step whose read found that the file had changed since the model last knew it. */
  foundChanged: z.number().optional(),
})
export type Shown = z.output<typeof shownSchema>

/** By path. Each conversation has its own. */
export type ShownFiles = Map<string, Shown>

export function noteShown(files: ShownFiles, shown: readonly Shown[]): void {
  for (const file of shown) {
    const known = files.get(file.path)
    if (file.version === null) files.delete(file.path)
    else if (!known || (file.version && file.version !== known.version)) files.set(file.path, file)
    else if (file.version)
      files.set(file.path, { ...known, lines: joined([...(known.lines ?? []), ...(file.lines ?? [])]) })
  }
}

/** In order, with those that touch made one. */
export function joined(spans: readonly Span[]): Span[] {
  const all: Span[] = []
  for (const [first, last] of spans.toSorted(([a], [b]) => a - b)) {
    const latest = all.at(-1)
    if (latest && first <= latest[1] + 1) latest[1] = Math.max(latest[1], last)
    else all.push([first, last])
  }
  return all
}
