// Gives each formula that depends on an edit its new value, or none.
import { rangesOverlap } from '../../../../shared/text/cells.ts'
import {
  type Book,
  Computed,
  type Entry,
  type SheetArea,
  type Site,
  sizeOf,
  type Table,
  type Value,
} from '../model.ts'
import { dependentsOf, isSpillStart, roomToSpill } from './dependents.ts'
import { type Cells, evaluate } from './evaluate.ts'
import { precedentsOf } from './precedents.ts'
import { asGrid, fail, type Grid, type Result, Unsure, unsure } from './values.ts'

/** About one for each cell that is read. It keeps an edit to a few seconds. */
const MAX_WORK = 60_000_000
/** A longer chain of formulas is taken in stretches, or it would overflow the stack. */
const MAX_DEPTH = 40

export const CIRCULAR = new Unsure('it is in a circular reference, or reads one')
const TOO_MUCH = new Unsure('there was too much to calculate')

export type Outcome = Value | Unsure

export function recalculate(book: Book, changed: Site[], grown: Table[]): Map<Computed, Outcome> {
  const all = book.sheets.flatMap((sheet) => sheet.computed())
  const formulas = new Map(all.map((cell) => [cell, precedentsOf(cell, book)]))
  const typed = changed
    .map(({ sheet, row, column }) => sheet.at(row, column))
    .filter((entry) => entry instanceof Computed)
  const ofGrown = all.filter((cell) => formulas.get(cell)?.tables?.some((table) => grown.includes(table)))
  const affected = dependentsOf(formulas, changed, [...typed, ...ofGrown])
  if (affected.size === 0) return new Map()
  const volatile = dependentsOf(
    formulas,
    [],
    all.filter((cell) => formulas.get(cell)?.isVolatile),
  )
  const isTrusted = (cell: Computed): boolean =>
    !affected.has(cell) &&
    !volatile.has(cell) &&
    book.distrusts !== 'all' &&
    (book.distrusts !== 'zeros' || cell.value !== 0)
  const calculation = new Calculation(book, isTrusted)
  calculation.settleSpills(
    all.filter((cell) => isSpillStart(cell) && (!isTrusted(cell) || cell.value === undefined)),
  )
  return new Map(all.filter((cell) => affected.has(cell)).map((cell) => [cell, calculation.outcomeOf(cell)]))
}

const TOO_DEEP = new Error('too deep')

class Calculation implements Cells {
  readonly book: Book
  readonly #isTrusted: (cell: Computed) => boolean
  readonly #outcomes = new Map<Computed, Outcome>()
  readonly #arrays = new Map<object, Result>()
  /** The formulas that are being worked out, each waiting for the next. */
  readonly #waiting: Computed[] = []
  readonly #isWaiting = new Set<Computed>()
  /** Empty cells that a spill may fill. */
  #unsettled: SheetArea[] = []
  #depth = 0
  #work = 0

  constructor(book: Book, isTrusted: (cell: Computed) => boolean) {
    this.book = book
    this.#isTrusted = isTrusted
  }

  spend(steps: number): void {
    this.#work += steps
    if (this.#work > MAX_WORK) fail(TOO_MUCH)
  }

  readerOf(area: SheetArea): Grid['at'] {
    const { sheet, top, left } = area
    this.spend(this.#unsettled.length)
    if (this.#unsettled.some((room) => room.sheet === sheet && rangesOverlap(room, area)))
      unsure('it reads cells that a formula may spill into')
    return (row, column) => this.#valueIn(sheet.at(top + row, left + column))
  }

  #valueIn(entry: Entry): Value {
    this.spend(1)
    if (!(entry instanceof Computed)) return entry
    const known = this.#outcomes.get(entry)
    if (known === undefined && entry.value !== undefined && this.#isTrusted(entry)) return entry.value
    const outcome = known ?? this.#enter(entry)
    return outcome instanceof Unsure ? fail(outcome) : outcome
  }

  /** Until a spill is known to keep its size, nothing is known of the cells around it. */
  settleSpills(spills: Computed[]): void {
    const unsettled = spills.filter((cell) => this.outcomeOf(cell) instanceof Unsure)
    this.#unsettled = unsettled.map(roomToSpill)
    this.#outcomes.clear()
    this.#arrays.clear()
    // Those that read such cells are unsettled in turn.
    if (unsettled.length > 0)
      for (const cell of spills)
        if (this.outcomeOf(cell) instanceof Unsure) this.#unsettled.push(roomToSpill(cell))
  }

  outcomeOf(cell: Computed): Outcome {
    if (!this.#outcomes.has(cell)) this.#wait(cell)
    for (let next = this.#waiting.at(-1); next; next = this.#waiting.at(-1)) {
      this.#depth = 0
      try {
        this.#finish(next)
      } catch (error) {
        if (error !== TOO_DEEP) throw error
      }
    }
    return this.#outcomes.get(cell) ?? TOO_MUCH
  }

  #wait(cell: Computed): void {
    this.#waiting.push(cell)
    this.#isWaiting.add(cell)
  }

  #enter(cell: Computed): Outcome {
    if (this.#isWaiting.has(cell)) return CIRCULAR
    this.#wait(cell)
    if (++this.#depth > MAX_DEPTH) throw TOO_DEEP
    const outcome = this.#finish(cell)
    this.#depth--
    return outcome
  }

  /** `cell` is the last that is waiting. */
  #finish(cell: Computed): Outcome {
    let outcome: Outcome
    try {
      outcome = this.#valueOf(cell) ?? 0
    } catch (error) {
      if (error === TOO_DEEP) throw error
      // Whatever else goes wrong, such as a library that overflows the stack, costs one value and not the edit.
      outcome = error instanceof Unsure ? error : new Unsure('it could not be worked out')
    }
    this.#waiting.pop()
    this.#isWaiting.delete(cell)
    this.#outcomes.set(cell, outcome)
    return outcome
  }

  #valueOf(cell: Computed): Value {
    this.spend(100)
    if (this.book.roundsToShown) unsure('the workbook rounds values to their formats')
    const { array, sheet } = cell
    if (!array) return asGrid(evaluate(cell, this)).at(0, 0)
    const { area, kind } = array
    if (kind === 'what-if') unsure('it is part of a what-if table')
    const first = sheet.at(area.top, area.left)
    const result = this.#arrays.get(array) ?? evaluate(first instanceof Computed ? first : cell, this)
    this.#arrays.set(array, result)
    const grid = asGrid(result)
    if (grid.size !== sizeOf(area) || grid.height !== area.bottom - area.top + 1)
      if (kind === 'spill' || sizeOf(area) > 1) unsure('it gives several values')
    return grid.at(cell.row - area.top, cell.column - area.left)
  }
}
