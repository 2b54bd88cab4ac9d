// From a file's text to a YAML document. What has only one meaning is mended; the rest is refused.
import {
  isScalar,
  Lexer,
  LineCounter,
  Parser,
  parseAllDocuments,
  parseDocument,
  Scalar,
  visit,
  type Document,
  type YAMLError,
} from 'yaml'
import { Refusal } from '../../shared/text/errors.ts'
import { clip } from '../../shared/text/format.ts'
import { withLf } from '../workspace/line-ends.ts'
import { firstDoubt, keyOf, NAME_KEYS, PROSE_KEYS, QUOTE_IT } from './yaml-doubts.ts'

const MAX_NESTING = 64
/** Keys, values, signs, indents and line ends. A block of text is one, however long. */
const MAX_TOKENS = 50_000
const MAX_TAB_WIDTH = 8

const CURLY = /^(?:[“„”]([^“”„]*)[”“]|‘([^‘]*)’)$/
const CURLY_VALUE = /^( *(?:- +|[\w-]+: +))([“„”][^“”„\n]*[”“]|‘[^‘\n]*’)(?= *$| +#)/gm
const WINDOWS_PATH = /^(script:)?([A-Za-z]:|\.\.?|~)\\(?!\\)/
/** Escapes that a program writes, and that a person typing a Windows path does not. */
const MEANT_ESCAPE = /\\([\\"/]|x[\dA-F]{2}|u[\dA-Fa-f]{4}|U[\dA-F]{8})/
/** In much of the world 20.000 is twenty thousand, so it must not pass for the whole number 20. */
const DOTTED_THOUSANDS = /^[1-9]\d{0,2}\.000$/

const CURES: Partial<Record<YAMLError['code'], string>> = {
  BLOCK_AS_IMPLICIT_KEY: `has a ": " inside a value, or the next line is indented too far. ${QUOTE_IT}`,
  MULTILINE_IMPLICIT_KEY:
    'is not "key: value". Put a space after the colon, and indent text that continues from the line above',
  BAD_DQ_ESCAPE: 'has a \\ inside double quotes. Use single quotes, or write \\\\',
  TAB_AS_INDENT: 'is indented with both tabs and spaces. Use spaces only',
  BAD_INDENT: 'is not lined up with the lines around it, or a bracket above is not closed',
  BAD_SCALAR_START: `starts a value with a sign that YAML reserves. ${QUOTE_IT}`,
  TAG_RESOLVE_FAILED: `starts a value with !, which YAML reserves. ${QUOTE_IT}`,
}

export interface YamlSource {
  document: Document
  lineAt(offset: number): number
}

export function parseYaml(file: string, saved: string): YamlSource {
  const refuse = (text: string, offset: number, message: string) => {
    const line = text.slice(0, offset).split('\n').length
    return new Refusal(`${file}, line ${line}: "${clip(text.split('\n')[line - 1] ?? '', 60)}" ${message}.`)
  }
  const laidOut = mendedLayout(withLf(saved))
  const excess = firstExcess(laidOut)
  if (excess) throw refuse(laidOut, excess.offset, excess.message)
  const text = mendedOutsideQuotes(laidOut)
  const lineCounter = new LineCounter()
  // The library's own check for duplicates takes quadratic time.
  const all = parseAllDocuments(text, {
    lineCounter,
    prettyErrors: false,
    uniqueKeys: false,
    merge: true,
    logLevel: 'error',
  })
  const [document = parseDocument(text), second] = all.filter(
    ({ contents }) => !isScalar(contents) || contents.value !== null,
  )
  if (second) throw refuse(text, second.range[0], 'starts a second document. Keep one to a file')
  const literals = readAsTyped(document, text)
  const error = [...document.errors, ...document.warnings].find(
    ({ code, pos }) =>
      code !== 'BAD_DQ_ESCAPE' || !literals.some(([start, end]) => start <= pos[0] && pos[0] < end),
  )
  if (error) {
    throw refuse(
      text,
      error.pos[0],
      CURES[error.code] ??
        `is not valid YAML or JSON (${clip(error.message, 120)}). Check its quotes, brackets and indentation`,
    )
  }
  document.errors = []
  const doubt = firstDoubt(document, text)
  if (doubt) throw refuse(text, doubt.offset, doubt.message)
  return { document, lineAt: (offset) => lineCounter.linePos(offset).line }
}

/** Looked at first, because building the document recurses and is slow. */
function firstExcess(text: string): { offset: number; message: string } | undefined {
  const parser = new Parser()
  let tokens = 0
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme))
    const { offset } = parser
    if (parser.stack.length > MAX_NESTING)
      return { offset, message: `is nested more than ${MAX_NESTING} deep` }
    if (++tokens > MAX_TOKENS) {
      const limit = `${MAX_TOKENS.toLocaleString('en')} keys, values and signs`
      return { offset, message: `is past the limit of ${limit}. Keep data in a file in the task's folder` }
    }
  }
  return undefined
}

/** Undoes what editors, chats and web pages do to a file. Lines keep their numbers. */
function mendedLayout(saved: string): string {
  const unfenced = /^\s*```/.test(saved) ? saved.replace(/^```\w* *$/gm, '') : saved
  const text = /^\s*(\{|\/\/)/.test(unfenced) ? unfenced.replace(/^[ \t]*\/\//gm, '#') : unfenced
  const tab = /^ +(?=[^\s#])/m.exec(text)?.[0] ?? '  '
  return text
    .replace(/^[ \u00a0\u2007\u202f\u3000]+/gm, (spaces) => ' '.repeat(spaces.length))
    .replace(/^\t+/gm, (tabs) => tab.slice(0, MAX_TAB_WIDTH).repeat(tabs.length))
}

function mendedOutsideQuotes(text: string): string {
  const quoted: [number, number][] = []
  visit(parseDocument(text, { uniqueKeys: false, prettyErrors: false }), {
    Scalar(_key, { type, range }) {
      if (type !== Scalar.PLAIN && range) quoted.push([range[0], range[1]])
    },
  })
  const parts: string[] = []
  let done = 0
  for (const [start, end] of quoted) {
    parts.push(mendedSyntax(text.slice(done, start)), text.slice(Math.max(done, start), end))
    done = Math.max(done, end)
  }
  return parts.join('') + mendedSyntax(text.slice(done))
}

function mendedSyntax(text: string): string {
  return text
    .replace(/^( *(?:-|[\w-]+:))[\u00a0\u202f]/gm, '$1 ')
    .replace(
      CURLY_VALUE,
      (_whole, lead: string, value: string) => `${lead}'${value.slice(1, -1).replaceAll("'", "''")}'`,
    )
}

/** Gives scalars the value that was typed. Returns the ranges in which a backslash is no escape. */
function readAsTyped(document: Document, text: string): [number, number][] {
  const literals: [number, number][] = []
  visit(document, {
    Scalar(role, node, parents) {
      const [start, end] = node.range ?? [0, 0]
      const source = text.slice(start, end)
      const key = role === 'value' && parents.length === 3 ? keyOf(parents.at(-1)) : ''
      if (node.type === Scalar.QUOTE_DOUBLE) {
        const inner = source.slice(1, -1)
        const isPath =
          WINDOWS_PATH.test(inner) || (key === 'folder' && inner.includes('\\') && !MEANT_ESCAPE.test(inner))
        if (!isPath) return
        Object.assign(node, { value: inner, type: Scalar.QUOTE_SINGLE })
        literals.push([start, end])
      } else if (node.type === Scalar.PLAIN && typeof node.value === 'string') {
        const curly = CURLY.exec(node.value)
        if (curly) node.value = curly[1] ?? curly[2]
      } else if (node.type === Scalar.PLAIN) {
        const isName = NAME_KEYS.has(key) && (node.value !== null || (key === 'folder' && source === '~'))
        if (isName || DOTTED_THOUSANDS.test(source)) node.value = source
      }
    },
  })
  return literals
}

/** Quotes the text that, written bare, would be mended or refused when it is read again. */
export function quoteDoubtfulText(document: Document): void {
  visit(document, {
    Scalar(_role, node, parents) {
      if (typeof node.value !== 'string') return
      const key = keyOf(parents.at(-1))
      const isBare = (node.type ?? Scalar.PLAIN) === Scalar.PLAIN
      const meetsComment = isBare && node.comment && (PROSE_KEYS.has(key) || NAME_KEYS.has(key))
      const looksMendable = CURLY.test(node.value) || /^ *[\u00a0\u2007\u202f\u3000]/m.test(node.value)
      if (looksMendable) node.type = Scalar.QUOTE_DOUBLE
      else if (meetsComment) node.type = Scalar.QUOTE_SINGLE
    },
  })
}
