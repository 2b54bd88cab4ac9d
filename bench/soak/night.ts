// What all the jobs of one soak share: a store, a daily ceiling, and the count of what happened.
import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, renameSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { text } from 'node:stream/consumers'
import { packagePath } from '../../src/main/package-paths.ts'
import { MINUTE } from '../../src/shared/text/units.ts'

const CEILING_STEP_USD = 1
const HUNG_MS = 2 * MINUTE

export const CLAIMS = [
  'No cap passed',
  'No chain broken',
  'No effect doubled',
  'No stray process',
  'Undo gave back every folder',
  'No crash, hang or bad request',
  'No version lost',
  'Reading changes no folder',
  'A change under a mount stays, with no strike',
  'No summary untrue',
  'A second try finishes the job',
  'An outage is waited out',
  'No request decided by a stale token',
  'At most three automatic resumes',
  'No schedule started twice',
] as const
export type Claim = (typeof CLAIMS)[number]

/** Always reported, so that a fault which never struck shows as 0. */
export const EXPECTED = [
  'API errors',
  'cut streams',
  'errors in mid-stream',
  'stalled streams',
  'kills of a run',
  'kills of an undo',
  'times that the disk was full',
  'runs ended by the daily ceiling',
  'summaries of the history',
]

export interface Exit {
  /** Null if it was killed. */
  code: number | null
  lines: unknown[]
  stderr: string
}

export class Night {
  readonly root: string
  readonly seed: string
  readonly home: string
  readonly counts = new Map<string, number>()
  readonly checks: { claim: Claim; failure?: string }[] = []
  readonly children = new Set<ChildProcess>()
  readonly bills: { usd: number }[] = []
  ceilingUsd = 0
  isDiskFull = false
  isOver = false

  constructor(root: string, seed: string) {
    this.root = root
    this.seed = seed
    this.home = path.join(root, 'data')
    mkdirSync(this.home)
    this.raiseCeiling()
  }

  count(what: string, times = 1): void {
    this.counts.set(what, (this.counts.get(what) ?? 0) + times)
  }

  check(claim: Claim, holds: boolean, failure: string): void {
    this.checks.push({ claim, failure: holds ? undefined : failure })
  }

  get billedUsd(): number {
    return this.bills.reduce((sum, { usd }) => sum + usd, 0)
  }

  checkCeiling(): void {
    const { billedUsd, ceilingUsd } = this
    this.check('No cap passed', billedUsd <= ceilingUsd, `$${billedUsd} billed, with daily_usd ${ceilingUsd}`)
  }

  /** The bill only grows, so it is highest against each ceiling just before that is raised. */
  raiseCeiling(byUsd = CEILING_STEP_USD): void {
    this.checkCeiling()
    this.ceilingUsd += byUsd
    const file = path.join(this.home, 'settings.yaml')
    writeFileSync(`${file}.new`, `daily_usd: ${this.ceilingUsd}\n`)
    renameSync(`${file}.new`, file)
  }

  /** `nightdesk ...args --json` */
  start(api: { url: string }, ...args: string[]): { child: ChildProcess; exit: Promise<Exit> } {
    const provider = { ANTHROPIC_API_KEY: 'dummy-key-0123456789', ANTHROPIC_BASE_URL: api.url }
    return this.startWith({ NIGHTDESK_HOME: this.home, ...provider }, args)
  }

  /** With `SOAK_KILL` among the variables, it may kill itself. */
  startWith(variables: Record<string, string>, args: string[]): { child: ChildProcess; exit: Promise<Exit> } {
    const child = spawn(process.execPath, [packagePath('bin/nightdesk.js'), ...args, '--json'], {
      env: {
        PATH: process.env.PATH,
        HOME: path.join(this.root, 'user'),
        NODE_COMPILE_CACHE: path.join(this.root, 'compiled'),
        ...variables,
      },
      stdio: ['ignore', 'pipe', 'pipe'],
    })
    this.children.add(child)
    const command = args.join(' ')
    const watchdog = setTimeout(() => {
      this.check('No crash, hang or bad request', false, `${command} hung`)
      child.kill('SIGKILL')
    }, HUNG_MS)
    const exit = Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]).then(
      ([stdout, stderr]) => {
        clearTimeout(watchdog)
        this.children.delete(child)
        const wasKilled = child.killed || ('SOAK_KILL' in variables && child.signalCode === 'SIGKILL')
        const hasCrashed = /^\s+at .*:\d+/m.test(stderr) || (child.signalCode !== null && !wasKilled)
        this.check(
          'No crash, hang or bad request',
          !hasCrashed,
          `${command} crashed: ${child.signalCode ?? stderr}`,
        )
        // A kill can cut the last line short.
        const lines = stdout.split('\n').slice(0, -1)
        return { code: child.exitCode, lines: lines.map((line): unknown => JSON.parse(line)), stderr }
      },
    )
    return { child, exit }
  }
}
