// What write_file and edit_file share: both work out a file's new bytes, then show or write them.
import { formatPatch, OMIT_HEADERS, structuredPatch, type StructuredPatch } from 'diff'
import type { Preview } from '../../shared/events.ts'
import { formatBytes, plural } from '../../shared/format.ts'
import { ToolFailure, type Action } from '../engine/tool.ts'
import { countMarkers } from '../guards/redaction.ts'
import type { FileUse } from '../guards/subject.ts'
import { writeAtomically } from '../workspace/atomic-write.ts'
import type { Place } from '../workspace/confine.ts'
import { withParents } from '../workspace/files.ts'
import { MAX_CHANGED_BYTES } from '../workspace/read.ts'
import { bomOf, decodePart, decodeText, PLAIN_UTF8 } from '../workspace/text.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { digest, fileAction, shownPath } from './file-action.ts'

/** After this, the preview shows every old line removed and every new line added. */
const MAX_DIFF_MS = 500
const CONTEXT_LINES = 3

export interface Change {
  /** Undefined for a new file. */
  before: Buffer | undefined
  after: Buffer
}

export function changeAction(
  workspace: Workspace,
  place: Place,
  uses: FileUse,
  plan: () => Promise<Change>,
): Action {
  const checkedPlan = async () => {
    const change = await plan()
    await refuseLosingSecrets(workspace, place, change)
    if (change.after.length <= MAX_CHANGED_BYTES) return change
    throw new ToolFailure(`${place.relative} would be over ${formatBytes(MAX_CHANGED_BYTES)}. Split it up.`)
  }
  return fileAction(workspace, {
    doing: `write ${place.relative}`,
    places: [place],
    uses,
    preview: async () => previewOf(place, await checkedPlan()),
    run: (signal) =>
      inTurn(place, async () => {
        const { before, after } = await checkedPlan()
        if (before?.equals(after)) return `${place.relative} already has that content; nothing changed.`
        signal.throwIfAborted()
        await withParents(place.absolute, () => writeAtomically(place.absolute, after))
        return `${before ? 'Changed' : 'Created'} ${place.relative}.`
      }),
  })
}

/** The model only ever saw a marker, so writing back what it read would destroy the secret. */
async function refuseLosingSecrets(
  workspace: Workspace,
  place: Place,
  { before, after }: Change,
): Promise<void> {
  const old = before && decodeText(before)
  if (!old || countMarkers(decodePart(after, old.form)) <= countMarkers(old.text)) return
  if (!(await workspace.holdsSecret(old.text))) return
  throw new ToolFailure(
    `That would save a [REDACTED] marker over a real secret in ${place.relative}. Nothing was changed. Use edit_file on the parts around it.`,
  )
}

const turns = new Map<string, Promise<unknown>>()

/** Two changes to one file at once would both start from the old bytes, and one would be lost. */
async function inTurn(place: Place, work: () => Promise<string>): Promise<string> {
  const turn = Promise.allSettled([turns.get(place.absolute)]).then(work)
  turns.set(place.absolute, turn)
  try {
    return await turn
  } finally {
    if (turns.get(place.absolute) === turn) turns.delete(place.absolute)
  }
}

function previewOf(place: Place, { before, after }: Change): Preview {
  const old = before && decodeText(before)
  const form = old?.form ?? PLAIN_UTF8
  const oldText = old?.text ?? ''
  const newText = decodePart(after.subarray(bomOf(form).length), form)
  const name = shownPath(place)
  const hunks =
    structuredPatch('', '', oldText, newText, '', '', { context: CONTEXT_LINES, timeout: MAX_DIFF_MS })
      ?.hunks ?? wholeReplacement(oldText, newText)
  const lines = hunks.flatMap((hunk) => hunk.lines)
  const countOf = (sign: string) => lines.filter((line) => line.startsWith(sign)).length
  const count = plural(Math.max(countOf('+'), countOf('-')), 'line')
  let title = `Change ${count} of ${name}`
  if (!before) title = `Create ${name} with ${count}`
  else if (!old) title = `Replace the binary file ${name} (${formatBytes(before.length)}) with ${count}`
  // The library would write accents in a name as octal escapes.
  const body = formatPatch(
    { oldFileName: '', newFileName: '', oldHeader: '', newHeader: '', hunks },
    OMIT_HEADERS,
  )
  const text = `--- ${before ? `a/${name}` : '/dev/null'}\n+++ b/${name}\n${body}`
  return { title, text, format: 'diff', binding: digest(title, before ?? '', after) }
}

function wholeReplacement(oldText: string, newText: string): StructuredPatch['hunks'] {
  const removed = side('-', oldText)
  const added = side('+', newText)
  const lines = removed.lines.concat(added.lines)
  return [{ oldStart: 1, oldLines: removed.count, newStart: 1, newLines: added.count, lines }]
}

function side(sign: string, text: string): { lines: string[]; count: number } {
  const lines = text.split('\n').map((line) => sign + line)
  if (text === '' || text.endsWith('\n')) return { lines: lines.slice(0, -1), count: lines.length - 1 }
  return { lines: [...lines, '\\ No newline at end of file'], count: lines.length }
}
