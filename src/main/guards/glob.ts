// Globs, ignoring case and how accents are composed. picomatch translates them and RE2 runs them, since
// JavaScript's own expressions backtrack and `*a*a*a*a*a*a*b` would keep one busy for hours.
import picomatch from 'picomatch'
import { RE2JS } from 're2js'
import { formatCount } from '../../shared/text/format.ts'

export type PathTest = (path: string) => boolean

const MAX_LENGTH = 4096
const MAX_RANGE_VALUES = 1000
const OPTIONS = {
  // A glob grows as it is respelt.
  maxLength: 16 * MAX_LENGTH,
  dot: true,
  strictSlashes: true,
  literalBrackets: false,
  maxExtglobRecursion: false,
}
/** RE2 has no lookahead. These only keep wildcards off empty names, `.` and `..`, which no real path has. */
const LOOKAHEADS = /\(\?=\.\)|\(\?!(\(\?:\^\|\\\/\))?\\\.\{\d,\d\}\(\?:\\\/\|\$\)\)/g

const PLAIN_TOKENS = /(?<=^|[/{,])\*\*\/|\*+|\[[!^]?[^\]/]+\]|\\.|./gsu
/** `*(` opens a group only around choices or a class: `*(copy)*` would otherwise match every name. */
const EXTENDED_TOKENS =
  /(?<=^|[/{,(|])(?:\*\*|\.)\/|(?:[@?+!]|\*(?=\([^()]*[|[]))\(|\*+|\[[!^]?(?:\[:[a-z]+:\]|[^\]/])+\]|\\.|./gsu
const RANGE = /^(?:(\d+)\.\.(\d+)|([a-z])\.\.([a-z]))(?:\.\.([1-9]\d*))?$/i

class Misspelt extends Error {}

export const escapeGlob = (path: string): string => path.replace(/[*?[\]{},\\|]|(?<=[@+!])\(/g, '\\$&')

/** picomatch lets much punctuation through as a regular expression's, and drops quotes and some escapes. */
const literal = (text: string): string =>
  text.replace(/[^\w\x80-\uffff]/g, (sign) => `\\x${sign.charCodeAt(0).toString(16).padStart(2, '0')}`)

function classOf(token: string): string {
  // `[2024-25]` can only be part of a name. `[a-Z]`, with nothing but ranges, is a slip, and is refused.
  const inside = token.slice(1, -1).replace(/^[!^]|\[:[a-z]+:\]/g, '')
  const isBackwards = [...inside.matchAll(/(.)-(.)/gsu)].some(([, low = '', high = '']) => low > high)
  if (isBackwards && !/^(.-.)+$/su.test(inside)) return literal(token)
  const members = token
    .slice(1, -1)
    .replace(/\[:[a-z]+:\]|[\\[]/g, (part) => (part[1] ? part : literal(part)))
  // Rules rely on `secret[!s]*` to cover `secret/a`, and picomatch would leave the slash out.
  const set = /^[!^]/.test(members) ? `[^${members.slice(1) || '/'}]|/` : `[${members}]`
  return `@(${set}|${literal(token)})`
}

function valuesOf([, low = '', high = '', first = '', last = '', by = '1']: string[]): string[] {
  const [from, to] = low ? [Number(low), Number(high)] : [first.charCodeAt(0), last.charCodeAt(0)]
  const width = /^0\d/.test(low) || /^0\d/.test(high) ? Math.max(low.length, high.length) : 0
  const length = Math.min(Math.abs(to - from) / Number(by), MAX_RANGE_VALUES) + 1
  return Array.from({ length }, (_, index) => {
    const value = from + index * Number(by) * Math.sign(to - from)
    return low ? String(value).padStart(width, '0') : literal(String.fromCharCode(value))
  })
}

/**
 * The glob as picomatch must be given it to read it as a person would. picomatch's own `!(a)` also leaves
 * out `ab`, so here it is `*`, and `except` is the glob with `@(a)` in its place.
 */
function respell(written: string, isExtended: boolean): { wanted: string; except?: string } {
  const glob = written.normalize('NFC')
  const open: { token: string; at: number; before: string; choices: string[] }[] = []
  let [text, rangeValues] = ['', 0]
  let negation: { at: number; choices: string } | undefined
  for (const { 0: token, index } of glob.matchAll(isExtended ? EXTENDED_TOKENS : PLAIN_TOKENS)) {
    const group = open.at(-1)
    const [separator, closer] = group?.token === '{' ? ',}' : '|)'
    if (token === '{' || (isExtended && /^[^\\]?\($/.test(token))) {
      open.push({ token, at: index + 1, before: text, choices: [] })
      text = ''
    } else if (group && token === separator) {
      group.choices.push(text)
      text = ''
    } else if (group && token === closer) {
      open.pop()
      const range = isExtended && token === '}' && RANGE.exec(glob.slice(group.at, index))
      const choices = range ? valuesOf(range) : [...group.choices, text]
      if (range && (rangeValues += choices.length) > MAX_RANGE_VALUES)
        throw new Misspelt(
          `ranges of over ${formatCount(MAX_RANGE_VALUES)} values in all; use classes such as [0-9]`,
        )
      if (group.token === '!(' && (negation || open.length > 0))
        throw new Misspelt('a !( ) inside a group or after another; write one, such as !(a|b)')
      if (group.token === '!(') negation = { at: group.before.length, choices: `@(${choices.join('|')})` }
      text = group.before + groupOf(group.token, choices)
    } else text += wildcardOf(token)
  }
  if (open.length > 0)
    throw new Misspelt(`a ${open[0]?.token} that is not closed; close it, or put \\ before it`)
  const { at = 0, choices } = negation ?? {}
  return { wanted: text, except: choices && text.slice(0, at) + choices + text.slice(at + '@(*)'.length) }
}

function wildcardOf(token: string): string {
  if (token === './') return ''
  if (token === '**/') return '@(|@(**)/)'
  if (token.startsWith('*')) return token === '*' ? '@(*)' : '@(**)'
  if (token === '?') return '[^/]'
  return /^\[./s.test(token) ? classOf(token) : literal(token.replace(/^\\(?=.)/s, ''))
}

/** Brackets around a single choice may be part of a name, as in `Report (final)` and `{{slug}}`. */
function groupOf(opener: string, choices: string[]): string {
  const body = choices.join('|')
  if (opener === '!(') return '@(*)'
  if (opener === '?(') return `@(|${body})`
  if (opener.length > 1) return `${opener}${body})`
  if (choices.length > 1) return `@(${body})`
  return opener === '(' ? `\\x28${body}\\x29` : `@(|\\x7b)${body}@(|\\x7d)`
}

function expressionFor(spellings: string[], suffix: string): RE2JS {
  const sources = spellings.map((spelling) =>
    picomatch.parse(spelling, OPTIONS).output.replace(LOOKAHEADS, ''),
  )
  return RE2JS.compile(`^(?:${sources.join('|')})${suffix}$`, RE2JS.CASE_INSENSITIVE | RE2JS.DOTALL)
}

/** Signs that may be part of a name, as in `C++(old)`, are read both ways. */
const isAmbiguous = (glob: string): boolean => /\(|\.[./]|\[:/.test(glob)

function anyOf(globs: string[], suffix: string): PathTest {
  const readings = globs.flatMap((glob) => [
    respell(glob, false),
    ...(isAmbiguous(glob) && !failureOf(glob, true) ? [respell(glob, true)] : []),
  ])
  // One expression for many globs reads a path once, and a sandbox asks about every path in the folder.
  const tests = [...Map.groupBy(readings, ({ except }) => except)].map(([except, group]) => ({
    wanted: expressionFor(
      group.map(({ wanted }) => wanted),
      suffix,
    ),
    except: except === undefined ? undefined : expressionFor([except], suffix),
  }))
  return (path) => {
    const composed = path.normalize('NFC')
    return tests.some(({ wanted, except }) => wanted.test(composed) && !except?.test(composed))
  }
}

/** Paths that match, where a folder's ends in `/` if the glob does. */
export const matchingAsWritten = (glob: string): PathTest => anyOf([glob], '')

/** A glob, or one of its last choices, that ends in `/` means everything in that folder. */
const spelledOut = (glob: string): string => glob.replace(/\/(?=$|\}$|,[^{}]*\}$)/g, '/**')

/** Paths that match. */
export const matching = (globs: string[]): PathTest => anyOf(globs.map(spelledOut), '')

/** Paths that match or are inside a folder that does. `keep/**` covers `keep` itself, which could be renamed. */
export const covering = (globs: string[]): PathTest =>
  anyOf(
    globs.map((glob) => spelledOut(glob).replace(/(?<=[^*])\/\*\*$/, '')),
    '(?:/.*)?',
  )

function failureOf(glob: string, isExtended: boolean): string | undefined {
  try {
    expressionFor([respell(glob, isExtended).wanted], '')
    return undefined
  } catch (error) {
    return error instanceof Misspelt
      ? `it has ${error.message}`
      : 'check its { } and [ ], or put \\ before them'
  }
}

/** Why the glob cannot be used at all. */
export function faultIn(glob: string): string | undefined {
  if (glob.length <= MAX_LENGTH) return failureOf(glob, false)
  return `it has over ${formatCount(MAX_LENGTH)} characters; split it into several`
}

/** Why a usable glob is taken more literally than it was probably meant. */
export function doubtAbout(glob: string): string | undefined {
  if (/^!(?!\()/.test(glob))
    return 'a ! at the start does not negate; write !(name) for that, or \\! for a name'
  // A lone bracket is an ordinary part of a name.
  return /[@?+!]\(|\.\.|\|/.test(glob) ? failureOf(glob, true) : undefined
}
