// How the console's API is carried to a page.

/** A failure travels as a value, because IPC would garble a thrown error's message. */
export type Answer<Value = unknown> = { ok: true; value: Value } | { ok: false; message: string }

export type Notice =
  /** These runs have new events or drafts, or the Desk has changed. The page then asks for what it lacks. */
  | { kind: 'changed'; runs: string[] }
  /** A notification or a menu wants this route shown, such as `/runs/ID` or `/approvals/ID`. */
  | { kind: 'open'; route: string }

/** What the preload script puts at `window.nightdesk`, and what a browser builds from HTTP. */
export interface Bridge {
  call(method: string, input: unknown): Promise<Answer>
  subscribe(listener: (notice: Notice) => void): () => void
}
