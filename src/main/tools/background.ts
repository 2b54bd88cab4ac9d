// The tools' side of a command that runs in the background: starting it, and reading its output.
import { Readable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import type { BackgroundState } from '../../shared/log/state.ts'
import { clip } from '../../shared/text/format.ts'
import { partBytesIn } from '../documents/part.ts'
import { partOfText } from '../documents/text-part.ts'
import { type RunContext, ToolFailure, type ToolOutput } from '../engine/tool.ts'
import { MAX_BACKGROUND_OUTPUT_BYTES } from '../sandbox/caps.ts'
import { type ShellResult, runShell } from '../sandbox/run-shell.ts'
import type { Sandbox } from '../sandbox/types.ts'
import type { ToolContext } from './define-tool.ts'

/** Long enough to see a misspelt command fail. */
const FIRST_LOOK_MS = 400
/** A page leaves room for the notes around it. */
const STANDING_BYTES = 200

export async function startInBackground(
  sandbox: Sandbox,
  command: string,
  timeoutMs: number,
  { background, clock }: RunContext,
): Promise<ToolOutput> {
  const result = Promise.withResolvers<ShellResult>()
  const id = background.start(async (signal, onOutput, onStart) => {
    const options = { signal, clock, timeoutMs, onOutput, maxOutputBytes: MAX_BACKGROUND_OUTPUT_BYTES }
    // What it puts behind an & of its own would otherwise end with its shell.
    const ended = await runShell(sandbox, `trap wait EXIT; ${command}`, {
      ...options,
      onStart,
      role: 'command',
      keepsOnlyEnd: true,
    })
    result.resolve(ended)
    return ended.fault
  })
  const early = await Promise.race([result.promise, sleep(FIRST_LOOK_MS)])
  if (!early) return { text: `Running in the background, as output:${id}` }
  await background.awaitEnd(id)
  const text = `It has already ended, as output:${id}\n${early.text}`.trimEnd()
  if (!early.ok) throw new ToolFailure(text)
  return { text }
}

/** With no `offset`, the latest page: that is where the news is. */
export async function readBackground(
  one: BackgroundState,
  { offset, column }: { offset?: number; column: number },
  tools: Pick<ToolContext, 'wholeOutput'>,
  { background, state, resultBytes }: RunContext,
): Promise<ToolOutput> {
  const { unfinished, isAfterWait } = await background.read(one.id)
  const printed = one.printed.map((seq) => tools.wholeOutput(state.start.run, seq)).join('') + unfinished
  const lines = printed.split(/(?<=\n)/)
  const first = offset ?? startOfLastPage(lines, partBytesIn(resultBytes - STANDING_BYTES))
  const range = { offset: first, column, resultBytes: resultBytes - STANDING_BYTES }
  const page =
    printed && first <= lines.length
      ? await partOfText(Readable.from([printed]), range, 'the output')
      : `[No output${printed ? ` after line ${lines.length}` : ''}.]`
  const lead = first > 1 && !offset ? `[From line ${first}. Give an offset for earlier ones.]\n` : ''
  const standing = one.end ? clip(one.end.how, 200) : 'It is still running. Use wait before you look again.'
  return { text: `${lead}${page.replace(/\n$/, '')}\n[${standing}]`, polls: isAfterWait || undefined }
}

function startOfLastPage(lines: string[], bytes: number): number {
  const tooEarly = lines.findLastIndex((line) => (bytes -= Buffer.byteLength(line)) < 0)
  return Math.min(lines.length, tooEarly + 2)
}
