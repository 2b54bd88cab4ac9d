export const MAX_QUERY_LENGTH = 500
export const MAX_MATCHES = 10_000

/** Where in a run some text stands. */
export type Source = 'task' | 'model' | 'result' | 'files' | 'note' | 'check' | 'summary' | 'ending'

export interface Match {
  run: string
  name: string
  /** 0 before the first step. */
  step: number
  source: Source
  excerpt: string
  /** The start and end of each stretch of `excerpt` that matched, in order. */
  marks: [number, number][]
}

export interface Found {
  /** The newest run first, and its steps in order. One match a step. */
  matches: Match[]
  /** The limit was reached, and there are other matches. */
  more: boolean
  /** The runs that have more matches than were asked of each. */
  moreIn: string[]
  /** How many runs the index has yet to catch up with. */
  behind: number
}
