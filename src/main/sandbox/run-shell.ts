import { once } from 'node:events'
import { messageOf } from '../../shared/text/errors.ts'
import { formatBytes, formatDuration } from '../../shared/text/format.ts'
import type { Clock } from '../engine/clock.ts'
import { MAX_COMMAND_BYTES, MAX_OUTPUT_BYTES } from './caps.ts'
import { hintsFor } from './hints.ts'
import { TerminalText } from './terminal-text.ts'
import type { Exit, Role, Sandbox, SandboxedProcess } from './types.ts'

/** One pipe for both streams keeps them in order. The shell is the system's, whatever PATH holds. */
const SHELL =
  'exec 2>&1 </dev/null; [ -x /bin/bash ] && exec /bin/bash -c -- "$1" bash; exec /bin/sh -c -- "$1" sh'
const STOPPED = 'The command was stopped.'
/** How long output is waited for after the exit, should something outlive the command and hold the pipe. */
const DRAIN_MS = 2000
const END_CHARACTERS = 20_000

export interface ShellOptions {
  signal: AbortSignal
  clock: Clock
  timeoutMs: number
  /** By default a check, which is given the least. */
  role?: Role
  env?: Record<string, string>
  onOutput?: (text: string) => void
  onStart?: (child: SandboxedProcess) => void
  maxOutputBytes?: number
  /** For one whose `onOutput` is the record. */
  keepsOnlyEnd?: boolean
}

export interface ShellResult {
  ok: boolean
  /** The output. If it is not `ok`, the last line says why. */
  text: string
  /** That line. */
  fault?: string
}

export async function runShell(
  sandbox: Sandbox,
  command: string,
  options: ShellOptions,
): Promise<ShellResult> {
  if (options.signal.aborted) return failure(STOPPED)
  if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) {
    return failure(`The command is over ${MAX_COMMAND_BYTES} bytes long. Put it in a file and run that.`)
  }
  const hostFaults = sandbox.watchHosts()
  let child: SandboxedProcess
  try {
    child = await sandbox.spawn(['/bin/sh', '-c', SHELL, 'sh', command], {
      role: options.role ?? 'check',
      env: options.env,
    })
  } catch (error) {
    return failure(`The command could not start: ${messageOf(error)}`)
  }
  child.stdin.end()
  options.onStart?.(child)
  const { output, fault } = await follow(child, options)
  // After `| tail`, the exit code is the filter's.
  const walls = fault || command.includes('|') ? hintsFor(output, sandbox.folder) : []
  const hints = [...walls, ...hostFaults().map((sentence) => `Nightdesk: ${sentence}`)]
  return { ok: !fault, fault, text: [...hints, ...(fault ? [fault] : [])].reduce(withLine, output) }
}

async function follow(
  child: SandboxedProcess,
  options: ShellOptions,
): Promise<{ output: string; fault?: string }> {
  const { signal, clock, timeoutMs, onOutput, maxOutputBytes = MAX_OUTPUT_BYTES } = options
  let cutShort: string | undefined
  const end = (reason: string): void => {
    cutShort ??= reason
    child.kill()
  }
  const stop = (): void => end(STOPPED)
  signal.addEventListener('abort', stop)
  if (signal.aborted) stop()
  const timeOut = (): void => end(`The command timed out after ${formatDuration(timeoutMs)}.`)
  const cancelTimeout = timeoutMs < Infinity ? clock.after(timeoutMs, timeOut) : undefined

  let output = ''
  let room = maxOutputBytes
  const add = (text: string): void => {
    output += text
    // The line that is cut may hold the end of a secret.
    if (options.keepsOnlyEnd && output.length > END_CHARACTERS)
      output = output.slice(-END_CHARACTERS).replace(/^.*/, '…')
    if (text) onOutput?.(text)
  }
  const streams = [child.stdout, child.stderr]
  const drained = streams.map(async (stream) => {
    const decoder = new TerminalText()
    stream.on('data', (chunk: Buffer) => {
      // Only the sandbox's own shell writes there, and it says "Killed" of what was ended from here.
      if (cutShort && stream === child.stderr) return
      add(decoder.write(chunk.subarray(0, Math.max(room, 0))))
      room -= chunk.length
      if (room < 0) end(`The command was ended: its output went over ${formatBytes(maxOutputBytes)}.`)
    })
    await once(stream, 'close')
    add(decoder.end())
  })

  const exit = await child.exited
  cancelTimeout?.()
  signal.removeEventListener('abort', stop)
  // The immediate lets a busy host read what is already in the pipe.
  const giveUp = setTimeout(() => setImmediate(() => streams.forEach((stream) => stream.destroy())), DRAIN_MS)
  await Promise.all(drained)
  clearTimeout(giveUp)
  return { output, fault: cutShort ?? faultOf(exit) }
}

function faultOf({ code, cap }: Exit): string | undefined {
  if (cap === 'temporary files') return 'The command was ended: it overfilled /tmp, which has been emptied.'
  if (cap) return `The command was ended: it went over the cap on ${cap}.`
  if (code === null) return 'The command was killed.'
  return code === 0 ? undefined : `The command ended with exit code ${code}.`
}

const withLine = (text: string, line: string): string =>
  text === '' || text.endsWith('\n') ? text + line : `${text}\n${line}`

const failure = (reason: string): ShellResult => ({ ok: false, text: reason, fault: reason })
