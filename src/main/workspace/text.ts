import { isAscii, isUtf8 } from 'node:buffer'
import type * as Chardet from 'chardet'
import type Iconv from 'iconv-lite'
import { codePointLabel } from '../../shared/text/format.ts'
import { onDemand } from '../on-demand.ts'
import { isContainer, kindOf } from './file-kind.ts'

const chardet = onDemand<typeof Chardet>('chardet')
const iconv = onDemand<typeof Iconv>('iconv-lite')

/** How much of a file is looked at to tell whether it is text, and whether it is UTF-8. */
export const SAMPLE_BYTES = 64 * 1024
/** The detector is slow, and a search can meet thousands of files that are not UTF-8. */
const DETECTED_BYTES = 8 * 1024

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

/** As in a browser, these names stand for Windows-1252. */
const WESTERN_NAMES = /^(ascii|iso-?8859-1|latin-?1)$/i
/**
 * A confidence of 10 is the detector's word for "not impossible". ISO-8859-2 and UTF-32 are rare, and
 * short English tables pass for them.
 */
const isCredible = ({ name, confidence }: Chardet.Match): boolean =>
  confidence > 10 && iconv().encodingExists(name) && (confidence === 100 || !/8859-2|UTF-32/.test(name))
/** Those that a terminal does not use. Logs are full of bells, backspaces, shifts and escapes. */
// oxlint-disable-next-line no-control-regex
const STRAY_CONTROLS = /[\x01-\x06\x10-\x1a\x1c-\x1f\x7f]/g
/** The odd separator is still text. */
const MAX_STRAY_SHARE = 0.08
const MAX_STRAY_SHARE_BESIDE_NULS = 0.002
/** Fixed-width exports leave the odd NUL, and a crash leaves a run of them, which counts as one. */
const MAX_NUL_SHARE = 0.02
const FEW_NULS = 8
/** In UTF-16 without a byte order mark, a NUL follows every letter. */
const MIN_LETTERS_TO_A_NUL = 4

export function bomOf({ encoding, bom }: TextForm): Buffer {
  return iconv().encode(bom ? '\ufeff' : '', encoding)
}

/** Undefined for bytes that are not text. Only a byte order mark outranks a `declared` encoding. */
export function decodeText(bytes: Buffer, declared?: string): DecodedText | undefined {
  const form = formOf(bytes.subarray(sampleStart(firstNonAscii(bytes))), declared)
  const sample = bytes.subarray(0, leadingNuls(bytes) + SAMPLE_BYTES)
  if (kindOf(bytes) || !isReadable(decodePart(sample, form))) return undefined
  return { text: decodePart(bytes.subarray(bomOf(form).length), form), form }
}

/** The one place where an encoding is told. `bytes` begin at `sampleStart`. */
export function formOf(bytes: Buffer, declared?: string): TextForm {
  const sample = bytes.length < SAMPLE_BYTES ? bytes : wholeCharacters(bytes.subarray(0, SAMPLE_BYTES))
  // The detector ranks Latin-1 above valid UTF-8 in English with one or two signs outside ASCII.
  const found = isUtf8(sample)
    ? 'utf-8'
    : (chardet().analyse(sample.subarray(0, DETECTED_BYTES)).find(isCredible)?.name ?? 'windows-1252')
  const bom = iconv().decode(sample.subarray(0, 4), found, { stripBOM: false }).startsWith('\ufeff')
  const name = bom ? found : (declared ?? found)
  return { encoding: name.replace(WESTERN_NAMES, 'windows-1252').toLowerCase(), bom }
}

/** Drops the last UTF-8 character, which the end of a sample may have cut. */
function wholeCharacters(sample: Buffer): Buffer {
  const last = sample.findLastIndex((byte) => byte < 0x80 || byte > 0xbf)
  return sample.subarray(0, last)
}

export function encodeText(text: string, form: TextForm): Buffer {
  return Buffer.concat([bomOf(form), encodePart(text, form)])
}

export function decodePart(bytes: Buffer, { encoding }: TextForm): string {
  return iconv().decode(bytes, encoding, { stripBOM: false })
}

/** Throws UnencodableText rather than write a `?` in place of a character. */
export function encodePart(text: string, form: TextForm): Buffer {
  const isUnicode = form.encoding.startsWith('utf')
  const survives = (part: string) => decodePart(iconv().encode(part, form.encoding), form) === part
  // Legacy encodings hold only composed accents.
  const spelled = isUnicode || survives(text) ? text : text.normalize('NFC')
  const lost = [...new Set(spelled.match(/\P{ASCII}/gu))].find(
    (character) => !survives(character) || (!isUnicode && character === '\ufffd'),
  )
  if (lost === undefined) return iconv().encode(spelled, form.encoding)
  throw new UnencodableText(
    `it is saved as ${form.encoding}, which cannot hold "${lost.toWellFormed()}" (${codePointLabel(lost)})`,
  )
}

function leadingNuls(bytes: Buffer): number {
  let count = 0
  while (bytes[count] === 0) count++
  return count
}

export function firstNonAscii(bytes: Buffer): number {
  return isAscii(bytes) ? -1 : bytes.findIndex((byte) => byte > 0x7f)
}

/** ASCII tells nothing about an encoding, so the sample begins a little before the first byte outside it. */
export function sampleStart(firstNonAsciiByte: number): number {
  return Math.max(0, firstNonAsciiByte - 256)
}

/** Judges by the start of `whole`, past the NULs that begin a log which was emptied while it was open. */
export function isReadable(whole: string): boolean {
  const start = Math.max(0, whole.search(/[^\0]/))
  const text = whole.slice(start, start + SAMPLE_BYTES)
  const strays = text.match(STRAY_CONTROLS)?.length ?? 0
  if (start === 0 && !text.includes('\0')) return strays <= Math.max(2, text.length * MAX_STRAY_SHARE)
  const stretches = text.split(/\0+/)
  const [nuls, { length }] = [stretches.length - 1, stretches.join('')]
  if (isContainer(text) || strays > length * MAX_STRAY_SHARE_BESIDE_NULS) return false
  const few = /[\r\n]/.test(text) ? Math.min(FEW_NULS, length / MIN_LETTERS_TO_A_NUL) : 0
  return Math.max(1, nuls) <= Math.max(few, length * MAX_NUL_SHARE)
}
