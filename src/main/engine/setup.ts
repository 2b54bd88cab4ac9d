// Runs `commands.setup`, the operator's own preparation of the folder, before anything is spent.
import type { Ending } from '../../shared/log/endings.ts'
import type { SetupTerms } from '../../shared/log/events.ts'
import { SETUP_STEP } from '../../shared/log/files.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { clip } from '../../shared/text/format.ts'
import { someOf } from '../../shared/views/account.ts'
import { trim } from '../guards/trim.ts'
import { type Ports, liveOutput } from './ports.ts'

const MAX_LOGGED_BYTES = 200_000
/** An ending goes into pages and lists. */
const MAX_DETAIL_BYTES = 2000

export interface Setup {
  run(
    command: string,
    options: { signal: AbortSignal; timeoutMs: number; onOutput: (text: string) => void },
  ): Promise<{ ok: boolean; text: string }>
  /** Opens the run's tools, checks and servers on what has been installed. */
  equip(): Promise<SetupTerms>
}

const failure = (detail: string): Ending => ({ reason: 'error', detail })

/** Returns nothing if the run can go on. */
export async function setUp(ports: Ports, setup: Setup): Promise<Ending | undefined> {
  const { journal, halter } = ports
  const [failed, putBack] = await watched(ports, () => runCommands(ports, setup))
  const ending = failed ?? trespass(putBack)
  // Equipping makes cache folders, which would otherwise pass for a person's.
  const [outcome] = ending ? [ending] : await watched(ports, () => setup.equip().catch(unlessRefused))
  const hasFailed = 'reason' in outcome
  journal.record({ type: 'setup.ended', terms: hasFailed ? undefined : outcome })
  return halter.ending ?? (hasFailed ? outcome : undefined)
}

/** With the protected paths that had to be put back. */
async function watched<Value>({ snapshots }: Ports, work: () => Promise<Value>): Promise<[Value, string[]]> {
  const finishWatching = await snapshots.begin('folder', SETUP_STEP)
  const value = await work().catch(async (error: unknown) => {
    await finishWatching()
    throw error
  })
  return [value, await finishWatching()]
}

function trespass(putBack: string[]): Ending | undefined {
  if (putBack.length === 0) return undefined
  return failure(`Set-up changed ${someOf(putBack)}, which the task protects, and that has been put back.`)
}

function unlessRefused(error: unknown): Ending {
  if (error instanceof Refusal) return failure(`Set-up ran, but the run could not begin. ${error.message}`)
  throw error
}

async function runCommands(ports: Ports, setup: Setup): Promise<Ending | undefined> {
  const { journal, halter, redactor } = ports
  for (const written of journal.state.start.task.commands.setup) {
    if (halter.ending) return halter.ending
    const command = await redactor.redact(written)
    journal.record({ type: 'setup.started', command })
    const { ok, text } = await setup.run(written, {
      signal: halter.signal,
      timeoutMs: journal.state.limits.toolTimeMs,
      onOutput: liveOutput(ports),
    })
    const output = await redactor.redact(text)
    journal.record({ type: 'setup.ran', command, ok, output: trim(output, MAX_LOGGED_BYTES) })
    if (!ok) return failure(`Set-up failed: ${clip(command, 200)}\n${trim(output, MAX_DETAIL_BYTES)}`)
  }
  return halter.ending
}
