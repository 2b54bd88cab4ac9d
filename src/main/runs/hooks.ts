// The operator's own commands, run outside the sandbox before each call and at the ending.
import { spawn, type ChildProcess } from 'node:child_process'
import { Socket } from 'node:net'
import path from 'node:path'
import { codeOf, messageOf } from '../../shared/text/errors.ts'
import { clip, formatDuration } from '../../shared/text/format.ts'
import type { Summary } from '../../shared/views/summary.ts'
import { limitsOf, type Task } from '../../shared/task/task.ts'
import { MINUTE } from '../../shared/text/units.ts'
import type { Clock } from '../engine/clock.ts'
import type { Hooks } from '../engine/ports.ts'
import { startOf } from '../network/excerpt.ts'
import { systemCause } from '../workspace/files.ts'
import { decodeText, SAMPLE_BYTES } from '../workspace/text.ts'

const MAX_HOOK_MS = MINUTE
const MAX_STDERR_LENGTH = 2000
/** Real time for the last of stderr to arrive, when a child that the hook left behind holds the pipe open. */
const DRAIN_MS = 200
const HAS_PROCESS_GROUPS = process.platform !== 'win32'

interface RunHooks extends Hooks {
  /** Runs every `on_stop` hook, and gives a sentence for each that failed. */
  onStop(summary: Summary): Promise<string[]>
}

interface Setting {
  folder: string
  env: NodeJS.ProcessEnv
  limitMs: number
  clock: Clock
}

/** `keys` are the run's own, which a hook is not given. */
export function hooksFor(task: Task, taskFile: string, clock: Clock, keys: string[] = []): RunHooks {
  const limitMs = Math.min(limitsOf(task.limits).toolTimeMs, MAX_HOOK_MS)
  const isKey = ([name, value]: [string, string | undefined]) =>
    name === 'ANTHROPIC_API_KEY' || keys.includes(value?.trim() ?? '')
  const env = Object.fromEntries(Object.entries(process.env).filter((variable) => !isKey(variable)))
  const setting = { folder: path.dirname(taskFile), env, limitMs, clock }
  return {
    async beforeTool(event, signal) {
      for (const command of task.hooks.before_tool) {
        const failure = await failureOf(command, event, setting, signal)
        // The command itself is not for the model: it may hold a credential.
        if (failure !== undefined) return `A hook blocked this call. It ${failure}`
      }
      return undefined
    },
    async onStop(summary) {
      const failures: string[] = []
      for (const [index, command] of task.hooks.on_stop.entries()) {
        const failure = await failureOf(command, summary, setting)
        if (failure !== undefined) failures.push(`The on_stop hook number ${index + 1} ${failure}`)
      }
      return failures
    },
  }
}

/** Completes "The hook …"; nothing if it exited 0. */
async function failureOf(command: string, event: object, setting: Setting, signal?: AbortSignal) {
  if (signal?.aborted) return 'was not run, because the run is ending.'
  try {
    const child = start(command, event, setting)
    let stderr = Buffer.alloc(0)
    child.stderr.on('data', (chunk: Buffer) => {
      if (stderr.length <= SAMPLE_BYTES) stderr = Buffer.concat([stderr, chunk])
    })
    const failure = await ending(child, setting, signal)
    if (failure === undefined) return undefined
    const said = startOf(decodeText(stderr)?.text ?? stderr.toString(), MAX_STDERR_LENGTH).trim()
    return said ? `${failure}: ${said}` : `${failure}.`
  } catch (error) {
    return `could not start: ${systemCause(error) ?? clip(messageOf(error), 200)}.`
  }
}

function start(command: string, event: object, { folder, env }: Setting) {
  const child = spawn(command, {
    shell: true,
    cwd: folder,
    env,
    detached: HAS_PROCESS_GROUPS,
    windowsHide: true,
    stdio: ['pipe', 'ignore', 'pipe'],
  })
  // A hook need not read its input.
  child.stdin.on('error', () => child.stdin.destroy())
  child.stdin.end(`${JSON.stringify(event)}\n`)
  return child
}

function ending(child: ChildProcess, { limitMs, clock }: Setting, signal?: AbortSignal) {
  const { promise, resolve, reject } = Promise.withResolvers<string | undefined>()
  let cutShort: string | undefined
  const end = (why: string) => {
    cutShort ??= why
    if (!killGroup(child)) resolve(why)
  }
  const onAbort = () => end('was ended with the run')
  const cancelTimer = clock.after(limitMs, () => end(`did not finish within ${formatDuration(limitMs)}`))
  const stopWatching = () => {
    cancelTimer()
    signal?.removeEventListener('abort', onAbort)
  }
  signal?.addEventListener('abort', onAbort)
  child.on('error', reject)
  child.once('exit', (code, killedBy) => {
    stopWatching()
    if (code === 0 && cutShort === undefined) return resolve(undefined)
    const failure = cutShort ?? (killedBy ? `was ended by ${killedBy}` : `exited with ${code}`)
    const drain = setTimeout(() => setImmediate(resolve, failure), DRAIN_MS)
    child.once('close', () => {
      clearTimeout(drain)
      resolve(failure)
    })
  })
  return promise.finally(() => {
    stopWatching()
    child.stdin?.destroy()
    // Closing the pipe would kill a background child at its next write; it only must not keep us alive.
    if (child.stderr instanceof Socket) child.stderr.unref()
    child.unref()
  })
}

/** False if the hook is out of reach, as it is after `exec sudo`. */
function killGroup(child: ChildProcess): boolean {
  if (!HAS_PROCESS_GROUPS || child.pid === undefined) return child.kill('SIGKILL')
  try {
    return process.kill(-child.pid, 'SIGKILL')
  } catch (error) {
    return codeOf(error) === 'ESRCH'
  }
}
