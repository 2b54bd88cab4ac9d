import { getDocumentProxy, getResolvedPDFJS, registerImageDecoders, renderPageAsImage } from 'unpdf'
import { z } from 'zod'
import { formatBytes, plural } from '../../shared/text/format.ts'
import { partBytesIn } from './part.ts'
import { MAX_PDF_PAGES_A_CALL, MAX_PICTURE_SIDE, MAX_PICTURES_A_CALL, MAX_PIXELS } from './limits.ts'
import {
  cutShort,
  pastLastPage,
  Unreadable,
  type Decoded,
  type DecodeRequest,
  type PreparedPicture,
} from './messages.ts'

/** A scan often carries a little real text: a stamp, a page number, the scanner's name. */
const STAMP_LENGTH = 200
const PAGE_HEADING_BYTES = 56
const TAIL_BYTES = 64_000

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>
type PdfPage = Awaited<ReturnType<Pdf['getPage']>>

const fieldSchema = z.object({
  fieldName: z.string(),
  fieldValue: z.union([z.string().min(1), z.array(z.string()).min(1)]),
})

export async function readPdf({ bytes, name, range }: DecodeRequest): Promise<Decoded> {
  const pdf = await open(bytes)
  // The library reports a scan that it cannot decode only here, and draws a blank page.
  const { warn } = console
  let isScanLost = false
  console.warn = (message: unknown) => (isScanLost ||= String(message).includes('Unable to decode image'))
  try {
    if (range.offset > pdf.numPages) throw pastLastPage(pdf.numPages)
    const { parts, pictures } = await readPages(pdf, range)
    if (isScanLost) throw new Error('a picture in it cannot be decoded; try one page at a time with limit=1')
    const heading = `[${name}: PDF, ${plural(pdf.numPages, 'page')}, ${formatBytes(bytes.length)}.]`
    return { text: [heading, ...parts].join('\n').toWellFormed(), pictures }
  } finally {
    console.warn = warn
    await pdf.loadingTask.destroy()
  }
}

async function open(bytes: Uint8Array): Promise<Pdf> {
  if (!Buffer.from(bytes.subarray(-TAIL_BYTES)).includes('%%EOF')) throw cutShort()
  registerImageDecoders()
  try {
    // Without stopAtErrors, what cannot be decoded is silently left off the page.
    return await getDocumentProxy(new Uint8Array(bytes), { stopAtErrors: true, maxImageSize: MAX_PIXELS })
  } catch (error) {
    const isLocked = error instanceof Error && error.name === 'PasswordException'
    throw isLocked ? new Unreadable('it is a PDF that needs a password') : error
  }
}

async function readPages(
  pdf: Pdf,
  { offset, column, limit = Infinity, resultBytes }: DecodeRequest['range'],
): Promise<{ parts: string[]; pictures: PreparedPicture[] }> {
  const last = Math.min(pdf.numPages, offset + Math.min(limit, MAX_PDF_PAGES_A_CALL) - 1)
  const parts: string[] = []
  const pictures: PreparedPicture[] = []
  let room = partBytesIn(resultBytes)
  let number = offset
  for (; number <= last && pictures.length < MAX_PICTURES_A_CALL; number++) {
    const page = await pdf.getPage(number)
    const whole = await textOf(page)
    const text = number === offset ? whole.slice(column - 1) : whole
    const { read, written } = new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, room)))
    if (read < text.length) {
      if (number > offset) break
      const note = `[Page ${number} is cut here. Continue with offset=${number}, column=${column + read}.]`
      return { parts: [`[Page ${number}]`, text.slice(0, read), note], pictures }
    }
    room -= written + PAGE_HEADING_BYTES
    if (whole === '' && (await page.getOperatorList()).fnArray.length === 0) {
      parts.push(`[Page ${number} is blank, or its content is damaged]`)
      continue
    }
    const isScan = whole === '' || (whole.length < STAMP_LENGTH && (await paintsPicture(page)))
    if (isScan) pictures.push(await render(pdf, page))
    parts.push(isScan ? `[Page ${number}: see picture ${pictures.length}]` : `[Page ${number}]`)
    if (text !== '') parts.push(text)
    page.cleanup()
  }
  if (number <= pdf.numPages) parts.push(`[More follow. Continue with offset=${number}.]`)
  return { parts, pictures }
}

/** What was typed into a form is not part of the page's own text. */
async function textOf(page: PdfPage): Promise<string> {
  const { items } = await page.getTextContent()
  const printed = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('')
  const typed = (await page.getAnnotations()).flatMap((annotation) => {
    const field = fieldSchema.safeParse(annotation).data
    return field ? `${field.fieldName}: ${[field.fieldValue].flat().join(', ')}` : []
  })
  return [printed, ...new Set(typed)].join('\n').trim()
}

async function paintsPicture(page: PdfPage): Promise<boolean> {
  const { OPS } = await getResolvedPDFJS()
  const paints = new Set([OPS.paintImageXObject, OPS.paintInlineImageXObject, OPS.paintImageMaskXObject])
  return (await page.getOperatorList()).fnArray.some((operation) => paints.has(operation))
}

async function render(pdf: Pdf, page: PdfPage): Promise<PreparedPicture> {
  const [{ Transformer }, { fit }] = await Promise.all([import('@napi-rs/image'), import('./fit.ts')])
  const size = page.getViewport({ scale: 1 })
  const png = await renderPageAsImage(pdf, page.pageNumber, {
    canvasImport: () => import('@napi-rs/canvas'),
    scale: MAX_PICTURE_SIDE / Math.max(size.width, size.height),
  })
  const image = new Transformer(new Uint8Array(png))
  const { width, height } = await image.metadata()
  return fit({ image, width, height })
}
