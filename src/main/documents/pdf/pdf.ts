import { getDocumentProxy, registerImageDecoders, renderPageAsImage } from 'unpdf'
import { formatBytes, plural } from '../../../shared/text/format.ts'
import { partBytesIn } from '../part.ts'
import {
  MAX_DECODE_MS,
  MAX_SEARCHED_LENGTH,
  MAX_PDF_PAGES_A_CALL,
  MAX_PICTURE_SIDE,
  MAX_PICTURES_A_CALL,
  MAX_PIXELS,
} from '../limits.ts'
import {
  noSuchPage,
  pastLastPage,
  Unreadable,
  type Decoded,
  type DecodeRequest,
  type PreparedPicture,
  type WholeText,
} from '../messages.ts'
import { WHOLE, type Region } from '../region.ts'
import { annotate } from './annotations.ts'
import { attachmentText } from './attachments.ts'
import { drawingOf, type Pdf } from './glyphs.ts'
import { layOut } from './layout.ts'
import { wholePdf } from './whole.ts'

/** A scan often carries a little real text: a stamp, a page number, the scanner's name. */
const STAMP_LENGTH = 200
const PAGE_HEADING_BYTES = 72
const MAX_UNNAMED_SHARE = 0.2
/** For A4 that is over 500 dots an inch, past which a scan has no more to show. */
const MAX_ZOOM = 4

/** Leaves every picture out, and the outlines of letters: working them out takes far longer than the text. */
const FOR_TEXT = { maxImageSize: 0, disableFontFace: false }
/** Without stopAtErrors, what cannot be decoded is silently left off the page. */
const FOR_PICTURES = { stopAtErrors: true, maxImageSize: MAX_PIXELS }

// The library tells of these only in warnings.
const PICTURE_LEFT_OUT = /Image exceeded maximum/
const PICTURE_LOST = /Unable to decode image/
const TEXT_LOST = /ignoring (errors|XObject|sub-stream)|Font failed|Font ".*" is not available|Invalid stream/

interface PageText {
  text: string
  /** Whether the text is too little, or too doubtful, to stand for the page. */
  needsPicture: boolean
  isDamaged: boolean
}

export function readPdf({ bytes, name, range, region }: DecodeRequest): Promise<Decoded> {
  return withPdf(bytes, FOR_TEXT, async (pdf) => {
    if (range.offset > pdf.numPages) throw pastLastPage(pdf.numPages)
    const { parts, scans } = region
      ? { parts: [`[Page ${range.offset}: this is region ${region.join(', ')}.]`], scans: [range.offset] }
      : await readPages(pdf, range)
    if (!region && scans.length > 0)
      parts.unshift('[To look closer at a page, give its offset and a region.]')
    const attached = (await pdf.getAttachments())?.size
    const facts = [plural(pdf.numPages, 'page'), formatBytes(bytes.length)]
    if (attached) facts.push(`${plural(attached, 'attached file')} after the last page`)
    const text = [`[${name}: PDF, ${facts.join(', ')}.]`, ...parts].join('\n').toWellFormed()
    return { text, pictures: scans.length > 0 ? await picturesOf(bytes, scans, region) : [] }
  })
}

/** As many pages as fit well within the time that one request has. */
export function pdfText(bytes: Uint8Array, firstPage: number): Promise<WholeText> {
  const end = performance.now() + MAX_DECODE_MS / 6
  return withPdf(bytes, FOR_TEXT, async (pdf) => {
    const parts: WholeText['parts'] = []
    for (let page = firstPage, length = 0; page <= pdf.numPages; page++) {
      const { text, needsPicture, isDamaged } = await textOf(pdf, page)
      parts.push({
        page,
        text: text.toWellFormed(),
        lacks: isDamaged ? 'damage' : needsPicture ? 'scan' : undefined,
      })
      length += text.length
      const isEnough = performance.now() > end || length > MAX_SEARCHED_LENGTH
      if (isEnough && page < pdf.numPages) return { parts, nextPage: page + 1 }
    }
    return { parts }
  })
}

async function withPdf<Value>(
  bytes: Uint8Array,
  options: Parameters<typeof getDocumentProxy>[1],
  work: (pdf: Pdf) => Promise<Value>,
): Promise<Value> {
  const pdf = await getDocumentProxy(wholePdf(bytes), options).catch((error: unknown) => {
    const isLocked = error instanceof Error && error.name === 'PasswordException'
    throw isLocked ? new Unreadable('it is a PDF that needs a password') : error
  })
  return work(pdf).finally(() => pdf.loadingTask.destroy())
}

async function withWarnings<Value>(work: () => Promise<Value>): Promise<[Value, string]> {
  const { warn } = console
  const warnings = new Set<string>()
  console.warn = (message: unknown) => warnings.add(String(message))
  try {
    return [await work(), [...warnings].join('\n')]
  } finally {
    console.warn = warn
  }
}

async function readPages(
  pdf: Pdf,
  { offset, column, limit = Infinity, resultBytes }: DecodeRequest['range'],
): Promise<{ parts: string[]; scans: number[] }> {
  const last = Math.min(pdf.numPages, offset + Math.min(limit, MAX_PDF_PAGES_A_CALL) - 1)
  const parts: string[] = []
  const scans: number[] = []
  let room = partBytesIn(resultBytes) - PAGE_HEADING_BYTES
  let number = offset
  for (; number <= last && scans.length < MAX_PICTURES_A_CALL; number++) {
    const { text: whole, needsPicture, isDamaged } = await textOf(pdf, number)
    const from = number === offset ? column - 1 : 0
    const text = whole.slice(from)
    const { read, written } = new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, room)))
    if (read < text.length && number > offset) break
    room -= written + PAGE_HEADING_BYTES
    const picture = needsPicture && from === 0 ? `: see picture ${scans.push(number)}` : ''
    if (whole === '' && !needsPicture) parts.push(`[Page ${number} is blank, or its content is damaged]`)
    else parts.push(`[Page ${number}${isDamaged ? ', of which some text may be lost' : ''}${picture}]`)
    if (read < text.length) {
      // A row that is cut in two loses its columns.
      const end = text.lastIndexOf('\n', read - 1) + 1 || read
      const note = `[Page ${number} is cut here. Continue with offset=${number}, column=${column + end}.]`
      return { parts: [...parts, text.slice(0, end).replace(/\n$/, ''), note], scans }
    }
    if (text !== '') parts.push(text)
  }
  if (number <= pdf.numPages) parts.push(`[More follow. Continue with offset=${number}.]`)
  return { parts, scans }
}

async function textOf(pdf: Pdf, number: number): Promise<PageText> {
  const page = await pdf.getPage(number)
  const [drawing, warnings] = await withWarnings(() => drawingOf(page))
  const printed = drawing.glyphs.filter(({ text }) => text !== ' ').length
  // A font need not say which characters its shapes are.
  const unnamed = drawing.glyphs.filter(({ text }) => /[\ufffd\p{Co}]/u.test(text)).length
  const notes = await annotate(pdf, page, drawing)
  if (number === pdf.numPages)
    for (const [id, { filename }] of (await pdf.getAttachments()) ?? [])
      notes.push(await attachmentText(pdf, id, filename))
  page.cleanup()
  const isScan = PICTURE_LEFT_OUT.test(warnings) ? printed < STAMP_LENGTH : printed === 0 && !drawing.isEmpty
  return {
    text: [layOut(drawing.glyphs), ...notes].filter((part) => part !== '').join('\n'),
    needsPicture: isScan || unnamed > printed * MAX_UNNAMED_SHARE,
    isDamaged: TEXT_LOST.test(warnings),
  }
}

/** A page drawn with about so many pixels, since the size that a scan claims to have is often made up. */
export function pdfPage(
  bytes: Uint8Array,
  number: number,
  pixels: number,
): Promise<{ drawn: Uint8Array; pages: number }> {
  registerImageDecoders()
  return withPdf(bytes, FOR_PICTURES, async (pdf) => {
    if (number > pdf.numPages) throw noSuchPage(pdf.numPages)
    const { width, height } = (await pdf.getPage(number)).getViewport({ scale: 1 })
    const scale = Math.sqrt(pixels / (width * height))
    const [drawn, warnings] = await withWarnings(() =>
      renderPageAsImage(pdf, number, {
        canvasImport: () => import('@napi-rs/canvas'),
        scale,
        format: 'jpeg',
        quality: 0.98,
      }),
    )
    if (PICTURE_LOST.test(warnings)) throw new Error(`a picture on page ${number} cannot be decoded`)
    return { drawn: new Uint8Array(drawn), pages: pdf.numPages }
  })
}

function picturesOf(bytes: Uint8Array, pages: number[], region?: Region): Promise<PreparedPicture[]> {
  registerImageDecoders()
  return withPdf(bytes, FOR_PICTURES, async (pdf) => {
    const pictures: PreparedPicture[] = []
    for (const number of pages) {
      const [picture, warnings] = await withWarnings(() => render(pdf, number, region))
      if (PICTURE_LOST.test(warnings))
        throw new Error('a picture in it cannot be decoded; try one page at a time with limit=1')
      pictures.push(picture)
    }
    return pictures
  })
}

async function render(pdf: Pdf, number: number, region?: Region): Promise<PreparedPicture> {
  const [{ Transformer }, { fit }, { cropped }] = await Promise.all([
    import('@napi-rs/image'),
    import('../fit.ts'),
    import('../crop.ts'),
  ])
  const page = await pdf.getPage(number)
  const size = page.getViewport({ scale: 1 })
  const [left, top, right, bottom] = region ?? WHOLE
  const longest = Math.max(size.width * (right - left), size.height * (bottom - top)) / 100
  const drawn = await renderPageAsImage(pdf, number, {
    canvasImport: () => import('@napi-rs/canvas'),
    scale: MAX_PICTURE_SIDE / Math.max(longest, Math.max(size.width, size.height) / MAX_ZOOM),
    // As PNG, an enlarged scan takes many seconds.
    ...(region && { format: 'jpeg', quality: 0.98, maxCanvasPixels: MAX_PIXELS }),
  })
  page.cleanup()
  const image = new Transformer(new Uint8Array(drawn))
  const { width, height } = await image.metadata()
  return fit(region ? await cropped({ image, width, height }, region) : { image, width, height })
}
