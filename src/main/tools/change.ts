// What the tools that change a file share: each works out its new bytes, which are then shown or written.
import { lstat } from 'node:fs/promises'
import type { Preview } from '../../shared/log/events.ts'
import { isWorkbookName } from '../../shared/task/file-kinds.ts'
import { formatBytes, plural } from '../../shared/text/format.ts'
import type { Edited } from '../documents/sheet-edit/messages.ts'
import { digest } from '../workspace/digest.ts'
import { describeKind, kindOf } from '../workspace/file-kind.ts'
import { BoundaryCrossing, ToolFailure, type Action, type Sight } from '../engine/tool.ts'
import { countMarkers } from '../redaction/redactor.ts'
import type { FileUse } from '../guards/subject.ts'
import type { Place } from '../workspace/confine.ts'
import { MAX_CHANGED_BYTES, readWhole } from '../workspace/read.ts'
import { bomOf, decodePart, decodeText, PLAIN_UTF8 } from '../workspace/text.ts'
import { NO_FILE, unifiedDiff } from '../workspace/text-diff.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { fileAction, shownPath, writeAt } from './file-action.ts'
import { afterEdit, afterWrite, droppedUnread } from './known.ts'
import { afterSetting, refuseUnseenCells } from './known-cells.ts'
import { lossOf } from './overwrote.ts'
import { turnsByKey } from '../workspace/turns.ts'

export interface Change {
  /** Undefined for a new file. */
  before: Buffer | undefined
  after: Buffer
  /** The model typed all of `after`, in place of `before`. */
  isWhole?: true
  /** What the result says before the file's name, and after it. */
  verb?: string
  note?: string
  /** For a workbook: the cells that the change sets, the text that it replaces, and what a person is shown. */
  binary?: Pick<Edited, 'written' | 'replaced'> & { preview(): Preview | Promise<Preview> }
}

/** The model reads a spreadsheet as text, and writing that text back would destroy it. */
export async function readToChange(place: Place): Promise<Buffer> {
  const bytes = await readWhole(place)
  const kind = kindOf(bytes)
  if (!kind) return bytes
  const cure = isWorkbookName(place.relative)
    ? 'Use edit_sheet.'
    : 'Write a new file, such as a .csv or .txt.'
  throw new ToolFailure(
    `${place.relative} is not a text file: it is ${describeKind(kind)}, which text would destroy. Nothing was changed. ${cure}`,
  )
}

export const tooLarge = (name: string): ToolFailure =>
  new ToolFailure(`${name} would be over ${formatBytes(MAX_CHANGED_BYTES)}. Split it up.`)

export function changeAction(
  workspace: Workspace,
  place: Place,
  uses: FileUse,
  plan: (signal?: AbortSignal) => Promise<Change>,
): Action {
  const name = place.relative
  const checkedPlan = async (sight?: Sight, signal?: AbortSignal) => {
    const change = await plan(signal)
    const { before, after, isWhole } = change
    if (after.length > MAX_CHANGED_BYTES) throw tooLarge(name)
    refuseAllButGrowth(workspace, name, change)
    if (sight && before && change.binary) refuseUnseenCells(sight, name, before, change.binary.written)
    const dropped =
      sight && isWhole && before && !before.equals(after) ? droppedUnread(sight, name, before, after) : []
    await refuseLosingSecrets(workspace, place, change)
    return { ...change, dropped, links: before ? (await lstat(place.absolute)).nlink - 1 : 0 }
  }
  return fileAction(workspace, {
    doing: `write ${name}`,
    places: [place],
    uses,
    async preview(sight) {
      const change = await checkedPlan(sight)
      if (!change.binary) return previewOf(place, change, change.links)
      const preview = await change.binary.preview()
      if (change.links === 0) return preview
      const note = linkNote(change.links)
      return { ...preview, text: `${note}\n${preview.text}`, binding: digest(note, preview.binding) }
    },
    run: (context) =>
      inTurn(place.absolute, async () => {
        const { before, after, isWhole, verb, note, binary, dropped, links } = await checkedPlan(
          context,
          context.signal,
        )
        const isPart = before && !isWhole
        const shown = binary
          ? afterSetting(context, name, before, after, binary.written)
          : isPart
            ? afterEdit(context, name, before, after)
            : [afterWrite(name, after)]
        if (before?.equals(after))
          return { text: `${name} already has that content; nothing changed.`, shown }
        const loss = await lossOf(workspace, context, name, dropped)
        context.signal.throwIfAborted()
        await writeAt(workspace, place, after)
        const done = `${verb ?? (before ? 'Changed' : 'Created')} ${name}.`
        const text = [done, note, linkNote(links), loss?.forModel].filter(Boolean).join(' ')
        return { text, shown, overwrote: loss?.forOperator }
      }),
  })
}

/** A write puts a new file in the old one's place, so that it is atomic and reaches nothing outside the folder. */
const linkNote = (links: number): string =>
  links > 0 ? `This splits a hard link: the old content stays under ${plural(links, 'other name')}.` : ''

function refuseAllButGrowth({ reach }: Workspace, name: string, { before, after }: Change): void {
  if (!before || !reach.isAppendOnly(name) || after.subarray(0, before.length).equals(before)) return
  throw new BoundaryCrossing(
    `${name} is append-only: what is in it must stay. Add to it with write_file and append: true.`,
    reach.remedyForLoss(name),
  )
}

/** The model only ever saw a marker, so writing back what it read would destroy the secret. */
async function refuseLosingSecrets(
  workspace: Workspace,
  place: Place,
  { before, after, binary }: Change,
): Promise<void> {
  const old = before && !binary ? decodeText(before) : undefined
  const pieces = old ? [{ before: old.text, after: decodePart(after, old.form) }] : (binary?.replaced ?? [])
  for (const piece of pieces) {
    if (countMarkers(piece.after) <= countMarkers(piece.before)) continue
    if (!(await workspace.holdsSecret(piece.before))) continue
    const cure = binary ? 'Leave that cell out.' : 'Use edit_file on the parts around it.'
    throw new ToolFailure(
      `That would save a [REDACTED] marker over a real secret in ${place.relative}. Nothing was changed. ${cure}`,
    )
  }
}

/** Two changes to one file at once would both start from the old bytes, and one would be lost. */
const inTurn = turnsByKey()

function previewOf(place: Place, { before, after }: Change, links: number): Preview {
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
  // Words before a diff's heading are no part of it.
  const text = links > 0 ? `${linkNote(links)}\n${diff.text}` : diff.text
  return { title, text, format: 'diff', binding: digest(title + linkNote(links), before ?? '', after) }
}
