import { isAscii, isUtf8 } from 'node:buffer'
import iconv from 'iconv-lite'
import { codePointLabel } from '../../shared/text/format.ts'
import { guessLegacyEncoding } from './legacy-encoding.ts'

/** How much of a file is looked at to tell its encoding. */
export const SAMPLE_BYTES = 64 * 1024

/** How a text is stored. Line ends are part of the text itself. */
export interface TextForm {
  encoding: string
  bom: boolean
}

export interface DecodedText {
  text: string
  form: TextForm
}

export const PLAIN_UTF8: TextForm = { encoding: 'utf-8', bom: false }

export class UnencodableText extends Error {
  override name = 'UnencodableText'
}

/** UTF-32 comes first, because its little-endian mark begins like UTF-16's. */
const MARKS = new Map(
  ['utf-32le', 'utf-32be', 'utf-8', 'utf-16le', 'utf-16be'].map((name) => [
    name,
    iconv.encode('\ufeff', name),
  ]),
)
/** Formats whose start may hold no control character. */
const BINARY_START = /^(%PDF-\d|\xff\xd8\xff|\x89PNG)/
const CONTROLS = /(?![\s\u0080-\u009f])\p{Cc}/gu
/** Colour codes in logs and the odd separator are still text. */
const MAX_CONTROL_SHARE = 0.08
/** Fixed-width exports leave the odd NUL. */
const MAX_NUL_SHARE = 0.02

export function bomOf({ encoding, bom }: TextForm): Buffer {
  return (bom && MARKS.get(encoding)) || Buffer.alloc(0)
}

/** Undefined for bytes that are not text. */
export function decodeText(bytes: Buffer): DecodedText | undefined {
  const start = formOfStart(bytes.subarray(0, SAMPLE_BYTES))
  if (start === 'binary') return undefined
  const from = sampleStart(firstNonAscii(bytes))
  const form = start === 'narrow' ? narrowForm(bytes.subarray(from, from + SAMPLE_BYTES)) : start
  return { text: decodePart(bytes.subarray(bomOf(form).length), form), form }
}

export function encodeText(text: string, form: TextForm): Buffer {
  return Buffer.concat([bomOf(form), encodePart(text, form)])
}

export function decodePart(bytes: Buffer, { encoding }: TextForm): string {
  return iconv.decode(bytes, encoding, { stripBOM: false })
}

/** Throws UnencodableText rather than write a `?` in place of a character. */
export function encodePart(text: string, form: TextForm): Buffer {
  const isUnicode = MARKS.has(form.encoding)
  const survives = (part: string) => decodePart(iconv.encode(part, form.encoding), form) === part
  // Legacy encodings hold only composed accents.
  const spelled = isUnicode || survives(text) ? text : text.normalize('NFC')
  const lost = [...new Set(spelled.match(/\P{ASCII}/gu))].find(
    (character) => !survives(character) || (!isUnicode && character === '\ufffd'),
  )
  if (lost === undefined) return iconv.encode(spelled, form.encoding)
  throw new UnencodableText(
    `it is saved as ${form.encoding}, which cannot hold "${lost.toWellFormed()}" (${codePointLabel(lost)})`,
  )
}

/** `narrow` is text in which ASCII stands for itself; only its other bytes can tell the encoding. */
export function formOfStart(start: Buffer): TextForm | 'narrow' | 'binary' {
  for (const [encoding, mark] of MARKS) {
    if (!start.subarray(0, mark.length).equals(mark)) continue
    const form = { encoding, bom: true }
    return isReadable(decodePart(start, form)) ? form : 'binary'
  }
  const raw = start.toString('latin1')
  if (BINARY_START.test(raw)) return 'binary'
  return isReadable(raw) ? 'narrow' : (unmarkedUtf16(start) ?? 'binary')
}

export function firstNonAscii(bytes: Buffer): number {
  return isAscii(bytes) ? -1 : bytes.findIndex((byte) => byte > 0x7f)
}

/** Where to take the sample that tells a narrow encoding: a little before the first byte outside ASCII. */
export function sampleStart(firstNonAsciiByte: number): number {
  return Math.max(0, firstNonAsciiByte - 256)
}

export function narrowForm(sample: Buffer): TextForm {
  if (isUtf8(sample)) return PLAIN_UTF8
  const others = sample.toString('utf8').match(/\P{ASCII}/gu) ?? []
  const broken = others.filter((character) => character === '\ufffd').length
  // A few stray bytes, or a sample that ends inside a character, do not make UTF-8 something else.
  return broken * 3 <= others.length ? PLAIN_UTF8 : { encoding: guessLegacyEncoding(sample), bom: false }
}

function isReadable(text: string): boolean {
  const controls = text.match(CONTROLS) ?? []
  if (!text.includes('\0')) return controls.length <= Math.max(2, text.length * MAX_CONTROL_SHARE)
  return controls.length <= text.length * MAX_NUL_SHARE && controls.every((control) => control === '\0')
}

/** Spaces, digits and line ends give UTF-16 away: their zero bytes all fall on the same side. */
function unmarkedUtf16(start: Buffer): TextForm | undefined {
  if (start.length % 2 !== 0) return undefined
  const readings = ['utf-16le', 'utf-16be'].map((encoding) => {
    const form = { encoding, bom: false }
    const text = decodePart(start, form)
    return { form, text, ascii: text.match(/[\t\n\r -~]/g)?.length ?? 0 }
  })
  return readings
    .toSorted((a, b) => b.ascii - a.ascii)
    .slice(0, 1)
    .find(({ text, ascii }) => {
      const isClean = isReadable(text) && !/[\p{Cs}\p{Co}\p{Cn}]/u.test(text.slice(0, -1))
      return isClean && ascii * 20 >= text.length
    })?.form
}
