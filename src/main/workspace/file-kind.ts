// What a file is, from its first bytes. A name proves nothing: scanners and mail programs get it wrong.
import { isUtf8 } from 'node:buffer'

export const HEAD_BYTES = 64 * 1024
const SIGNATURE_BYTES = 64
/** What a web server, a printer or a converter may have put before a PDF. */
const MAX_PREAMBLE_BYTES = 8 * 1024
const HEADER_AND_OBJECT = /^%PDF-\d\.\d(?:\s|%[^\r\n]*[\r\n])+\d+\s+\d+\s+obj/

const SIGNATURES = [
  ['JPEG', /^ffd8ff/],
  ['PNG', /^89504e470d0a1a0a/],
  ['GIF', /^474946383[79]61/],
  ['WebP', /^52494646.{8}57454250/],
  ['BMP', /^424d.{24}(0c|28|34|38|40|6c|7c)000000/],
  ['TIFF', /^(49492a00|4d4d002a)/],
  ['BigTIFF', /^(49492b00|4d4d002b)/],
  // "ftyp", then heic, heix, hevc, mif1 or msf1
  ['HEIC', /^.{8}66747970(68656963|68656978|68657663|6d696631|6d736631)/],
  ['AVIF', /^.{8}66747970617669(66|73)/],
  ['zip', /^504b0304/],
  ['old Office', /^d0cf11e0a1b11ae1/],
] as const

export type Kind = (typeof SIGNATURES)[number][0] | 'PDF'

export function kindOf(bytes: Uint8Array): Kind | undefined {
  const head = headOf(bytes).toString('hex', 0, SIGNATURE_BYTES)
  const kind = SIGNATURES.find(([, signature]) => signature.test(head))?.[0]
  return kind ?? (pdfStart(bytes) === undefined ? undefined : 'PDF')
}

const headOf = (bytes: Uint8Array): Buffer =>
  Buffer.from(bytes.buffer, bytes.byteOffset, Math.min(bytes.length, HEAD_BYTES))

/** Tar archives and SQLite databases can be nearly all text, or begin with a PDF that they hold. */
export const isContainer = (start: string): boolean =>
  start.startsWith('ustar', 257) || start.startsWith('SQLite format 3\0')

/** Where a PDF's header is. Undefined for other files, and for text that only mentions or quotes a PDF. */
export function pdfStart(bytes: Uint8Array): number | undefined {
  const head = headOf(bytes)
  const start = head.subarray(0, MAX_PREAMBLE_BYTES).indexOf('%PDF-')
  if (start < 0) return undefined
  const [before, rest] = [head.toString('latin1', 0, start), head.toString('latin1', start)]
  if (/^(\xef\xbb\xbf)?\s*$/.test(before)) return /^%PDF-\d\./.test(rest) ? start : undefined
  if (!HEADER_AND_OBJECT.test(rest) || isContainer(before)) return undefined
  // The last line may end inside a character.
  const isBinary = !isUtf8(head.subarray(start, Math.max(head.lastIndexOf('\n'), start)))
  const isWhole = head.length < HEAD_BYTES
  const isAllPdf = isWhole ? rest.trimEnd().endsWith('%%EOF') : !/```|["'`]\s*$/.test(before)
  return isBinary || isAllPdf ? start : undefined
}

export function isPicture(kind: Kind | undefined): boolean {
  return ['JPEG', 'PNG', 'GIF', 'WebP', 'BMP', 'TIFF', 'HEIC'].includes(kind ?? '')
}

/** Even one that cannot be decoded. */
export const isAnyPicture = (kind: Kind): boolean => !['PDF', 'zip', 'old Office'].includes(kind)

/** Completes "It is …". */
export function describeKind(kind: Kind): string {
  if (kind === 'zip') return 'an Office document or a zip archive'
  if (kind === 'old Office') return 'an old Office file (such as .xls or .doc) or a password-protected one'
  return kind === 'PDF' ? 'a PDF' : `a picture (${kind})`
}
