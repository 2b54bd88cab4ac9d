import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, openSync, readFileSync, readdirSync } from 'node:fs'
import { Socket } from 'node:net'
import { Duplex } from 'node:stream'
import type { Caps } from './caps.ts'
import { portsOf } from './listening.ts'
import { takePipe } from './pipes.ts'
import { ifPossible } from '../workspace/real-paths.ts'
import type { Exit, SandboxedProcess } from './types.ts'
import { usageOf } from './usage.ts'

const POLL_MS = 250
const O_CLOEXEC = 0o2000000
/** The process is to end when this descriptor closes, which it does however the host dies. */
export const LIFELINE_FD = 3
export const INPUT_FD = 4
export const FIRST_SHARED_FD = 5

interface Launch {
  program: string
  args: string[]
  /** Sent on `INPUT_FD`, for what must not show in the list of processes. */
  input: string
  /** Handed over from `FIRST_SHARED_FD` on. */
  shared?: number[]
}

/** Starts a process group with an empty environment, and holds it to the caps. */
export async function supervise(launch: Launch, caps: Caps): Promise<SandboxedProcess> {
  const { program, args, input, shared = [] } = launch
  const [out, err] = await Promise.all([takePipe(), takePipe()])
  const [stdout, stderr] = [readerOf(out.readEnd), readerOf(err.readEnd)]
  const writeEnds = [out.writeEnd, err.writeEnd]
  let child: ChildProcess
  const nothing = openSync('/dev/null', 'r')
  try {
    const stdio: (number | 'pipe' | 'ignore')[] = ['pipe', ...writeEnds, 'pipe', 'pipe', ...shared]
    for (const fd of inheritableDescriptors()) {
      while (stdio.length < fd) stdio.push('ignore')
      stdio[fd] ??= nothing
    }
    child = spawn(program, args, { cwd: '/', env: {}, detached: true, stdio })
    await once(child, 'spawn')
  } finally {
    for (const fd of [...writeEnds, nothing]) closeSync(fd)
  }
  const { pid } = child
  if (pid === undefined) throw new Error(`${program} did not start.`)
  const [stdin, lifeline] = [channel(child, 0), channel(child, LIFELINE_FD)]
  channel(child, INPUT_FD).end(input).resume()

  let isOver = false
  let cap: Exit['cap']
  const kill = (): void => {
    if (isOver) return
    isOver = true
    lifeline.destroy()
    ifPossible(() => process.kill(-pid, 'SIGKILL'))
  }
  const enforce = async (): Promise<void> => {
    const usage = await usageOf(pid)
    if (isOver) return
    if (usage.memoryBytes > caps.memoryBytes) cap = 'memory'
    else if (usage.processes > caps.processes) cap = 'processes'
    if (cap) kill()
  }
  // What cannot be measured is not left running.
  const poll = setInterval(() => void enforce().catch(kill), POLL_MS)
  const exited = new Promise<Exit>((resolve) => {
    child.once('exit', (code) => {
      clearInterval(poll)
      kill()
      resolve(cap ? { code, cap } : { code })
    })
  })
  return { stdin, stdout, stderr, exited, kill, ports: () => portsOf(pid) }
}

/** What the host was itself handed, or a library opened, would pass into the sandbox on Linux. Lowest first. */
function inheritableDescriptors(): number[] {
  const open = ifPossible(() => readdirSync('/proc/self/fdinfo')) ?? []
  return open
    .map(Number)
    .filter((fd) => {
      const info = ifPossible(() => readFileSync(`/proc/self/fdinfo/${fd}`, 'latin1')) ?? ''
      const flags = /^flags:\s*(\d+)/m.exec(info)?.[1]
      return flags !== undefined && (Number.parseInt(flags, 8) & O_CLOEXEC) === 0
    })
    .toSorted((a, b) => a - b)
}

const readerOf = (fd: number): Socket => new Socket({ fd, readable: true, writable: false })

function channel(child: ChildProcess, fd: number): Duplex {
  const stream = child.stdio[fd]
  if (!(stream instanceof Duplex)) throw new Error(`Descriptor ${fd} of the sandbox did not open.`)
  // Writing to a process that has ended fails, and its exit says why.
  return stream.on('error', () => stream.destroy())
}
