// The print on pictures and scanned PDFs, read on this machine.
import { Refusal } from '../../shared/text/errors.ts'
import { formatBytes } from '../../shared/text/format.ts'
import { MINUTE } from '../../shared/text/units.ts'
import { decoder } from '../documents/decoder.ts'
import { JobProcess } from '../documents/job-process.ts'
import { MAX_DOCUMENT_BYTES, MAX_SCAN_PAGES } from '../documents/limits.ts'
import type { DrawnPage } from '../documents/messages.ts'
import { ToolFailure } from '../engine/tool.ts'
import { unlessStopped } from '../workspace/pace.ts'
import { turnsByKey } from '../workspace/turns.ts'
import { cacheFile, keep, recall } from './cache.ts'
import { JOBS, type Look, type Reading, type ScanLine } from './messages.ts'
import { findWeights, NOT_INSTALLED, type Weights } from './weights.ts'
import { workerBeside } from '../package-paths.ts'

const WORKER = workerBeside(import.meta.filename, 'ocr')

/** For one page. */
const CAPS = { timeMs: 3 * MINUTE, memoryBytes: 2_000_000_000 }

// Each has its own process, so that neither a tool nor `doctor` waits behind a night's scans.
const reader = new JobProcess(WORKER, JOBS, CAPS)
const prover = new JobProcess(WORKER, JOBS, CAPS)

export interface ScanFile {
  /** For messages. */
  name: string
  /** The SHA-256 of its bytes, in hex. */
  hash: string
  /** Called only for a page that has not been read before, when its turn comes. */
  load: () => Promise<Uint8Array>
}

export interface ScanPage {
  /** From 1. */
  page: number
  /** The quarter turns clockwise that make it upright, after any that the file itself asks for. */
  turn: number
  /** In reading order. `boxOf` in line-box.ts places a part of one. */
  lines: ScanLine[]
}

/** `pageCount` is the file's, and may be more than were read. `unavailable` says why, and any cure. */
export type Scan = { pages: ScanPage[]; pageCount: number } | { unavailable: string }

export interface ScanOptions {
  signal?: AbortSignal
  /** A `second` is slower, and errs in other places. It is for when a value was not found. */
  look?: Look
  /** By default, all. Either way, no more than MAX_SCAN_PAGES are read. */
  pages?: number[]
}

/** Throws only if it is stopped, or if `load` does. */
export async function readScan(home: string, file: ScanFile, options: ScanOptions = {}): Promise<Scan> {
  try {
    const weights = await findWeights(home)
    if (!weights) return { unavailable: NOT_INSTALLED }
    const pages: ScanPage[] = []
    let pageCount = Infinity
    const wanted = options.pages ?? Array.from({ length: MAX_SCAN_PAGES }, (_, index) => index + 1)
    for (const page of wanted.slice(0, MAX_SCAN_PAGES)) {
      if (page > pageCount) continue
      const { turn, lines, pages: count } = await readingOf(home, weights, file, page, options)
      pages.push({ page, turn, lines })
      pageCount = count
    }
    return { pages, pageCount: pages.length > 0 ? pageCount : 0 }
  } catch (error) {
    options.signal?.throwIfAborted()
    if (error instanceof ToolFailure || error instanceof Refusal) return { unavailable: error.message }
    throw error
  }
}

/** Whoever asks for a page that is being read waits for that, and then finds it kept. */
const inTurn = turnsByKey()

async function readingOf(
  home: string,
  weights: Weights,
  file: ScanFile,
  page: number,
  { signal = new AbortController().signal, look = 'first' }: ScanOptions,
): Promise<Reading> {
  const kept = cacheFile(home, file.hash, weights.id, look, page)
  const request = async () => ({
    name: file.name,
    bytes: withinLimit(await file.load(), file.name),
    page,
    look,
    weights,
  })
  const read = async () => {
    const recalled = await recall(kept)
    if (recalled) return recalled
    const reading = await reader.run('read', request, signal)
    await keep(kept, reading)
    return reading
  }
  return unlessStopped(signal, () => inTurn(kept, read))
}

function withinLimit(bytes: Uint8Array, name: string): Uint8Array {
  if (bytes.length <= MAX_DOCUMENT_BYTES) return bytes
  throw new ToolFailure(`Cannot read ${name}: it is over the limit of ${formatBytes(MAX_DOCUMENT_BYTES)}.`)
}

/** Throws a ToolFailure that says why, if they cannot be used. */
export async function proveWeights(weights: Weights): Promise<void> {
  await prover.run('load', { name: 'the OCR weights', weights })
}

/** A page, from 1, large enough to read on a screen. It needs no weights. A ToolFailure says why it cannot be. */
export async function drawPage(bytes: Uint8Array, page = 1, turn = 0): Promise<DrawnPage> {
  const name = 'the scan'
  return decoder.run('draw', { name, bytes: withinLimit(bytes, name), page, turn })
}
