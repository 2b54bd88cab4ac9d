// The cells that the model names, held to Excel's limits.
import { addressOf, parseAddress } from '../../../shared/text/cells.ts'
import { clip, formatCount } from '../../../shared/text/format.ts'
import { serialOf } from '../workbook/values.ts'
import { MAX_TEXT_LENGTH } from './formulas/values.ts'
import type { CellInput, Edit } from './messages.ts'
import { type Book, Computed, keyOf, refuse, type Sheet, type Site, type Write } from './model.ts'

const MAX_NUMBER = 9.99999999999999e307
const ISO_DATE = /^(\d{4}-\d\d-\d\d)(?:[T ]((?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,3})?)?)Z?)?$/

/** By `keyOf`, row by row. A formula is still as it was typed. */
export function writesOf({ cells, amounts = [] }: Edit, sheet: Sheet, book: Book): Map<number, Write> {
  const writes = new Map<number, Write>()
  for (const [address, input] of Object.entries(cells)) {
    const place =
      parseAddress(address.trim()) ??
      refuse(
        `${clip(address, 40)} is not one cell's address, from A1 to XFD1048576. A sheet's name goes in sheet`,
      )
    if (writes.has(keyOf(place))) refuse(`${addressOf(place)} is named twice`)
    const content = contentOf(input, { sheet, ...place }, book)
    writes.set(keyOf(place), { ...place, ...content, ...(amounts.includes(address) && { isAmount: true }) })
  }
  return new Map([...writes].toSorted(([a], [b]) => a - b))
}

function contentOf(input: CellInput, site: Site, { countsFrom1904 }: Book): Pick<Write, 'entry' | 'date'> {
  const address = addressOf(site)
  if (typeof input === 'string' && input.length > MAX_TEXT_LENGTH)
    refuse(`the text for ${address} is over ${formatCount(MAX_TEXT_LENGTH)} characters`)
  if (typeof input === 'number' && Math.abs(input) > MAX_NUMBER)
    refuse(`the number for ${address} is too large`)
  if (typeof input === 'number' && Math.abs(input) >= 1e15 && Number(input.toPrecision(15)) !== input)
    refuse(`Excel would keep only 15 digits of the number for ${address}. Write it as text`)
  if (input === null || typeof input !== 'object') return { entry: input }
  if ('formula' in input) return { entry: new Computed(site, input.formula) }
  const [, day = '', time] = ISO_DATE.exec(input.date.trim()) ?? []
  if (new Date(day).toJSON()?.slice(0, 10) !== day)
    refuse(`the date for ${address} must be a real one, written as 2026-03-04 or 2026-03-04T14:30`)
  const firstYear = countsFrom1904 ? 1904 : 1900
  if (Number(day.slice(0, 4)) < firstYear)
    refuse(`it holds no date before ${firstYear}. Write ${address} as text`)
  return { entry: serialOf(time ? `${day}T${time}` : day, countsFrom1904), date: time ? 'moment' : 'day' }
}
