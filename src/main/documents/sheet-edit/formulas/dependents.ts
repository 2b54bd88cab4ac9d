// Follows a change to every formula that it can reach.
import { MAX_COLUMNS, MAX_ROWS, rangesOverlap } from '../../../../shared/text/cells.ts'
import type { Computed, Sheet, SheetArea, Site } from '../model.ts'
import type { Precedents } from './precedents.ts'

/** The ranges over one span of columns. Rows are a binary tree, and a range is filed under the few nodes that cover it. */
interface Span {
  left: number
  right: number
  nodes: Map<number, Computed[]>
}

class Readers {
  readonly #spans = new Map<Sheet, Map<number, Span>>()

  add(cell: Computed, { sheet, top, left, bottom, right }: SheetArea): void {
    const spans = this.#spans.get(sheet) ?? new Map<number, Span>()
    const key = left * MAX_COLUMNS + right
    const span = spans.get(key) ?? { left, right, nodes: new Map<number, Computed[]>() }
    this.#spans.set(sheet, spans.set(key, span))
    const file = (node: number) => span.nodes.get(node)?.push(cell) ?? span.nodes.set(node, [cell])
    for (let low = MAX_ROWS + top - 1, high = MAX_ROWS + bottom; low < high; low >>= 1, high >>= 1) {
      if (low & 1) file(low++)
      if (high & 1) file(--high)
    }
  }

  /** Each is given once, so that a total is not found again for every cell that it reads. */
  *take({ sheet, row, column }: Site): Generator<Computed> {
    for (const { left, right, nodes } of this.#spans.get(sheet)?.values() ?? []) {
      if (column < left || column > right) continue
      for (let node = MAX_ROWS + row - 1; node > 0; node >>= 1) {
        const readers = nodes.get(node)
        if (readers && nodes.delete(node)) yield* readers
      }
    }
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
