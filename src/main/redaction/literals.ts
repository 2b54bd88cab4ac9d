// The task's own secrets, in the spellings that a server or a command is likely to echo.
import type { Span } from './spans.ts'

const MIN_SECRET_LENGTH = 6
/** One line of a longer secret is hidden by itself only from this length. */
const MIN_LINE_LENGTH = 16
const SMALL_NUMBER = /^[\d.]{1,7}$/
const ORDINARY =
  /^(?:default|development|disabled|enabled|localhost|production|staging|testing|undefined|verbose|warning|127\.0\.0\.1)$/i

const couldBeSecret = (value: string) =>
  value.length >= MIN_SECRET_LENGTH && !SMALL_NUMBER.test(value) && !ORDINARY.test(value)

/** Inside longer base64, such as `user:secret`, a value has one of three spellings, less its two edges. */
function base64Spellings(secret: string): string[] {
  const bytes = Array.from(new TextEncoder().encode(secret), (byte) => String.fromCharCode(byte)).join('')
  const inner = [0, 1, 2].map((shift) =>
    btoa(' '.repeat(shift) + bytes).slice(
      Math.ceil((shift * 4) / 3),
      Math.floor(((shift + bytes.length) * 4) / 3),
    ),
  )
  return [btoa(bytes), btoa(bytes).replaceAll('=', ''), ...inner].flatMap((spelling) => [
    spelling,
    spelling.replaceAll('+', '-').replaceAll('/', '_'),
  ])
}

function jsonSpellings(secret: string): string[] {
  const escape = (text: string) => JSON.stringify(text).slice(1, -1)
  const json = escape(secret)
  const ascii = json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
  return [json, escape(json), ascii, ascii.replaceAll('/', '\\/')]
}

function urlSpellings(secret: string): string[] {
  const form = new URLSearchParams([['', secret]]).toString().slice(1)
  return [encodeURIComponent(secret), encodeURI(secret), form].flatMap((spelling) => [
    spelling,
    spelling.replace(/%../g, (escape) => escape.toLowerCase()),
  ])
}

export function spellingsOf(secrets: readonly string[]): string[] {
  const spellings = secrets
    .map((secret) => secret.trim().toWellFormed())
    .filter(couldBeSecret)
    .flatMap((secret) => [
      secret,
      ...secret.split(/\r?\n/).filter((line) => line.length >= MIN_LINE_LENGTH),
      ...jsonSpellings(secret),
      ...urlSpellings(secret),
      ...base64Spellings(secret),
    ])
  return [...new Set(spellings)]
}

export function findLiterals(text: string, spellings: readonly string[]): Span[] {
  const spans: Span[] = []
  for (const spelling of spellings) {
    for (let at = text.indexOf(spelling); at >= 0; at = text.indexOf(spelling, at + spelling.length)) {
      spans.push({ start: at, end: at + spelling.length, kind: 'secret' })
    }
  }
  return spans
}
