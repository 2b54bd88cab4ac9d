// From a file's text to a YAML document. What has only one meaning is mended; the rest is refused.
import {
  isPair,
  isScalar,
  LineCounter,
  parseAllDocuments,
  parseDocument,
  Scalar,
  visit,
  type Document,
  type Pair,
  type YAMLError,
} from 'yaml'
import { Refusal } from '../../shared/errors.ts'
import { clip } from '../../shared/format.ts'
import { withLf } from '../workspace/line-ends.ts'

/** Free text, in which a `#` is as likely to be meant as to start a comment. */
const PROSE_KEYS = new Set(['prompt', 'instructions'])
/** Names, which stay as typed even if they look like numbers: `007`, `2026.10`. */
const NAME_KEYS = new Set(['name', 'folder'])
const MAX_NESTING = 64

const CURLY = /^(?:[“„”]([^“”„]*)[”“]|‘([^‘]*)’)$/
const CURLY_VALUE = /^( *(?:- +|[\w-]+: +))([“„”][^“”„\n]*[”“]|‘[^‘\n]*’)(?= *$| +#)/gm
const WINDOWS_PATH = /^(script:)?([A-Za-z]:|\.\.?|~)\\(?!\\)/

const QUOTE_IT = 'Put the value in single quotes, or write | after the key and the text indented below it'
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
    return new Refusal(`${file}, line ${line}: ${clip(text.split('\n')[line - 1] ?? '', 60)} ← ${message}.`)
  }
  const deep = tooDeepAt(saved)
  if (deep !== undefined) throw refuse(saved, deep, `is nested more than ${MAX_NESTING} deep`)
  const text = mended(withLf(saved))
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

function tooDeepAt(text: string): number | undefined {
  let depth = 0
  for (const { 0: sign, index } of text.matchAll(/[[\]{}]|(?:[-?] +){65}/g)) {
    depth = Math.max(0, depth + (']}'.includes(sign) ? -1 : 1))
    if (depth > MAX_NESTING || sign.length > 1) return index
  }
  return undefined
}

/** Undoes what editors and web pages do to indentation and quotes. Lines keep their numbers. */
function mended(text: string): string {
  const tab = /^ +(?=[^\s#])/m.exec(text)?.[0] ?? '  '
  const indented = text
    .replace(/^[ \u00a0\u2007\u202f\u3000]+/gm, (spaces) => ' '.repeat(spaces.length))
    .replace(/^\t+/gm, (tabs) => tab.repeat(tabs.length))
  const quoted: [number, number][] = []
  visit(parseDocument(indented, { uniqueKeys: false, prettyErrors: false }), {
    Scalar(_key, { type, range }) {
      if (type !== Scalar.PLAIN && range) quoted.push([range[0], range[1]])
    },
  })
  const parts: string[] = []
  let done = 0
  for (const [start, end] of quoted) {
    parts.push(mendedSyntax(indented.slice(done, start)), indented.slice(Math.max(done, start), end))
    done = Math.max(done, end)
  }
  return parts.join('') + mendedSyntax(indented.slice(done))
}

function mendedSyntax(text: string): string {
  return text
    .replace(/^( *(?:-|[\w-]+:))[\u00a0\u202f]/gm, '$1 ')
    .replace(
      CURLY_VALUE,
      (_whole, lead: string, value: string) => `${lead}'${value.slice(1, -1).replaceAll("'", "''")}'`,
    )
}

const keyOf = (pair: unknown): string => (isPair(pair) && isScalar(pair.key) ? String(pair.key.value) : '')

/** Gives scalars the value that was typed. Returns the ranges in which a backslash is no escape. */
function readAsTyped(document: Document, text: string): [number, number][] {
  const literals: [number, number][] = []
  visit(document, {
    Scalar(role, node, parents) {
      const [start, end] = node.range ?? [0, 0]
      const source = text.slice(start, end)
      const isName = role === 'value' && parents.length === 3 && NAME_KEYS.has(keyOf(parents.at(-1)))
      if (node.type === Scalar.QUOTE_DOUBLE) {
        const inner = source.slice(1, -1)
        if (
          !WINDOWS_PATH.test(inner) &&
          !(isName && /^[^\\]+(\\(?![\\"/]|x[\dA-F]{2}|u[\dA-Fa-f]{4}|U[\dA-F]{8})[^\\\n]+)+$/.test(inner))
        )
          return
        Object.assign(node, { value: inner, type: Scalar.QUOTE_SINGLE })
        literals.push([start, end])
      } else if (node.type === Scalar.PLAIN) {
        const curly = CURLY.exec(String(node.value))
        if (curly) node.value = curly[1] ?? curly[2]
        else if (source === '~' && isName) node.value = source
        // In much of the world 20.000 is twenty thousand, so it must not pass for the whole number 20.
        else if ((isName && node.value !== null) || /^[1-9]\d{0,2}\.000$/.test(source))
          node.value = typeof node.value === 'string' ? node.value : source
      }
    },
  })
  return literals
}

interface Doubt {
  offset: number
  message: string
}

function firstDoubt(document: Document, text: string): Doubt | undefined {
  const doubts: Doubt[] = []
  visit(document, {
    Alias(_key, { source, range }) {
      if (!text.includes(`&${source}`))
        doubts.push({
          offset: range?.[0] ?? 0,
          message: `starts a value with *, which YAML reserves. ${QUOTE_IT}`,
        })
    },
    Map(_key, map) {
      const seen = new Set<string>()
      for (const pair of map.items) {
        const key = keyOf(pair)
        const offset = (isScalar(pair.key) ? pair.key : map).range?.[0] ?? 0
        if (!isScalar(pair.key))
          doubts.push({ offset, message: `has brackets that YAML reads as a key. ${QUOTE_IT}` })
        else if (seen.has(key)) doubts.push({ offset, message: `sets ${key} a second time. Keep only one` })
        else if (map.flow && pair.value === null)
          doubts.push({
            offset,
            message: `has "${pair.key.source}" with no value. Inside { }, put a space after each colon, and quote a value that has a comma`,
          })
        seen.add(key)
        doubts.push(...cutByComment(pair, text))
      }
    },
  })
  return doubts.toSorted((a, b) => a.offset - b.offset)[0]
}

/** A comment set apart by two spaces is plainly one. `Fix issue #12` is not. */
function cutByComment(pair: Pair, text: string): Doubt[] {
  const key = keyOf(pair)
  if (!isScalar(pair.value) || pair.value.type !== Scalar.PLAIN || pair.value.value === null) return []
  const offset = pair.value.range?.[1] ?? 0
  const rest = text.slice(offset, offset + 200)
  const isCut = PROSE_KEYS.has(key)
    ? /^( #|[ \t]+#\S|\n +#\S)/.test(rest)
    : NAME_KEYS.has(key) && /^ #\S/.test(rest)
  return isCut ? [{ offset, message: `YAML would drop the rest of ${key} from the # on. ${QUOTE_IT}` }] : []
}
