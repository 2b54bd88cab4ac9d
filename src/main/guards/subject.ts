/** Files that a call would touch, as resolved paths relative to the folder. */
export interface FileUse {
  /** Their content or names would be shown, or could be worked out. */
  reads?: string[]
  /** They would be created or changed. */
  writes?: string[]
  /** They would no longer be at this path. */
  removes?: string[]
  /** It reads them only in that they could be read under their new names. */
  isMove?: true
  /** The tools that this call is in all but name. A rule that denies one, or asks about it, holds for this call too. */
  standsFor?: string | string[]
}

/** Where `cd to` leads from a place in the folder, as a relative path. Nothing if it may lead out. */
export type Cd = (from: string, to: string) => { path: string; exists: boolean } | undefined

/** What rules are matched against. */
export type Subject =
  /** `named` are the paths that the call itself gives. */
  | ({ kind: 'files'; named: string[] } & FileUse)
  | { kind: 'command'; command: string; cd?: Cd }
  /** `url` is normalised and `method` in capitals. */
  | ({ kind: 'request'; method: string; url: string } & FileUse)
  /** Only its tool's name says what it does. */
  | { kind: 'opaque' }
  /** It touches nothing in the folder. */
  | { kind: 'plain' }
