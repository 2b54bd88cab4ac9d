import { Refusal } from '../../../shared/text/errors.ts'
import type { RunState } from '../../../shared/log/state.ts'
import { VALUE_STATES } from '../../../shared/views/item-values.ts'
import { itemRowsOf } from './item-rows.ts'

const COLUMNS = [
  'item',
  'status',
  'path',
  'output',
  'why',
  'step',
  'flags',
  ...VALUE_STATES,
  'applied',
] as const
/** Without it, Excel reads the file in the system's legacy encoding. */
const BOM = '\ufeff'

/** An apostrophe is among them, so that taking one off always gives the text back. */
const FORMULA = /^[\t\r\n']|^\s*[=+\-@＝＋－＠]/
const MONTH = /(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}/gi
const NUMBER_OR_DATE = /^(?:[\d\s.,:/()%$€£+\-et]|[ap]m)+$/i
const LONGEST_NUMBER = 400

function isConverted(text: string): boolean {
  if (/^(true|false)$/i.test(text)) return true
  return text.length <= LONGEST_NUMBER && /\d/.test(text) && NUMBER_OR_DATE.test(text.replace(MONTH, ''))
}

/** An apostrophe keeps a spreadsheet from running a cell, or from turning 007 into 7. */
export function cellOf(value: string | number | undefined): string {
  if (typeof value !== 'string') return String(value ?? '')
  return `"${FORMULA.test(value) || isConverted(value) ? "'" : ''}${value.replaceAll('"', '""')}"`
}

export function itemsCsv(state: RunState): string {
  if (!state.ledger) throw new Refusal("This run's task has no items, so there is nothing for a CSV file.")
  const rows = itemRowsOf(state).map((row) => {
    const cells = { ...row, ...row.counts, flags: row.flags.map(({ text }) => text).join('\n') }
    return COLUMNS.map((column) => cellOf(cells[column]))
  })
  return `${BOM}${[COLUMNS, ...rows].map((cells) => `${cells.join(',')}\r\n`).join('')}`
}
