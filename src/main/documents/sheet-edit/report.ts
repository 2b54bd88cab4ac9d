// Tells the model what came of an edit.
import { addressOf } from '../../../shared/text/cells.ts'
import { formatCount } from '../../../shared/text/format.ts'
import { cellText, numberValue } from '../workbook/values.ts'
import { CIRCULAR } from './formulas/recalculate.ts'
import type { Unsure } from './formulas/values.ts'
import {
  type Book,
  CellError,
  Computed,
  type Entry,
  isSameValue,
  type Sheet,
  type Site,
  type Value,
} from './model.ts'

const MAX_TOLD = 20
const MAX_REASONS = 5
const MAX_TOLD_LENGTH = 200

export interface CellChange extends Site {
  before: Entry
  after: Entry
  /** The edit filled it. Otherwise only its formula's value is new. */
  isWritten: boolean
  /** Why it is not calculated. */
  doubt?: Unsure
  format(): string
}

const valueIn = (entry: Entry): Value | undefined => (entry instanceof Computed ? entry.value : entry)

function valueText(value: Value | undefined, format: string, { countsFrom1904 }: Book): string {
  if (value === undefined) return '[not calculated]'
  if (value === null) return '(empty)'
  if (value instanceof CellError) return value.message
  if (typeof value === 'number')
    return cellText({ value: numberValue(value, format, countsFrom1904), format })
  return typeof value === 'string' ? JSON.stringify(value) : String(value).toUpperCase()
}

const isNew = ({ before, after, isWritten }: CellChange): boolean =>
  isWritten || !isSameValue(valueIn(before), valueIn(after))

/** Cut short, a secret would no longer be recognised and redacted. */
const ifShort = (text: string): string => (text.length > MAX_TOLD_LENGTH ? '(long)' : text)

export function notesOn(changes: CellChange[], edited: Sheet, book: Book): string[] {
  const place = (site: Site) => (site.sheet === edited ? '' : `${site.sheet.name}!`) + addressOf(site)
  const withValue = (change: CellChange) =>
    `${place(change)} = ${ifShort(valueText(valueIn(change.after), change.format(), book))}`
  function list(label: string, items: CellChange[], text: (change: CellChange) => string = place): string[] {
    // Totals come last, so a long list keeps both ends.
    const half = MAX_TOLD / 2
    const more = `… ${formatCount(items.length - MAX_TOLD)} more …`
    const told =
      items.length > MAX_TOLD
        ? [...items.slice(0, half).map(text), more, ...items.slice(-half).map(text)]
        : items.map(text)
    return told.length > 0 ? [`${label}: ${told.join(', ')}`] : []
  }
  const results = changes.filter(
    (change) => change.after instanceof Computed && !change.doubt && isNew(change),
  )
  const {
    errors = [],
    typed = [],
    others = [],
  } = Object.groupBy(results, ({ after, isWritten }) =>
    valueIn(after) instanceof CellError ? 'errors' : isWritten ? 'typed' : 'others',
  )
  const doubted = changes.filter(({ doubt }) => doubt && doubt !== CIRCULAR)
  const reasons = Map.groupBy(doubted, ({ doubt }) => doubt?.message ?? '')
  const unexplained = [...reasons.values()].slice(MAX_REASONS).flat()
  const overwritten = changes.filter(
    ({ before, after }) => before instanceof Computed && !(after instanceof Computed),
  )
  const replaced = changes.filter(({ before }) => before !== null && !(before instanceof Computed))
  const lookalikes = changes.filter(
    ({ after }) => typeof after === 'string' && /^(=|-?[1-9]\d{0,14}(\.\d+)?$)/.test(after),
  )
  return [
    ...list('Warning, new errors', errors, withValue),
    ...list(
      'Warning, in or after a circular reference, so not calculated',
      changes.filter(({ doubt }) => doubt === CIRCULAR),
    ),
    ...list(
      'Warning, a formula was replaced by a constant or cleared',
      overwritten,
      (change) =>
        `${place(change)} (was =${change.before instanceof Computed ? ifShort(change.before.formula) : ''})`,
    ),
    ...list(
      'Replaced',
      replaced,
      (change) =>
        `${place(change)} (was ${ifShort(valueText(valueIn(change.before), change.format(), book))})`,
    ),
    ...list('Stored as text, not as a number or a formula', lookalikes),
    ...list('Formulas', typed, withValue),
    ...list('Recalculated', others, withValue),
    ...[...reasons]
      .slice(0, MAX_REASONS)
      .flatMap(([why, cells]) => list(`Not calculated until Excel opens it (${ifShort(why)})`, cells)),
    ...list('Also not calculated', unexplained),
  ]
}
