// What write_file and edit_file share: both work out a file's new bytes, then show or write them.
import type { Preview } from '../../shared/log/events.ts'
import { formatBytes, plural } from '../../shared/text/format.ts'
import { digest } from '../workspace/digest.ts'
import { describeKind, kindOf } from '../workspace/file-kind.ts'
import { ToolFailure, type Action } from '../engine/tool.ts'
import { countMarkers } from '../redaction/redactor.ts'
import type { FileUse } from '../guards/subject.ts'
import { writeAtomically } from '../workspace/atomic-write.ts'
import type { Place } from '../workspace/confine.ts'
import { withParents } from '../workspace/files.ts'
import { MAX_CHANGED_BYTES, readWhole } from '../workspace/read.ts'
import { bomOf, decodePart, decodeText, PLAIN_UTF8 } from '../workspace/text.ts'
import { NO_FILE, unifiedDiff } from '../workspace/text-diff.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { fileAction, refuseSavedOver, shownPath } from './file-action.ts'
import { turnsByKey } from '../workspace/turns.ts'

export interface Change {
  /** Undefined for a new file. */
  before: Buffer | undefined
  after: Buffer
}

/** The model reads a spreadsheet as text, and writing that text back would destroy it. */
export async function readToChange(place: Place): Promise<Buffer> {
  const bytes = await readWhole(place)
  const kind = kindOf(bytes)
  if (!kind) return bytes
  throw new ToolFailure(
    `${place.relative} is not a text file: it is ${describeKind(kind)}, which text would destroy. Nothing was changed. Write a new file, such as a .csv or .txt.`,
  )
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
      inTurn(place.absolute, async () => {
        const { before, after } = await checkedPlan()
        if (before?.equals(after)) return `${place.relative} already has that content; nothing changed.`
        signal.throwIfAborted()
        const lastLook = (): void => refuseSavedOver(workspace, place)
        await withParents(place.absolute, () => writeAtomically(place.absolute, after, lastLook))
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

/** Two changes to one file at once would both start from the old bytes, and one would be lost. */
const inTurn = turnsByKey()

function previewOf(place: Place, { before, after }: Change): Preview {
  const old = before && decodeText(before)
  const form = old?.form ?? PLAIN_UTF8
  const oldText = old?.text ?? ''
  const newText = decodePart(after.subarray(bomOf(form).length), form)
  const name = shownPath(place)
  const diff = unifiedDiff(oldText, newText, before ? `a/${name}` : NO_FILE, `b/${name}`)
  const count = plural(Math.max(diff.added, diff.removed), 'line')
  let title = `Change ${count} of ${name}`
  if (!before) title = `Create ${name} with ${count}`
  else if (!old) title = `Replace the binary file ${name} (${formatBytes(before.length)}) with ${count}`
  return { title, text: diff.text, format: 'diff', binding: digest(title, before ?? '', after) }
}
