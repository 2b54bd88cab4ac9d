import type { Readable, Writable } from 'node:stream'

export interface Exit {
  /** Null when it was killed. */
  code: number | null
  /** The cap that it was killed for. */
  cap?: 'memory' | 'processes'
}

export interface SandboxedProcess {
  stdin: Writable
  stdout: Readable
  stderr: Readable
  /** Never rejects. The streams may still hold output. */
  exited: Promise<Exit>
  /** Ends it and everything that it started. */
  kill(): void
}

export interface Sandbox {
  /** Starts a program in the folder. It gets none of the host's environment. */
  spawn(argv: string[], options?: { env?: Record<string, string> }): Promise<SandboxedProcess>
  /** Ends whatever is still running. */
  close(): Promise<void>
}

/** One operating system's way to confine a process. */
export interface Adapter {
  start(argv: string[], env: Record<string, string>): Promise<SandboxedProcess>
  close(): Promise<void>
}
