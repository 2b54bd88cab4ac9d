// The kinds of file that are not read, each with its name and what to save it as.
import type { Archive } from './archive.ts'
import { Unreadable } from './messages.ts'
import { elementsOf } from './xml.ts'

const saveAs = (kind: string, cure: string) => `it is ${kind}. It would have to be saved as ${cure}`
const LOCKED = 'it needs a password. It would have to be saved without one'

/** By main part or media type. */
const BY_MAIN: [RegExp, string][] = [
  [/^xl\/.*\.bin$/, saveAs('a binary Excel workbook (.xlsb)', '.xlsx')],
  [/^visio\//, saveAs('a Visio drawing (.vsdx)', 'PDF')],
  [/opendocument\.presentation/, saveAs('an OpenDocument presentation (.odp)', '.pptx or PDF')],
  [/opendocument\./, saveAs('an OpenDocument file such as a drawing (.odg)', 'PDF')],
  [/epub/, saveAs('an e-book (.epub)', 'PDF or text')],
]

/** By a part that only this kind has. */
const BY_PART: [string, string][] = [
  ['index/document.iwa', saveAs('an Apple .pages, .numbers or .key file', '.docx, .xlsx, .pptx or PDF')],
  ['index.xml', saveAs('an Apple .pages or .numbers file', '.docx, .xlsx or PDF')],
  ['.iwpv2', LOCKED],
]

/** By the name of a stream. A mail can hold the others, and a presentation a document, so the order counts. */
const BY_STREAM: [string, string][] = [
  ['__properties_version1.0', saveAs('an Outlook message (.msg)', '.eml or PDF')],
  ['EncryptedPackage', LOCKED],
  ['PowerPoint Document', saveAs('an old PowerPoint file (.ppt)', '.pptx or PDF')],
  ['WordDocument', saveAs('an old Word file (.doc)', '.docx or PDF')],
  ['Workbook', saveAs('an old Excel workbook (.xls)', '.xlsx')],
]

/** OpenDocument stays a zip file when it has a password, and says so in its list of parts. */
export async function refuseIfLocked(archive: Archive): Promise<void> {
  const list = 'meta-inf/manifest.xml'
  if (!archive.has(list)) return
  const [lock] = elementsOf(await archive.read(list), 'encryption-data')
  if (lock) throw new Unreadable(LOCKED)
}

export function refusalOfZip(archive: Archive, main: string): Unreadable {
  const known = BY_MAIN.find(([pattern]) => pattern.test(main)) ?? BY_PART.find(([part]) => archive.has(part))
  return new Unreadable(known?.[1] ?? 'it is a zip archive. Its files would have to be unpacked first')
}

export function refusalOfOldOffice(bytes: Uint8Array): Unreadable {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
  // As bytes: Node's search for UTF-16 text can loop for ever in a buffer that starts at an odd address.
  const known = BY_STREAM.find(([stream]) => file.includes(Buffer.from(`${stream}\0`, 'utf16le')))
  return new Unreadable(
    known?.[1] ?? saveAs('an old Office file (such as .xls or .doc)', '.xlsx, .docx or PDF'),
  )
}
