// Turns a formula as a person types it into one as a file holds it. Excel offers to repair a file with any other.
import {
  type AstExpression,
  fixFormulaRanges,
  isReference,
  isWhitespace,
  parseStructRef,
  stringifyStructRef,
  tokenize,
} from '@borgar/fx/xlsx'
import { addressOf, areaAt } from '../../../../shared/text/cells.ts'
import { messageOf } from '../../../../shared/text/errors.ts'
import { clip } from '../../../../shared/text/format.ts'
import { type Book, Computed, refuse, type Site, sizeOf } from '../model.ts'
import { FUNCTIONS } from './functions.ts'
import { prefixed, SPILLING } from './newer.ts'
import { tableAt, targetOf } from './references.ts'
import { signatureOf, MAX_ARGUMENTS } from './signature.ts'
import { bare, childrenOf, type Node, nodesIn, parseFormula } from './syntax.ts'

const MAX_LENGTH = 8192
const MAX_TEXT = 255
const MAX_NESTING = 64

export function typedFormula(typed: string, site: Site, book: Book): Computed {
  const wrong = (why: string): never => refuse(`the formula for ${addressOf(site)} ${why}`)
  const text = typed.trim().replace(/^=\s*/, '').replace(/\r\n?/g, '\n').replaceAll('\t', ' ')
  if (text.length > MAX_LENGTH) wrong(`is over ${MAX_LENGTH} characters`)
  if (/[^\P{Cc}\n]|[\p{Cs}\ufffe\uffff]/u.test(text)) wrong('holds a control character. Use CHAR()')
  const parsed = (formula: string): AstExpression => {
    try {
      return parseFormula(formula)
    } catch (error) {
      return wrong(
        `does not parse (${clip(messageOf(error), 80)}). Write it as in English Excel, with commas between arguments`,
      )
    }
  }
  const root = parsed(text)
  const unjoined = unjoinedIn(text)
  if (unjoined) wrong(`lacks a comma or an operator before ${clip(unjoined, 40)}`)
  const nodes = [...nodesIn(root)]
  for (const node of nodes) {
    const fault = faultIn(node, site, book)
    if (fault) wrong(fault)
  }
  if (nestingOf(root) > MAX_NESTING) wrong(`has functions nested over ${MAX_NESTING} deep`)
  const formula = asStored(text, nodes, site, book)
  if (formula.length > MAX_LENGTH) wrong(`is over ${MAX_LENGTH} characters`)
  const cell = new Computed(site, formula)
  if (needsArray(parsed(formula), site, book))
    cell.array = { area: areaAt(site), kind: tableAt(book, site) ? 'fixed' : 'spill' }
  return cell
}

/** The parser takes `IF(A1 "a" "b")` for three arguments. Only ranges, which then cross, may stand side by side. */
function unjoinedIn(formula: string): string | undefined {
  const tokens = tokenize(formula).filter((token) => !isWhitespace(token))
  const mayBeCalled = /\bLAMBDA\(/i.test(formula)
  return tokens.find((token, at) => {
    const last = tokens[at - 1]
    if (!last || (isReference(last) && isReference(token))) return false
    if (mayBeCalled && last.value === ')' && token.value === '(') return false
    const ends = last.type === 'operator' ? ')}%#'.includes(last.value) : last.type !== 'func'
    return ends && (token.type !== 'operator' || '({'.includes(token.value))
  })?.value
}

const nestingOf = (node: Node): number =>
  Number(node?.type === 'CallExpression') + Math.max(0, ...childrenOf(node).map(nestingOf))

function faultIn(node: AstExpression, site: Site, book: Book): string | undefined {
  switch (node.type) {
    case 'Literal':
      if (node.value === Infinity || node.value === -Infinity) return 'has a number that is too large'
      return String(node.value).length > MAX_TEXT
        ? `has text of over ${MAX_TEXT} characters. Join pieces with &`
        : undefined
    case 'ArrayExpression':
      return new Set(node.elements.map((row) => row.length)).size > 1
        ? 'has an array with rows of different lengths'
        : undefined
    case 'UnaryExpression':
      return node.operator === '@' ? 'has an @. Name the one cell that you mean' : undefined
    case 'CallExpression': {
      const { name } = node.callee
      const known = FUNCTIONS.get(name)
      const count = node.arguments.length
      const isRight = known ? signatureOf(known).accepts(count) : count <= MAX_ARGUMENTS
      return isRight ? undefined : `gives ${name} the wrong number of arguments`
    }
    case 'ReferenceIdentifier': {
      if (/\.:|:\./.test(node.value)) return 'has a dot beside a colon. Use a plain range'
      const target = targetOf(node, site, book)
      if (target.kind === 'other workbook') return 'refers to another workbook. Copy the values in instead'
      // Excel takes an unknown name, and shows #NAME?.
      return target.kind === 'missing' && !target.isName ? `finds no ${clip(target.what, 100)}` : undefined
    }
    default:
      return undefined
  }
}

function asStored(text: string, nodes: AstExpression[], site: Site, book: Book): string {
  const declared = nodes.flatMap((node) =>
    node.type === 'LetExpression'
      ? node.declarations.map(({ id }) => id)
      : node.type === 'LambdaExpression'
        ? node.params
        : [],
  )
  const variables = new Set(declared.map(({ name }) => bare(name).toLowerCase()))
  const pieces: string[] = []
  for (const { type, value } of tokenize(fixFormulaRanges(text))) {
    const name = bare(value)
    const columns = type === 'structured' ? parseStructRef(value) : undefined
    if ((type === 'func' || type === 'range_named') && variables.has(name.toLowerCase()))
      pieces.push(`_xlpm.${name}`)
    else if (type === 'func') pieces.push(prefixed(name.toUpperCase()))
    else if (type === 'bool' || type === 'error') pieces.push(value.toUpperCase())
    else if (value === '#') pieces.push(`${prefixed('ANCHORARRAY')}(${pieces.pop()})`)
    else if (!columns) pieces.push(value)
    else
      pieces.push(
        stringifyStructRef(
          { ...columns, table: columns.table || tableAt(book, site)?.name },
          { thisRow: true },
        ),
      )
  }
  return pieces.join('')
}

/** Whether it works on a range cell by cell, which Excel does today but a file has to ask for. */
function needsArray(root: Node, site: Site, book: Book): boolean {
  let isNeeded = false
  function givesSeveral(node: Node, isInArray: boolean): boolean {
    switch (node?.type) {
      case 'ArrayExpression':
        return node.elements.flat().length > 1
      case 'ReferenceIdentifier': {
        const target = targetOf(node, site, book)
        if (target.kind === 'name') return /[:{[]/.test(target.formula)
        return target.kind === 'cells' && target.areas.some((area) => sizeOf(area) > 1)
      }
      case 'CallExpression': {
        const { name } = node.callee
        const known = FUNCTIONS.get(name)
        const kinds = node.arguments.map((_, index) => (known ? signatureOf(known).kindAt(index) : 'r'))
        const several = node.arguments.map((argument, index) => givesSeveral(argument, kinds[index] === 'a'))
        const isNumbering = (name === 'ROW' || name === 'COLUMN') && several.includes(true)
        const isForEach =
          SPILLING.has(name) || isNumbering || several.some((is, index) => is && kinds[index] === 'v')
        isNeeded ||= isForEach
        return isForEach
      }
      default: {
        const several = childrenOf(node)
          .map((child) => givesSeveral(child, isInArray))
          .includes(true)
        if (node?.type === 'BinaryExpression' && ':, '.includes(node.operator)) return true
        isNeeded ||= several && !isInArray
        return several
      }
    }
  }
  return givesSeveral(root, false) || isNeeded
}
