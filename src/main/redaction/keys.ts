// Private key blocks, whole or in part: a page of a file may lack the BEGIN line, the END line or both.
import type { Span } from './spans.ts'

/** A BEGIN or END label, or a row of base64. Backslashes make a JSON-escaped body one row. */
const PIECE =
  /-----? ?(BEGIN|END) ([A-Z\d ]{1,40}?) ?-----?|(?<![A-Za-z\d+/\\])[A-Za-z\d+/\\]{39,}[A-Za-z\d+/]={0,2}/g
/** Random base64 has many capitals; a long path or a hash has few. */
const MANY_CAPITALS = /^(?:[^A-Z]*[A-Z]){8}/
const HEADER = /(?:Proc-Type|DEK-Info|Version|Comment): .*/g
const MAX_GAP = 600
const SHORT_BODY = /^(?=[^]*[A-Za-z\d+/]{8})[A-Za-z\d+/=\s\\]+$/
const SHORT_LAST_ROW = /^\r?\n[ \t]*(?:\d+\t)?[A-Za-z\d+/]{2,}={0,2}(?=\r?\n|$)/
const SHORT_ROW_BEFORE = /(?<=^|\s)(?:[A-Za-z\d+/]{4})*[A-Za-z\d+/]{2}[A-Za-z\d+/=]{2}\r?\n[ \t]*(?:\d+\t)?$/
const ROW_WIDTHS = new Set([64, 70])

interface Block {
  start: number
  end: number
  rows: number
  /** Rows of the width that key files have, each at the end of its line. */
  fullRows: number
  /** What its BEGIN line calls it. */
  label?: string
}

/** Leaves room for a line number, a file name, a diff sign or a quote around each row. */
function adjoins(text: string, block: Block, at: number, maxLines: number): boolean {
  if (at - block.end > MAX_GAP) return false
  const lines = text.slice(block.end, at).replace(HEADER, '').split('\n')
  return lines.slice(1, -1).filter((line) => /[A-Za-z]/.test(line)).length <= maxLines
}

const isPrivate = (label = '') => label.includes('PRIVATE KEY')

/** `atStart` says that nothing comes before `text`, so that a block there may have lost its BEGIN line. */
export function findPrivateKeys(text: string, atStart: boolean): Span[] {
  const spans: Span[] = []
  const hide = (start: number, end: number) => spans.push({ start, end, kind: 'private-key' })
  const opensText = ({ start }: Block) =>
    atStart && start < MAX_GAP && text.slice(0, start).split('\n').length <= 2
  const leaveUnended = (block: Block | undefined) => {
    if (!block || block.rows === 0) return
    if (block.label ? !isPrivate(block.label) : block.fullRows < 2 || !opensText(block)) return
    const lastRow = SHORT_LAST_ROW.exec(text.slice(block.end, block.end + 80))?.[0] ?? ''
    hide(block.start, block.end + lastRow.length)
  }

  let block: Block | undefined
  for (const { 0: piece, 1: edge, 2: label, index: start } of text.matchAll(PIECE)) {
    const end = start + piece.length
    if (!edge && !MANY_CAPITALS.test(piece)) continue
    // Before END there may be a short last row and a checksum.
    if (block && (edge === 'BEGIN' || !adjoins(text, block, start, edge ? 2 : 0))) {
      leaveUnended(block)
      block = undefined
    }
    if (edge === 'BEGIN') {
      block = { start, end, rows: 0, fullRows: 0, label }
    } else if (edge === 'END') {
      if (!isPrivate(label)) {
        if (isPrivate(block?.label)) leaveUnended(block)
      } else if (block) {
        if (block.rows > 0 || SHORT_BODY.test(text.slice(block.end, start))) hide(block.start, end)
      } else {
        const lastRow = SHORT_ROW_BEFORE.exec(text.slice(Math.max(0, start - 80), start))
        if (lastRow) hide(start - lastRow[0].length, end)
      }
      block = undefined
    } else {
      block ??= { start, end, rows: 0, fullRows: 0 }
      block.end = end
      block.rows += 1
      if (ROW_WIDTHS.has(piece.length) && /[a-z]/.test(piece) && /^[\r\n]?$/.test(text.charAt(end)))
        block.fullRows += 1
    }
  }
  leaveUnended(block)
  return spans
}
