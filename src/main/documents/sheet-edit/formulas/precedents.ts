// Which cells a formula may read, whether or not it can be worked out here. It errs towards too many.
import { around, type Book, type Computed, type SheetArea, type Table } from '../model.ts'
import { MAX_ROWS, WHOLE_SHEET } from '../../../../shared/text/cells.ts'
import { targetOf } from './references.ts'
import { childrenOf, type Node, parseFormula } from './syntax.ts'

/** Their values change with no edit. */
const VOLATILE = new Set(['NOW', 'TODAY', 'RAND', 'RANDBETWEEN', 'RANDARRAY', 'CELL', 'INFO'])
/** The formula does not say which cells they read. */
const READ_ANYTHING = new Set(['INDIRECT', 'SHEETS'])
const MEASURES = new Set(['ROW', 'COLUMN', 'ROWS', 'COLUMNS'])

export interface Precedents {
  areas: SheetArea[]
  /** Those of them that it names by address, and not through a table. */
  addressed?: SheetArea[]
  readsAnything?: boolean
  isVolatile?: boolean
  /** It changes if one of these grows. */
  tables?: Table[]
}

export function precedentsOf(cell: Computed, book: Book, withAddressed = false): Precedents {
  const found: Precedents = { areas: [] }
  const openNames = new Set<string>()

  function inFormula(formula: string): SheetArea[] {
    if (openNames.has(formula)) return []
    openNames.add(formula)
    try {
      return inNode(parseFormula(formula))
    } catch {
      found.readsAnything = true
      return []
    } finally {
      openNames.delete(formula)
    }
  }

  function inNode(node: Node): SheetArea[] {
    if (node?.type === 'ReferenceIdentifier') {
      const target = targetOf(node, cell, book)
      if ('table' in target && target.table) (found.tables ??= []).push(target.table)
      else if (target.kind === 'cells' && withAddressed) (found.addressed ??= []).push(...target.areas)
      if (target.kind !== 'name') return target.kind === 'cells' ? target.areas : []
      return target.isRelative ? wholeSheets(inFormula(target.formula)) : inFormula(target.formula)
    }
    const lists = childrenOf(node).map(inNode)
    const areas = lists.flat()
    if (node?.type === 'BinaryExpression' && node.operator === ':') {
      // Sheets named Q1 and Q4 make `Q1:Q4!B2` look like a range from the cell Q1.
      if (areas.some(({ sheet }) => sheet !== areas[0]?.sheet)) found.readsAnything = true
      return areas.map((area) => ({ ...area, ...areas.reduce(around, area) }))
    }
    if (node?.type !== 'CallExpression' || node.callee.type !== 'Identifier') return areas
    const { name } = node.callee
    if (VOLATILE.has(name)) found.isVolatile = true
    if (READ_ANYTHING.has(name)) found.readsAnything = true
    if (
      MEASURES.has(name) &&
      node.arguments[0]?.type === 'ReferenceIdentifier' &&
      node.arguments[0].kind !== 'name'
    )
      return []
    if (name === 'OFFSET') return [...areas, ...wholeSheets(lists[0] ?? [])]
    if (name === 'SUMIF' || name === 'AVERAGEIF')
      return [...areas, ...reshaped(lists[2] ?? [], lists[0] ?? [])]
    const lambda = cell.sheet.names.get(name.toLowerCase()) ?? book.names.get(name.toLowerCase())
    return lambda === undefined ? areas : [...areas, ...inFormula(lambda)]
  }

  if (cell.array?.kind === 'what-if') found.readsAnything = true
  else found.areas = inFormula(cell.formula)
  return found
}

const wholeSheets = (areas: SheetArea[]): SheetArea[] => areas.map(({ sheet }) => ({ sheet, ...WHOLE_SHEET }))

/** SUMIF totals as many cells as it tests, however few it is given. */
const reshaped = (totalled: SheetArea[], tested: SheetArea[]): SheetArea[] =>
  totalled.flatMap((area) =>
    tested.map(({ top, left, bottom, right }) => ({
      ...area,
      bottom: Math.min(MAX_ROWS, area.top + bottom - top),
      right: area.left + right - left,
    })),
  )
