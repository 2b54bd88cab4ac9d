// What a call came to, on its way into the log and to the model.
import type { DeadLetter, Report } from '../../shared/log/events.ts'
import { sentLength } from '../../shared/log/context.ts'
import type { FileChange } from '../../shared/log/files.ts'
import type { CallState } from '../../shared/log/loop-state.ts'
import { loopOf, outputId } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'
import { remedyInWords } from '../../shared/task/changes.ts'
import { remedyForNeed } from '../guards/remedies.ts'
import { roomForResult } from '../guards/compaction.ts'
import { fingerprint } from '../guards/fingerprint.ts'
import { trimToFit } from '../guards/trim.ts'
import type { Refused } from './authorise.ts'
import { newFence } from './fence.ts'
import { type Loop, type Redactor, placeOf } from './ports.ts'
import { NUDGES } from './prompt.ts'
import type { ToolOutput } from './tool.ts'

export interface Result extends Refused {
  /** The text is a tool's, not the harness's or the operator's. */
  isUntrusted?: boolean
  deadLetter?: DeadLetter
  pictures?: ToolOutput['pictures']
  report?: Report
  shown?: ToolOutput['shown']
  overwrote?: string
  polls?: true
  /** What a command or a server changed. */
  changes?: FileChange[]
  foundNothing?: true
  mayHaveRead?: 'any' | string[]
  unsupported?: string[]
}

export const UNKNOWN_OUTCOME = {
  outcome: 'unknown',
  text: 'Outcome unknown: this call started and never reported back. It may have done all, some or none of its work, and was not run again. Check before you repeat it.',
} as const

export const roomFor = ({ journal: { state }, name }: Loop, pictures?: number) =>
  roomForResult(state, loopOf(state, name), pictures)

/** Secrets are taken out here, where text enters, so the log is exactly what the model saw. */
export async function recordCall(loop: Loop, call: CallState, result: Result): Promise<void> {
  const { journal, redactor } = loop
  const { outcome, isUntrusted, deadLetter, report, polls, unsupported } = result
  const text = await redactor.redact(result.text)
  const room = roomFor(loop, result.pictures?.length)
  const pictures = result.pictures
    ?.slice(0, room.pictures)
    .map(({ data, mediaType }) => loop.snapshots.keepPicture(data, mediaType))
  const note = pictures?.length === result.pictures?.length ? '' : `\n${NUDGES.tooManyPictures}`
  const shown = trimToFit(text, room.sent - sentLength(note), room.bytes, outputId(call.step, call.index))
  const file = call.use.traits.gives === 'file' ? result.shown?.[0] : undefined
  journal.record({
    type: 'call.finished',
    ...placeOf(loop, call),
    outcome,
    text: shown + note,
    whole: shown === text ? undefined : text,
    fence: isUntrusted ? newFence() : undefined,
    pictures,
    deadLetter: deadLetter && { ...deadLetter, body: await redactor.redact(deadLetter.body) },
    report: report && (await redactReport(report, redactor)),
    print: fingerprint({
      name: call.use.name,
      input: call.use.input,
      result: text,
      pictureHashes: pictures?.map(({ hash }) => hash),
      changed: outcome === 'ok' ? result.changes?.map(({ path }) => path) : undefined,
      usedUp: result.changes?.flatMap((change) => usedUp(journal.state, change)),
      folder: journal.state.start.task.folder,
      version: file?.version ?? file?.path,
    }),
    foundNothing: result.foundNothing,
    mayHaveRead: result.mayHaveRead,
    polls,
    unsupported,
    shown: result.shown?.length ? result.shown : undefined,
    overwrote: result.overwrote && (await redactor.redact(result.overwrote)),
    ...(await remedyOf(loop, result)),
  })
}

async function remedyOf({ journal: { state }, redactor, tools }: Loop, { remedy, report }: Result) {
  // What a call was refused for is more exact than what the model says of it.
  const need = report?.kind === 'blocked' && state.remedies.size === 0 && (report.needs ?? report.why)
  const amendments = need ? remedyForNeed(need, state, tools) : remedy
  if (typeof amendments !== 'object') return { remedy: amendments }
  const words = await redactor.redact(remedyInWords(amendments))
  return { remedy: words, amendments: words.includes('[REDACTED:') ? undefined : amendments }
}

/** A file of a queue that has gone, or a list that has grown shorter. */
function usedUp({ originals }: RunState, { path, before, after }: FileChange): string[] {
  if (before?.kind !== 'file' || !originals.get(path.normalize())) return []
  const size = after?.kind === 'file' ? after.size : -1
  return size < before.size ? [`${path} ${size}`] : []
}

/** A report goes out in pages and summaries. */
async function redactReport(report: Report, redactor: Redactor): Promise<Report> {
  // Values are the model's own words, and must be those of the name and the row.
  if (report.kind === 'recorded') return report
  const why = await redactor.redact(report.why)
  if (report.kind === 'unknown') return { ...report, why }
  return { ...report, why, needs: report.needs && (await redactor.redact(report.needs)) }
}
