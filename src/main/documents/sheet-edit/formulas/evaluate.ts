// Works out one formula. Throws Unsure wherever Excel might come to another value.
import type { BinaryExpression, CallExpression, ReferenceIdentifier } from '@borgar/fx/xlsx'
import { around, type Book, CellError, type Computed, type SheetArea, type Value } from '../model.ts'
import { FUNCTIONS } from './functions.ts'
import { arithmetic, type Operator, OPERATORS } from './operators.ts'
import { targetOf } from './references.ts'
import { Arguments, signatureOf } from './signature.ts'
import { bare, type Node, parseFormula } from './syntax.ts'
import {
  caught,
  fail,
  Grid,
  lastSum,
  MAX_TEXT_LENGTH,
  NAME,
  NUM,
  type Result,
  toNumber,
  unlessError,
  unsure,
  VALUE,
} from './values.ts'

const MAX_NAME_DEPTH = 20
const MAX_ARRAY_CELLS = 1_100_000
const LAST_SUMS: Record<string, Operator> = {
  '+': arithmetic(lastSum),
  '-': arithmetic((a, b) => lastSum(a, -b)),
}
/** They take a range as it is unless the whole formula is an array formula, even inside SUMPRODUCT. */
const CHOOSERS = new Set(['IF', 'IFS', 'IFERROR', 'IFNA', 'CHOOSE', 'SWITCH', 'INDEX', 'VLOOKUP', 'HLOOKUP'])
const ACROSS_SHEETS = new Set(['SUM', 'AVERAGE', 'MIN', 'MAX', 'COUNT', 'COUNTA', 'PRODUCT'])

export interface Cells {
  book: Book
  readerOf(area: SheetArea): Grid['at']
  /** Counts work against the limit for one edit. */
  spend(steps: number): void
}

interface Scope {
  /**
   * What becomes of a range where one value is wanted. In an ordinary formula Excel takes the cell in the formula's
   * own row or column, and in an array it takes each in turn. Inside a range argument, it depends on the function.
   */
  ranges: 'own row' | 'each' | 'unknown'
  variables: ReadonlyMap<string, Result>
  nameDepth: number
}

export function evaluate(cell: Computed, cells: Cells): Result {
  const { book } = cells
  const context = { book, site: cell }
  const root = parsed(cell.formula)

  function gridOf(area: SheetArea): Grid {
    const { top, left, bottom, right } = area
    return new Grid(bottom - top + 1, right - left + 1, cells.readerOf(area), area)
  }

  function resultOf(node: Node, scope: Scope): Result {
    cells.spend(10)
    switch (node?.type) {
      case undefined:
        return null
      case 'Literal':
        return node.value
      case 'ErrorLiteral':
        return new CellError(node.value)
      case 'ReferenceIdentifier':
        return referred(node, scope)
      case 'ArrayExpression': {
        const rows = node.elements.map((row) => row.map((element) => single(resultOf(element, scope))))
        return new Grid(rows.length, rows[0]?.length ?? 0, (row, column) => rows[row]?.[column] ?? null)
      }
      case 'UnaryExpression': {
        const [inner = null] = node.arguments
        if (node.operator === '+') return resultOf(inner, scope)
        if (node.operator !== '-' && node.operator !== '%')
          return unsure(`${node.operator} is not worked out`)
        const by = node.operator === '-' ? -1 : 100
        return each([operand(inner, scope)], ([value = null]) => toNumber(value) / by)
      }
      case 'BinaryExpression':
        return combined(node, scope)
      case 'CallExpression':
        return called(node, scope)
      case 'LetExpression': {
        const variables = new Map(scope.variables)
        const inner: Scope = { ...scope, variables, ranges: cell.array ? 'each' : 'unknown' }
        for (const { id, init } of node.declarations)
          variables.set(bare(id.name).toLowerCase(), resultOf(init, inner))
        return resultOf(node.body, inner)
      }
      default:
        return unsure('LAMBDA is not worked out')
    }
  }

  function referred(node: ReferenceIdentifier, scope: Scope): Result {
    const variable = node.kind === 'name' ? scope.variables.get(bare(node.value).toLowerCase()) : undefined
    if (variable !== undefined) return variable
    const target = targetOf(node, cell, book)
    switch (target.kind) {
      case 'cells': {
        const [area, second] = target.areas
        const isPlain = area && !second && !/\.:|:\./.test(node.value)
        return isPlain ? gridOf(area) : unsure(`${node.value} is not worked out here`)
      }
      case 'name':
        if (target.isRelative || scope.nameDepth > MAX_NAME_DEPTH)
          unsure(`the name ${node.value} is not fixed`)
        return resultOf(parsed(target.formula), {
          ranges: 'each',
          variables: new Map(),
          nameDepth: scope.nameDepth + 1,
        })
      case 'missing':
        return target.isName ? NAME : unsure(`there is no ${target.what}`)
      default:
        return unsure('it reads another workbook')
    }
  }

  /** Gives a grid only if the operation is to be done for each of its cells. */
  function operand(node: Node, scope: Scope): Result {
    const result = resultOf(node, scope)
    if (!(result instanceof Grid) || result.size === 1) return single(result)
    const { area, width, height } = result
    if (!area || scope.ranges === 'each') return result
    if (scope.ranges === 'unknown' || (width > 1 && height > 1))
      unsure('it has a range where one value belongs')
    const [row, column] = width === 1 ? [cell.row - area.top, 0] : [0, cell.column - area.left]
    return row >= 0 && row < height && column >= 0 && column < width ? result.at(row, column) : VALUE
  }

  function each(operands: Result[], run: (values: Value[]) => Result): Result {
    const grids = operands.filter((result) => result instanceof Grid)
    if (grids.length === 0) return checked(() => run(operands.map(single)))
    const height = Math.max(...grids.map((grid) => grid.height))
    const width = Math.max(...grids.map((grid) => grid.width))
    if (grids.some((grid) => ![1, height].includes(grid.height) || ![1, width].includes(grid.width)))
      unsure('its ranges differ in size')
    if (height * width > MAX_ARRAY_CELLS) unsure('its array is very large')
    cells.spend(height * width * 3)
    const values = Array.from({ length: height * width }, (_, index) => {
      const [row, column] = [Math.floor(index / width), index % width]
      const given = operands.map((one) =>
        one instanceof Grid ? one.at(row % one.height, column % one.width) : one,
      )
      return single(checked(() => run(given)))
    })
    return new Grid(height, width, (row, column) => values[row * width + column] ?? null)
  }

  function combined(node: BinaryExpression, scope: Scope): Result {
    const run = (node === root && LAST_SUMS[node.operator]) || OPERATORS[node.operator]
    if (run) {
      const operands = node.arguments.map((side) => operand(side, scope))
      return each(operands, ([a = null, b = null]) => run(a, b))
    }
    if (node.operator !== ':') unsure('it joins or crosses ranges')
    return caught(() => {
      const [a, b] = node.arguments
        .map((side) => unlessError(resultOf(side, scope)))
        .map((end) => (end instanceof Grid ? end.area : undefined))
      return a && b && a.sheet === b.sheet
        ? gridOf({ ...a, ...around(a, b) })
        : unsure('its range has unusual ends')
    })
  }

  function called({ callee: { name }, arguments: written }: CallExpression, scope: Scope): Result {
    const known = FUNCTIONS.get(name) ?? unsure(`${name ?? 'LAMBDA'} is not worked out`)
    const signature = signatureOf(known)
    if (!signature.accepts(written.length)) unsure(`${name} has the wrong number of arguments`)
    const acrossSheets = (node: Node): (Node | Grid)[] => {
      const isAcross = node?.type === 'ReferenceIdentifier' && /:.*!/.test(node.value)
      const target = isAcross ? targetOf(node, cell, book) : undefined
      return target?.kind === 'cells' ? target.areas.map(gridOf) : [node]
    }
    const nodes = ACROSS_SHEETS.has(name) ? written.flatMap(acrossSheets) : written
    const results: (Result | undefined)[] = []
    const argument = (index: number): Result | undefined => {
      const node = nodes[index]
      if (!node || node instanceof Grid) return node ?? undefined
      const kind = signature.kindAt(index)
      const isUnclear = kind === 'r' || (kind === 'v' && scope.ranges === 'each' && CHOOSERS.has(name))
      const ranges = cell.array || kind === 'a' ? 'each' : isUnclear ? within(scope, kind) : scope.ranges
      if (results[index] === undefined)
        results[index] = (kind === 'v' ? operand : resultOf)(node, { ...scope, ranges })
      return results[index]
    }
    const several = new Set<number>()
    // Arguments are worked out only when asked for, so that the branch that IF does not take casts no doubt.
    const plainly = new Arguments(
      nodes.length,
      (index) => {
        const result = argument(index)
        return result instanceof Grid && signature.kindAt(index) === 'v' ? fail(SEVERAL) : result
      },
      context,
    )
    try {
      return checked(() => known.run(plainly))
    } catch (error) {
      if (error !== SEVERAL) throw error
    }
    if (name === 'INDEX' || name.endsWith('LOOKUP')) unsure(`${name} is worked out only for one value`)
    const operands = nodes.map((_, index) => {
      const result = signature.kindAt(index) === 'v' ? argument(index) : null
      if (result instanceof Grid) several.add(index)
      return result ?? null
    })
    return each(operands, (values) =>
      known.run(new Arguments(nodes.length, (at) => (several.has(at) ? values[at] : argument(at)), context)),
    )
  }

  const scope: Scope = { ranges: cell.array ? 'each' : 'own row', variables: new Map(), nameDepth: 0 }
  return operand(root, scope)
}

/** A function has met several values where it takes one, and is to be run for each. */
const SEVERAL = new Error('several values')

const within = ({ ranges }: Scope, kind: string): Scope['ranges'] =>
  kind === 'r' && ranges === 'each' ? 'each' : 'unknown'

function single(result: Result): Value {
  if (!(result instanceof Grid)) return result
  return result.size === 1 ? result.at(0, 0) : unsure('it has a range where one value belongs')
}

function checked(run: () => Result): Result {
  const result = caught(run)
  if (typeof result === 'string' && result.length > MAX_TEXT_LENGTH) unsure('its text is very long')
  // Adding zero turns -0 into 0.
  return typeof result === 'number' ? (Number.isFinite(result) ? result + 0 : NUM) : result
}

function parsed(formula: string): Node {
  try {
    return parseFormula(formula)
  } catch {
    return unsure('its formula was not understood')
  }
}
