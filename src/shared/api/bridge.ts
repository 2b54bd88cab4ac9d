// How the console's API is carried to a page.

/** A failure travels as a value, because IPC would garble a thrown error's message. */
export type Answer<Value = unknown> = { ok: true; value: Value } | { ok: false; message: string }

export type Notice =
  /** These runs have new events or drafts, or the Desk has changed. The page then asks for what it lacks. */
  | { kind: 'changed'; runs: string[] }
  /** A notification or a menu wants this route shown, such as `/runs/ID` or `/approvals/ID`. */
  | { kind: 'open'; route: string }
  /** A menu wants this shown over the current screen. */
  | { kind: 'show'; overlay: Overlay }

/** Something that a person should hear of at once. `route` opens it. */
export interface Alert {
  title: string
  body: string
  route: string
}

export interface Listeners {
  changed(runs: string[]): void
  alert(alert: Alert): void
}

export type Overlay = 'palette' | 'shortcuts' | 'open-task' | 'open-log'

/** What a browser builds from HTTP. */
export interface Bridge {
  call(method: string, input: unknown): Promise<Answer>
  subscribe(listener: (notice: Notice) => void): () => void
}

export const PICK_KINDS = ['folder', 'task', 'suite', 'log'] as const
export type PickKind = (typeof PICK_KINDS)[number]

export const PICK_TITLES: Record<PickKind, string> = {
  folder: 'Choose the folder to work in',
  task: 'Open a task file',
  suite: 'Choose a suite to run',
  log: 'Open a saved log',
}

export const TASK_EXTENSIONS = ['yaml', 'yml', 'json']

export const CALL_CHANNEL = 'nightdesk:call'
export const NOTICE_CHANNEL = 'nightdesk:notice'
export const PICK_CHANNEL = 'nightdesk:pick'

/** What the preload script puts at `window.nightdesk`. */
export interface DesktopBridge extends Bridge {
  /** Shows the system's picker. Null if it was cancelled. */
  pick(kind: PickKind): Promise<string | null>
  /** Where a dropped file or folder is. Empty if it is not on disk. */
  pathOf(file: File): string
}

/** A `Server-Timing` name, which is the one header of its own document that a page can read. */
export const OPENED_FROM_ELSEWHERE = 'opened-from-elsewhere'
