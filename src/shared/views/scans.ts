// An item as the review screen shows it, with the places where its values stand.
import type { Box } from '../log/values.ts'

/** `text` is the value as it was written, which with `field` says which of `valuesOf` it is. */
export interface Marked {
  field?: string
  text: string
}

export type Scan =
  /** `url` is a `data:` address of one upright page. `marks` are those of all its pages, counted from 1. */
  | {
      kind: 'picture'
      url: string
      page: number
      pages: number
      marks: (Marked & { page: number; box: Box })[]
    }
  | { kind: 'text'; text: string; marks: (Marked & { at: number; length: number })[] }
  | { kind: 'none'; why: string }
