import type { Picture } from '../log/messages.ts'

export interface Reading {
  /** Absent for what the model was told: the task, a note or a check. */
  step?: number
  /** Such as `Read scan-061.txt` or `The task`. */
  label: string
}

/** Where a value was read. */
export type Source =
  | ({ kind: 'text'; before: string; match: string; after: string } & Reading)
  /** It is in no text, so it can only have come from one of these, the likeliest first. */
  | { kind: 'pictures'; readings: (Reading & { pictures: Picture[] })[] }

/** A number or a date that a call put in a file's name or in a data file. */
export interface WrittenValue {
  /** The call's place in its step. */
  call: number
  path: string
  inName: boolean
  text: string
  /** Null if it is in nothing that the model read or was told. */
  source: Source | null
}
