// Whether a formula plainly gives a date. Excel then gives its cell a date format, or it would show 46084.
import type { Book, Computed, Site } from '../model.ts'
import { targetOf } from './references.ts'
import { type Node, parseFormula } from './syntax.ts'

const GIVE_DATES = new Set(['DATE', 'DATEVALUE', 'EDATE', 'EOMONTH', 'TODAY', 'WORKDAY'])

export function givesDate(cell: Computed, book: Book, showsDate: (site: Site) => boolean): boolean {
  const datesIn = (nodes: Node[]) => nodes.filter(isDate).length
  function isDate(node: Node): boolean {
    switch (node?.type) {
      case 'ReferenceIdentifier': {
        const target = targetOf(node, cell, book)
        const [area] = target.kind === 'cells' ? target.areas : []
        return area !== undefined && showsDate({ sheet: area.sheet, row: area.top, column: area.left })
      }
      case 'BinaryExpression': {
        const [first = null, second = null] = node.arguments
        // Anything but a plain number might be a date too, and the result a count of days.
        if (node.operator === '-') return isDate(first) && second?.type === 'Literal'
        return node.operator === '+' && datesIn(node.arguments) === 1
      }
      case 'CallExpression': {
        const { name } = node.callee
        if (name === 'IF') return datesIn(node.arguments.slice(1)) > 0
        return ['MIN', 'MAX', 'IFERROR'].includes(name) ? datesIn(node.arguments) > 0 : GIVE_DATES.has(name)
      }
      default:
        return false
    }
  }
  try {
    return isDate(parseFormula(cell.formula))
  } catch {
    // A table may fill its rows with a formula that is not understood.
    return false
  }
}
