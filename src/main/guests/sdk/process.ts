// The SDK's program in the sandbox, in the shape that the SDK expects of a child process.
import { EventEmitter, once } from 'node:events'
import { PassThrough } from 'node:stream'
import { messageOf } from '../../../shared/text/errors.ts'
import { JSON_LIMITS, StreamMeter } from '../../../shared/text/stream-meter.ts'
import type { Exit, Sandbox } from '../../sandbox/types.ts'
import type { Spawned, Spawning } from './package.ts'

/** Its home is empty and goes with it, so the history is handed in ahead of its input. The blank line asks for the rest. */
const WITH_HISTORY =
  'history="$HOME/history.jsonl"; head -c "$1" > "$history" && shift && echo && exec "$@" --resume "$history"'
const STDERR_CHARACTERS = 2000
/** The SDK would hold a line of any length. One may carry as much as a request does. */
const OUTPUT_LIMITS = { messageBytes: 32_000_000, values: JSON_LIMITS.values }

export class SdkProcess extends EventEmitter implements Spawned {
  readonly stdin = new PassThrough()
  readonly stdout = new PassThrough()
  /** Rejects if it could not be started. */
  readonly exited: Promise<Exit>
  readonly #killing = new AbortController()
  exitCode: number | null = null
  lastErrors = ''
  /** Why it was ended from here. */
  fault: string | undefined

  constructor(sandbox: Sandbox, spawning: Spawning, history: string) {
    super()
    this.exited = this.#run(sandbox, spawning, history)
    const end = (code: number | null): void => {
      this.exitCode = code ?? 1
      this.emit('exit', this.exitCode, null)
    }
    this.exited.then(
      ({ code }) => end(code),
      () => {
        this.stdout.end()
        end(null)
      },
    )
  }

  get killed(): boolean {
    return this.#killing.signal.aborted
  }

  kill(): boolean {
    this.#killing.abort()
    return true
  }

  async #run(sandbox: Sandbox, { command, args, env }: Spawning, history: string): Promise<Exit> {
    const ahead = history ? ['/bin/sh', '-c', WITH_HISTORY, 'sh', String(Buffer.byteLength(history))] : []
    const variables = Object.entries(env).flatMap(([name, value]) => (value ? [[name, value] as const] : []))
    const child = await sandbox.spawn([...ahead, command, ...args], { env: Object.fromEntries(variables) })
    if (this.killed) child.kill()
    this.#killing.signal.addEventListener('abort', () => child.kill())
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.lastErrors = (this.lastErrors + text).slice(-STDERR_CHARACTERS)
    })
    child.stdout.pipe(this.stdout)
    const meter = new StreamMeter(OUTPUT_LIMITS, 'lines')
    child.stdout.on('data', (chunk: Buffer) => {
      try {
        meter.take(chunk)
      } catch (error) {
        this.fault = `Its program was stopped: ${messageOf(error)}.`
        child.stdout.unpipe().destroy()
        this.stdout.end()
        this.kill()
      }
    })
    if (history) {
      child.stdin.write(history)
      await Promise.race([once(child.stdout, 'data'), child.exited])
    }
    this.stdin.pipe(child.stdin)
    return child.exited
  }
}
