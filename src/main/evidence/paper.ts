// A stored file as text that can be searched: as it is, decoded, or read by OCR.
import { Refusal } from '../../shared/text/errors.ts'
import { formatBytes } from '../../shared/text/format.ts'
import { decoder } from '../documents/decoder.ts'
import { isMail } from '../documents/is-mail.ts'
import type { WholeText } from '../documents/messages.ts'
import { ToolFailure } from '../engine/tool.ts'
import type { Look, ScanLine } from '../ocr/messages.ts'
import type { ScanPage } from '../ocr/scans.ts'
import { MAX_SCAN_PAGES } from '../documents/limits.ts'
import type { Store } from '../store/store.ts'
import { isAnyPicture, kindOf } from '../workspace/file-kind.ts'
import { withLf } from '../workspace/line-ends.ts'
import { decodeText } from '../workspace/text.ts'
import { isCsv } from './data-files.ts'
import { Finder } from './finding.ts'
import { withoutOwnMarks } from './own-marks.ts'

/** Searching it holds up the thread. */
const MAX_TEXT_LENGTH = 1_000_000

export interface StoredFile {
  name: string
  hash: string
}

/** A page's own text, or a stretch of print that OCR has read, and where it starts in the paper's text. */
interface Stretch {
  at: number
  page: number
  line?: ScanLine
}

export interface Paper {
  text: string
  finder: Finder
  stretches: Stretch[]
  /** It is a picture or a PDF. */
  hasPages: boolean
  scanned: ScanPage[]
  /** Why some or all of it could not be read, as a sentence. */
  gap?: string
}

export interface PaperOptions {
  signal?: AbortSignal
  look?: Look
  /** These pages are read by OCR, even if they have text of their own. */
  pages?: number[]
}

export async function openPaper(store: Store, file: StoredFile, options: PaperOptions = {}): Promise<Paper> {
  try {
    const { parts, scans, hasPages } = await decode(store, file, options.signal)
    const pages = options.pages ?? scans
    if (pages?.length === 0) return paperOf(file, parts, [], hasPages)
    const load = () => Promise.resolve(store.blobs.read(file.hash))
    const { readScan } = await import('../ocr/scans.ts')
    const scan = await readScan(store.home, { ...file, load }, { ...options, pages })
    if ('unavailable' in scan) return paperOf(file, parts, [], hasPages, scan.unavailable)
    const gap = gapIn(scan.pages, pages?.length ?? scan.pageCount)
    return paperOf(file, options.pages ? [] : parts, scan.pages, hasPages, gap)
  } catch (error) {
    if (error instanceof ToolFailure) return paperOf(file, [], [], false, error.message)
    if (error instanceof Refusal)
      return paperOf(file, [], [], false, `It cannot be read, because ${error.message}.`)
    throw error
  }
}

function gapIn(pages: ScanPage[], count: number): string | undefined {
  if (count > MAX_SCAN_PAGES) return `OCR reads only the first ${MAX_SCAN_PAGES} scanned pages.`
  return pages.some(({ lines }) => lines.length > 0) ? undefined : 'OCR found no text in it.'
}

/** `scans` are the pages that only OCR can read; absent for all. */
async function decode(
  { blobs }: Store,
  { name, hash }: StoredFile,
  signal?: AbortSignal,
): Promise<{ parts: WholeText['parts']; scans?: number[]; hasPages: boolean }> {
  if (!blobs.has(hash)) throw new ToolFailure('No copy of it is stored.')
  const bytes = blobs.read(hash)
  const kind = kindOf(bytes)
  if (kind && isAnyPicture(kind)) return { parts: [], hasPages: true }
  if (!kind && !isMail(name, bytes)) {
    const text = decodeText(bytes)?.text
    if (text === undefined) throw new ToolFailure('It is no text, picture or document that Nightdesk reads.')
    return { parts: [{ text: withLf(text) }], scans: [], hasPages: false }
  }
  const parts: WholeText['parts'] = []
  for (let next: number | undefined = 1; next !== undefined;) {
    const request = { bytes, name, firstPage: next }
    const reply: WholeText = await decoder.run('search', request, signal)
    for (const part of reply.parts) parts.push({ ...part, text: withoutOwnMarks(part.text) })
    next = reply.nextPage
  }
  const scans = parts.flatMap(({ page, lacks }) => (page && lacks ? [page] : []))
  return { parts, scans, hasPages: kind === 'PDF' }
}

function paperOf(
  { name }: StoredFile,
  parts: WholeText['parts'],
  scanned: ScanPage[],
  hasPages: boolean,
  gap?: string,
): Paper {
  const stretches: Stretch[] = []
  let text = ''
  function add(gapBefore: string, piece: string, page: number, line?: ScanLine): void {
    text += text && gapBefore
    stretches.push({ at: text.length, page, line })
    text += piece
  }
  for (const { text: piece, page = 1 } of parts) add('\n', piece, page)
  // Two spaces, since one could join two columns into a number such as 1 204.
  for (const { page, lines } of scanned)
    lines.forEach((line, index) =>
      add(line.row === lines[index - 1]?.row ? '  ' : '\n', line.text, page, line),
    )
  if (text.length > MAX_TEXT_LENGTH)
    gap ??= `Only its first ${formatBytes(MAX_TEXT_LENGTH)} of text is searched.`
  text = text.slice(0, MAX_TEXT_LENGTH)
  const finder = new Finder(text, { isScanned: scanned.length > 0, isCsv: isCsv(name) })
  return { text, finder, stretches, hasPages, scanned, gap }
}
