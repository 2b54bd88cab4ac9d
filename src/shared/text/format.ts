import { HOUR, MINUTE, SECOND } from './units.ts'

const grouped = new Intl.NumberFormat('en-US')
const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 })

export const formatCount = (value: number): string => grouped.format(value)
export const formatTokens = (value: number): string => compact.format(value)

/** Small sums keep enough digits not to read as free. */
export function formatUsd(usd: number): string {
  if (Number.isInteger(usd)) return `$${formatCount(usd)}`
  return `$${usd.toFixed(usd < 0.0005 ? 4 : usd < 0.0095 ? 3 : 2)}`
}

export function formatDuration(ms: number): string {
  if (ms > 0 && ms < SECOND) return `${Math.round(ms)}ms`
  if (ms < MINUTE) return `${Math.floor(ms / SECOND)}s`
  const [whole, rest] =
    ms < HOUR
      ? [`${Math.floor(ms / MINUTE)}m`, `${Math.floor((ms % MINUTE) / SECOND)}s`]
      : [`${Math.floor(ms / HOUR)}h`, `${Math.floor((ms % HOUR) / MINUTE)}m`]
  return rest.startsWith('0') ? whole : `${whole} ${rest}`
}

/** Such as `2026-03-05 22:00`. */
export const localTime = (at: number | string): string => new Date(at).toLocaleString('sv').slice(0, 16)

/** Such as `5 Mar 2026, 22:00`. */
export const dateAndTime = (at: number): string =>
  new Date(at).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'short' })

export const iso = (at: number): string => new Date(at).toISOString()

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return plural(bytes, 'byte')
  const power = Math.min(4, Math.floor(Math.log10(bytes) / 3))
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${['', 'kB', 'MB', 'GB', 'TB'][power]}`
}

export function plural(value: number, one: string, many = `${one}s`): string {
  return `${formatCount(value)} ${value === 1 ? one : many}`
}

/** One line of at most `length` characters. */
export function clip(text: string, length: number): string {
  const line = text
    .slice(0, length * 4)
    .replace(/\s+/g, ' ')
    .trim()
  return (
    line.length > length || text.length > length * 4 ? `${line.slice(0, length - 1)}…` : line
  ).toWellFormed()
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1)

/** For comparing names, whatever their case and however their accents are stored. */
export const caseless = (text: string): string => text.normalize().toLowerCase()

/** Characters that hide, reorder or restyle what a person reads. Tabs and line ends are ordinary. */
export const INVISIBLE = /(?![\t\n ]|\r\n)[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}]/gu

export function codePointLabel(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`
}

export function showInvisible(text: string): string {
  return text.replace(INVISIBLE, (character) => `⟨${codePointLabel(character)}⟩`)
}

const conjunction = new Intl.ListFormat('en-GB')

export const formatList = (items: readonly string[]): string => conjunction.format(items)

/** `step 4`, `steps 2 to 4` or `steps 2, 5 and 9`. */
export function formatSteps(steps: readonly number[]): string {
  const sorted = [...new Set(steps)].toSorted((a, b) => a - b)
  const [first = 0] = sorted
  if (sorted.length === 1) return `step ${first}`
  const isUnbroken = sorted.length > 2 && sorted.at(-1) === first + sorted.length - 1
  return `steps ${isUnbroken ? `${first} to ${sorted.at(-1)}` : formatList(sorted.map(String))}`
}
