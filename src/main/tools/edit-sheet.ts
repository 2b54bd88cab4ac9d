import { z } from 'zod'
import type { Preview } from '../../shared/log/events.ts'
import { isWorkbookName } from '../../shared/task/file-kinds.ts'
import { formatCount } from '../../shared/text/format.ts'
import { gridText } from '../../shared/text/grid.ts'
import { decoder } from '../documents/decoder.ts'
import { cellInput, MAX_CELLS_A_CALL } from '../documents/sheet-edit/messages.ts'
import { BoundaryCrossing, ToolFailure } from '../engine/tool.ts'
import type { Place } from '../workspace/confine.ts'
import { digest } from '../workspace/digest.ts'
import { describeKind, kindOf } from '../workspace/file-kind.ts'
import { orMissing } from '../workspace/files.ts'
import { refuseIfOpen } from '../workspace/locks.ts'
import { readWhole } from '../workspace/read.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { changeAction } from './change.ts'
import { defineTool } from './define-tool.ts'
import { editFile } from './edit-file.ts'
import { filePathInput, locate, plainPreview, shownPath } from './file-action.ts'
import { spellingHint } from './hints.ts'
import { readFile } from './read-file.ts'
import { writeFile } from './write-file.ts'

/** Every cell that a call names, with room for those that a table fills. */
const MAX_CELLS_SHOWN = 2 * MAX_CELLS_A_CALL

export const editSheet = defineTool({
  name: 'edit_sheet',
  // It has no `doing`: to the operator and to the rules, it is an edit.
  byDefault: 'allow',
  governs: editFile.governs,
  traits: {
    verb: 'Edit',
    done: 'Edited',
    subject: ['{path}', '· {sheet}'],
    changes: 'part',
    typed: 'cells',
  },
  description:
    'Sets cells of an .xlsx workbook, keeps the rest and recalculates. Creates a missing sheet or workbook.',
  input: z.strictObject({
    path: filePathInput,
    sheet: z.string().optional().describe('Default: the first.'),
    cells: z
      .looseObject({})
      // An empty schema says the same, but a server that makes a grammar of it may allow only objects.
      .meta({ additionalProperties: true })
      .pipe(z.record(z.string(), cellInput))
      .refine((cells) => Object.keys(cells).length > 0, 'names no cell')
      .refine(
        (cells) => Object.keys(cells).length <= MAX_CELLS_A_CALL,
        `at most ${formatCount(MAX_CELLS_A_CALL)} a call`,
      )
      .describe(
        '{"A2": "text", "B2": 4.5, "C2": {"formula": "SUM(B2:B9)"}, "D2": {"date": "2026-03-04"}, "E2": null}',
      ),
  }),
  async prepare({ path: given, sheet, cells }, { workspace }) {
    const place = await locate(workspace, given)
    const name = place.relative
    // The values of its formulas tell what is in the file.
    const uses = { reads: [name], writes: [name], standsFor: [editFile.name, writeFile.name, readFile.name] }
    return changeAction(workspace, place, uses, async (signal) => {
      const before = await readWorkbook(workspace, place)
      const bytes = before?.length ? before : undefined
      const request = { name, bytes, sheet: sheet || undefined, cells }
      const edited = await decoder.run('editSheet', request, signal)
      const after = Buffer.from(edited.bytes)
      await refuseIfOpen(place)
      const hint = before ? '' : await spellingHint(workspace, place)
      const note = [hint, edited.note].filter(Boolean).join(' ')
      const preview = () => previewOf(place, before, after)
      const { written, replaced } = edited
      return { before, after, note, binary: { written, replaced, preview } }
    })
  },
})

/** Undefined if it is yet to be created. */
async function readWorkbook({ reach }: Workspace, place: Place): Promise<Buffer | undefined> {
  const name = place.relative
  const refuse = (why: string) => new ToolFailure(`Cannot edit ${name}: ${why}. Nothing was changed.`)
  if (/\.(csv|tsv|txt)$/i.test(name)) throw refuse('it is text. Use edit_file or write_file')
  const cure = 'Write a new .xlsx, or have a person save this one as .xlsx'
  if (!isWorkbookName(name)) throw refuse(`only .xlsx and .xlsm can be edited. ${cure}`)
  const bytes = await orMissing(readWhole(place))
  if (!bytes?.length) {
    if (/\.xlt.$/i.test(name)) throw refuse('a template cannot be created. Name it .xlsx')
    return bytes
  }
  const kind = kindOf(bytes)
  if (kind !== 'zip')
    throw refuse(`it is ${kind ? describeKind(kind) : 'not a workbook'}, whatever its name. ${cure}`)
  if (!reach.isAppendOnly(name)) return bytes
  throw new BoundaryCrossing(
    `${name} is append-only, and any edit rewrites a workbook. Put the new rows in another file.`,
    reach.remedyForLoss(name),
  )
}

async function previewOf(place: Place, before: Buffer | undefined, after: Buffer): Promise<Preview> {
  const request = {
    name: place.relative,
    before: before?.length ? before : null,
    after,
    most: MAX_CELLS_SHOWN,
  }
  const grid = await decoder.run('compare', request)
  const title = `${before ? 'Change cells of' : 'Create'} ${shownPath(place)}`
  return { ...plainPreview(title, gridText(grid), digest(before ?? '')), grid }
}
