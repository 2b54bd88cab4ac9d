// Keeps an edit from writing over cells that were filled after the model read the workbook, as by another item.
import { clip } from '../../shared/text/format.ts'
import type { Shown } from '../../shared/log/shown.ts'
import type { Edited } from '../documents/sheet-edit/messages.ts'
import { type Sight, ToolFailure } from '../engine/tool.ts'
import { versionOf } from './known.ts'

const MAX_EDITS_KEPT = 200

/** By the version that each made. With them, items that keep to their own cells need not read again. */
const edits = new Map<string, { from: string; cells: string[] }>()

/** Undefined if anything but our edits came between. */
function setSince(known: string, current: string): Set<string> | undefined {
  const passed = new Map<string, string[]>()
  for (let version = current; version !== known;) {
    const edit = edits.get(version)
    if (!edit || passed.has(version)) return undefined
    passed.set(version, edit.cells)
    version = edit.from
  }
  return new Set([...passed.values()].flat())
}

export function refuseUnseenCells(
  { shown, step }: Sight,
  path: string,
  before: Buffer,
  written: Edited['written'],
): void {
  const known = shown.get(path)
  if (!known?.version) return
  // The result of a read in this same reply has not reached the model yet.
  const set = known.foundChanged === step ? undefined : setSince(known.version, versionOf(before))
  const unseen = written.filter(({ cell, wasFilled }) => wasFilled && (set?.has(cell) ?? true))
  if (unseen.length === 0) return
  const cells = clip(unseen.map(({ cell }) => cell).join(', '), 200)
  throw new ToolFailure(
    `Not written: ${path} has changed since you last saw it, and this would replace what is now in ${cells}. Read it again, then edit in a later reply.`,
  )
}

/** An edit shows the model nothing of what somebody else had changed. */
export function afterSetting(
  { shown }: Sight,
  path: string,
  before: Buffer | undefined,
  after: Buffer,
  written: Edited['written'],
): Shown[] {
  const [from, version] = [before && versionOf(before), versionOf(after)]
  if (from && from !== version) edits.set(version, { from, cells: written.map(({ cell }) => cell) })
  for (const oldest of [...edits.keys()].slice(0, -MAX_EDITS_KEPT)) edits.delete(oldest)
  const known = shown.get(path)
  return !from || known?.version === from ? [{ ...known, path, version }] : []
}
