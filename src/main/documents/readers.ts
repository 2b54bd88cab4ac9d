// Which reader a file gets. Each is loaded only when it is used.
import { isPicture, kindOf } from '../workspace/file-kind.ts'
import type { Archive } from './archive.ts'
import { isMail } from './is-mail.ts'
import { NO_REGIONS, Unreadable, type Decoded, type DecodeRequest } from './messages.ts'
import { partOfText } from './text-part.ts'
import type { Book } from './workbook/book.ts'

/** A zip file, known by its main part (Office) or by its media type (OpenDocument). */
type ZipReader = (request: DecodeRequest, archive: Archive, main: string) => Promise<Decoded>
type Lines = (archive: Archive, main: string) => AsyncIterable<string>

const inPages =
  (load: () => Promise<Lines>): ZipReader =>
  async ({ range, name }, archive, main) => ({
    text: await partOfText((await load())(archive, main), range, name),
  })

const inSheets =
  (load: () => Promise<(archive: Archive) => Promise<Book>>): ZipReader =>
  async (request, archive) =>
    (await import('./workbook/lines.ts')).readBook(await (await load())(archive), request)

const ZIP_READERS: [RegExp, ZipReader][] = [
  [/^xl\/.*\.xml$|^workbook\.xml$/, inSheets(async () => (await import('./workbook/xlsx.ts')).openXlsx)],
  [/opendocument\.spreadsheet/, inSheets(async () => (await import('./workbook/ods.ts')).openOds)],

  [/^word\/|^document\d*\.xml$/, inPages(async () => (await import('./docx/docx.ts')).documentLines)],
  [/^ppt\//, inPages(async () => (await import('./pptx.ts')).presentationLines)],
  [/opendocument\.text/, inPages(async () => (await import('./odt/odt.ts')).openTextLines)],
]

export async function decode(request: DecodeRequest): Promise<Decoded> {
  const kind = kindOf(request.bytes)
  if (!kind && isMail(request.name, request.bytes)) return readMail(request)
  if (!kind) throw new Unreadable('it changed while it was being read')
  if (isPicture(kind)) return (await import('./raster.ts')).readPicture(request, kind)
  if (kind === 'PDF') return (await import('./pdf/pdf.ts')).readPdf(request)
  if (kind === 'zip' && request.region) throw new Unreadable(NO_REGIONS)
  if (kind === 'zip') return readZip(request)
  if (kind === 'old Office') return readOldOffice(request)
  throw new Unreadable(`it is a picture (${kind}). It would have to be saved as JPEG or PNG`)
}

async function readMail({ bytes, range, name }: DecodeRequest): Promise<Decoded> {
  return { text: await partOfText((await import('./eml.ts')).mailLines(bytes), range, name) }
}

async function readZip(request: DecodeRequest): Promise<Decoded> {
  const archive = await (await import('./archive.ts')).openArchive(request.bytes)
  const main = await mainOf(archive)
  const { refuseIfLocked, refusalOfZip } = await import('./refusals.ts')
  await refuseIfLocked(archive)
  const reader = ZIP_READERS.find(([pattern]) => pattern.test(main))?.[1]
  if (!reader) throw refusalOfZip(archive, main)
  return reader(request, archive, main)
}

async function mainOf(archive: Archive): Promise<string> {
  if (archive.has('mimetype')) return new TextDecoder().decode(await archive.read('mimetype')).trim()
  return (await archive.linksOf('')).find(({ type }) => type === 'officeDocument')?.part ?? ''
}

async function readOldOffice(request: DecodeRequest): Promise<Decoded> {
  throw (await import('./refusals.ts')).refusalOfOldOffice(request.bytes)
}
