// A name on disk need not be UTF-8, and a command can delete such a file as well as any other. In the log
// each byte of it beyond ASCII stands as a private-use character.
import { isUtf8 } from 'node:buffer'
import { readdirSync } from 'node:fs'

const ESCAPE_BASE = 0x10fe00
const ESCAPED = /([\u{10fe80}-\u{10feff}])/u
/** Either was not UTF-8, or would pass for an escape. */
const DOUBTFUL = /[\ufffd\u{10fe80}-\u{10feff}]/u

export function nameFrom(bytes: Buffer): string {
  const text = bytes.toString()
  if (isUtf8(bytes) && !ESCAPED.test(text)) return text
  return [...bytes].map((byte) => String.fromCodePoint(byte < 0x80 ? byte : ESCAPE_BASE + byte)).join('')
}

export function bytesOf(name: string): string | Buffer {
  if (!ESCAPED.test(name)) return name
  const parts = name
    .split(ESCAPED)
    .map((part, i) => Buffer.from(i % 2 ? [(part.codePointAt(0) ?? 0) - ESCAPE_BASE] : Buffer.from(part)))
  return Buffer.concat(parts)
}

/** Where a relative path is, in a form that the system takes. */
export const onDisk = (root: string, path: string): string | Buffer =>
  bytesOf(path ? `${root}/${path}` : root)

export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')))

/** Where files are written before they are moved into place. It is no part of the folder. */
export const ARRIVALS = '.nightdesk-restoring.tmp'

/** The relative paths of what is directly in a folder; `''` is the root. */
export function childrenOf(root: string, folder: string): string[] {
  const prefix = folder && `${folder}/`
  const place = onDisk(root, folder)
  // A buffer for each name costs more than the listing itself, so bytes are asked for only where needed.
  const names = readdirSync(place)
  const exact = names.some((name) => DOUBTFUL.test(name)) ? readdirSync(place, 'buffer').map(nameFrom) : names
  return exact.filter((name) => name !== ARRIVALS).map((name) => prefix + name)
}
