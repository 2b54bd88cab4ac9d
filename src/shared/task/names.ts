// The name that an item's values give it: one that every system takes, and that no other file has.
import { nameOf, stemOf } from './checks.ts'
import { FIELD_PLACEHOLDER, type FieldKind, type Fields, type Values } from './fields.ts'
import { mapValues } from './schema-parts.ts'

/** Of 255, which leaves room for a number and for a program's lock file. */
export const MAX_NEW_NAME_BYTES = 200
const FORBIDDEN = /[<>:"/\\|?*\p{Cc}]/gu
/** Windows keeps these for devices, whatever follows a dot. */
const DEVICE = /^(con|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)/i
/** A spreadsheet would take it for a formula, a shell for an option, or Office for its lock file. */
const MISLEADING_START = /^[=+\-@~]/

const graphemes = new Intl.Segmenter()
const withoutLast = (text: string): string =>
  text.slice(0, graphemes.segment(text).containing(text.length - 1)?.index)
/** macOS may store accents apart from their letters, which takes more room. */
const bytesOf = (text: string): number => new TextEncoder().encode(text.normalize('NFD')).length

/** Two paths that a disk on Windows or macOS takes for one are the same in this form. */
export const folded = (path: string): string => path.normalize().toUpperCase().toLowerCase()

export function asName(text: string): string {
  const name = text.replace(FORBIDDEN, '-').replace(/^[. ]+|[. ]+$/g, '')
  return name === '' || DEVICE.test(name) || MISLEADING_START.test(name) ? `_${name}` : name
}

/** It is the longest value that is cut, so that a long supplier leaves the date and the total whole. */
function stemFrom(template: string, values: Values, room: number): string {
  const parts = new Map(Object.entries(values).filter(([field]) => template.includes(`{${field}}`)))
  const filled = (): string =>
    asName(template.replace(FIELD_PLACEHOLDER, (_whole, field: string) => parts.get(field) ?? ''))
  while (bytesOf(filled()) > room) {
    const [longest] = [...parts].toSorted(([, a], [, b]) => bytesOf(b) - bytesOf(a))
    if (!longest?.[1]) break
    parts.set(longest[0], withoutLast(longest[1]))
  }
  return filled()
}

/** The paths that the file could have, best first. It keeps its folder and its extension. */
export function* pathsFor(template: string, values: Values, path: string): Generator<string, never> {
  const folder = path.slice(0, -nameOf(path).length)
  const extension = nameOf(path).slice(stemOf(path).length)
  // Someone who ends the template with the extension does not want it twice.
  const hasExtension = extension !== '' && folded(template).endsWith(folded(extension))
  const bare = hasExtension ? template.slice(0, -extension.length) : template
  const stem = stemFrom(bare, values, MAX_NEW_NAME_BYTES - bytesOf(extension))
  yield folder + stem + extension
  for (let number = 2; ; number++) yield `${folder}${stem} (${number})${extension}`
}

const SAMPLES: Record<FieldKind, string> = { text: 'Acme', date: '2026-03-04', money: '41.50', number: '12' }

/** With made-up values. */
export function sampleName(template: string, fields: Fields, path: string): string {
  const values = mapValues(fields, (kind) => SAMPLES[kind])
  return pathsFor(template, values, path).next().value
}
