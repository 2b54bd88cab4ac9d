// Follows a change to every formula that it can reach.
import { MAX_COLUMNS, MAX_ROWS, rangesOverlap } from '../../../../shared/text/cells.ts'
import type { Computed, Sheet, SheetArea, Site } from '../model.ts'
import type { Precedents } from './precedents.ts'

const LEVELS = Math.log2(MAX_ROWS) + 1

interface Reader {
  cell: Computed
  left: number
  right: number
}

/** The rows of each sheet as a binary tree. A range is filed under the few nodes that cover its rows. */
class Readers {
  readonly #trees = new Map<Sheet, Map<number, Reader[]>>()

  add(cell: Computed, { sheet, top, left, bottom, right }: SheetArea): void {
    const tree = this.#trees.get(sheet) ?? new Map<number, Reader[]>()
    this.#trees.set(sheet, tree)
    const reader = { cell, left, right }
    const file = (node: number) => tree.get(node)?.push(reader) ?? tree.set(node, [reader])
    for (let low = MAX_ROWS + top - 1, high = MAX_ROWS + bottom; low < high; low >>= 1, high >>= 1) {
      if (low & 1) file(low++)
      if (high & 1) file(--high)
    }
  }

  /** Each is given once, so that a total is not found again for every cell that it reads. */
  take({ sheet, row, column }: Site): Computed[] {
    const tree = this.#trees.get(sheet)
    if (!tree) return []
    const taken: Computed[] = []
    for (let level = 0; level < LEVELS; level++) {
      const node = (MAX_ROWS + row - 1) >> level
      const isHit = ({ left, right }: Reader) => column >= left && column <= right
      const readers = tree.get(node)
      if (!readers?.some(isHit)) continue
      for (const reader of readers) if (isHit(reader)) taken.push(reader.cell)
      tree.set(
        node,
        readers.filter((reader) => !isHit(reader)),
      )
    }
    return taken
  }
}

/** `reached` and all that depends on it or on `changed`. */
export function dependentsOf(
  formulas: ReadonlyMap<Computed, Precedents>,
  changed: Site[],
  reached: Computed[],
): Set<Computed> {
  const found = new Set(reached)
  if (changed.length + reached.length === 0) return found
  const readers = new Readers()
  for (const [cell, { areas, readsAnything }] of formulas) {
    if (readsAnything) found.add(cell)
    for (const area of areas) readers.add(cell, area)
  }
  for (const site of changed) for (const cell of readers.take(site)) found.add(cell)
  // A set's loop also visits what is added on the way.
  for (const cell of found) {
    for (const reader of readers.take(cell)) found.add(reader)
    if (!isSpillStart(cell)) continue
    const room = roomToSpill(cell)
    for (const [reader, { areas }] of formulas)
      if (areas.some((area) => area.sheet === cell.sheet && rangesOverlap(area, room))) found.add(reader)
  }
  return found
}

export const isSpillStart = ({ array, row, column }: Computed): boolean =>
  array?.kind === 'spill' && array.area.top === row && array.area.left === column

/** A spill may grow until it meets a cell that holds something. */
export function roomToSpill({ sheet, row, column, array }: Computed): SheetArea {
  const { bottom = row, right = column } = array?.area ?? {}
  const below = sheet.rows.findIndex((_, at) => at > bottom && sheet.at(at, column) !== null)
  const beside = sheet.rows[row]?.findIndex((_, at) => at > right && sheet.at(row, at) !== null) ?? -1
  return {
    sheet,
    top: row,
    left: column,
    bottom: below < 0 ? MAX_ROWS : below - 1,
    right: beside < 0 ? MAX_COLUMNS : beside - 1,
  }
}
