import type { Server, Socket } from 'node:net'
import type { Readable, Writable } from 'node:stream'
import type { Workspace } from '../workspace/workspace.ts'
import type { Caps } from './caps.ts'
import type { Repository } from './repository.ts'
import type { Toolchain } from './toolchain.ts'

export interface Exit {
  /** Null when it was killed. */
  code: number | null
  /** The cap that it was killed for. */
  cap?: 'memory' | 'processes' | 'temporary files'
}

export interface SandboxedProcess {
  stdin: Writable
  stdout: Readable
  stderr: Readable
  /** Never rejects. The streams may still hold output. */
  exited: Promise<Exit>
  /** Ends it and everything that it started. */
  kill(): void
  /** The TCP ports on which they listen now. */
  ports?(): number[]
}

/**
 * Only the agent's commands share the run's /tmp. A check gets nothing that the agent could have left for
 * it outside the folder, and no program that it could have planted. A server gets none of the task's variables.
 */
export type Role = 'command' | 'check' | 'server'

/** On the loopback that a run's processes share. Port 0 is any that is free. */
export interface Address {
  host: string
  port: number
}

export interface Sandbox {
  /** The path at which a process finds the folder. */
  folder: string
  /** Starts a program in the folder, by default as a server. It gets none of the host's environment. */
  spawn(argv: string[], options?: { env?: Record<string, string>; role?: Role }): Promise<SandboxedProcess>
  /**
   * Opens a port, by default on 127.0.0.1, that processes started afterwards can reach and that this process
   * answers, until the sandbox is closed. Gives the port's number.
   */
  listen(answer: (connection: Socket) => void, address?: Address): Promise<number>
  /** Call it before a command, and its result afterwards: the hosts that were refused or out of reach, in sentences. */
  watchHosts: Outlet['watch']
  /** Ends whatever is still running. */
  close(): Promise<void>
}

export interface Loopback extends Pick<Sandbox, 'listen'> {
  /** It is the run's own. Otherwise it is the machine's, where a process can reach only what `listen` opened. */
  isPrivate: boolean
}

/** A sandbox's way to other hosts. */
export interface Outlet {
  /** Real folders to show, read-only. */
  read: string[]
  /** Opens its ports, and gives the variables that lead every process to them. */
  connect(loopback: Loopback): Promise<Record<string, string>>
  /** What went wrong while nothing was watching is told too, once. */
  watch: () => () => string[]
}

/** What an adapter is to show, and to hide. */
export interface Layout {
  workspace: Workspace
  /** Where to show the workspace. */
  folder: string
  /** Nightdesk's own. */
  home: string
  caps: Caps
  toolchain: Toolchain
  repository?: Repository
  /** The folder that commands get as /tmp. */
  tmp?: string
}

/** One operating system's way to confine a process. */
export interface Adapter {
  /** Without `tmp`, the process has an empty temporary folder of its own. */
  start(argv: string[], env: Record<string, string>, tmp?: string): Promise<SandboxedProcess>
  listen(address: Address): Promise<Server>
  close(): Promise<void>
}
