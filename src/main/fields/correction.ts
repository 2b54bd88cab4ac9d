// Works out what a person's correction, or taking one back, does to an item's name and row. It changes nothing.
import type { Item } from '../../shared/log/ledger.ts'
import { standing } from '../../shared/log/recordings.ts'
import { fitsName, nameOf, stemOf } from '../../shared/task/checks.ts'
import { readValues } from '../../shared/task/field-values.ts'
import type { Values } from '../../shared/task/fields.ts'
import { MAX_NEW_NAME_BYTES, asName, folded } from '../../shared/task/names.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { clip } from '../../shared/text/format.ts'
import type { Place } from '../workspace/confine.ts'
import { type Entry, type Naming, beside, freePlaces, ownRow, placeFor } from './entry.ts'
import type { Row } from './table.ts'

export interface Correction extends Entry {
  values?: Values
  /** Those that get another value. With none, and nothing taken back, the item stays as it is. */
  fields: string[]
  isTakenBack?: true
}

async function freeBeside(from: Place, path: string): Promise<Place> {
  const to = beside(from, path)
  if (await (await freePlaces(from))(to)) return to
  throw new Refusal(`There is a file called ${path} already.`)
}

/** What `values` change. The other cells are left as they are, since someone may have edited them. */
const changedBy = (values: Values, item: Item): Values =>
  Object.fromEntries(Object.entries(values).filter(([field, value]) => value !== item.values?.[field]))

/** The item's row, unless `values` would overwrite what someone has typed in it since. */
function untouchedRow({ folder, table }: Naming, item: Item, values: Values = {}): Row | undefined {
  const row = table && ownRow(folder, table, item)
  if (!table || !item.values) return row
  const name = table.place.relative
  if (!row) throw new Refusal(`${name} no longer has a row for ${item.path}. Put the row back first.`)
  const unwanted = table.differences(row, values)
  for (const [field, cell] of Object.entries(table.differences(row, item.values))) {
    if (values[field] === item.values[field] || !Object.hasOwn(unwanted, field)) continue
    throw new Refusal(
      `Its row in ${name} has been edited: ${field} is "${clip(cell, 80)}", and ${item.values[field]} was recorded. Correct ${field} to what the row says first, or put the row back.`,
    )
  }
  return row
}

async function withValues(naming: Naming, item: Item, from: Place, given: Values): Promise<Correction> {
  const { ledger, table } = naming
  const read = readValues(ledger.rules.fields ?? {}, { ...item.values, ...given })
  if ('problems' in read) throw new Refusal(read.problems.join(' '))
  const { values } = read
  const fields = Object.keys(item.status === 'done' ? changedBy(values, item) : values)
  if (fields.length === 0) return { from, to: from, fields }
  const row = untouchedRow(naming, item, values)
  const to = await placeFor(naming, item, from, values)
  const after = await table?.with(row ?? table.rowOf(to.relative), to.relative, changedBy(values, item))
  return { from, to, values, fields, table: table && after && { read: table, after } }
}

async function withName(
  { ledger }: Naming,
  from: Place,
  { name = '', ...others }: Values,
): Promise<Correction> {
  if (name === '' || Object.keys(others).length > 0)
    throw new Refusal("This run's task has no fields, so give the file its right name, as name=NEW.")
  const old = nameOf(from.relative)
  const folder = from.relative.slice(0, -old.length)
  const typed = name.startsWith(folder) ? name.slice(folder.length) : name
  const extension = old.slice(stemOf(old).length)
  const whole = (folded(typed).endsWith(folded(extension)) ? typed : typed + extension).normalize()
  if (asName(whole) !== whole || Buffer.byteLength(whole) > MAX_NEW_NAME_BYTES)
    throw new Refusal(
      `"${clip(whole, 80)}" cannot be a name on every system. Give a name of at most ${MAX_NEW_NAME_BYTES} bytes, with no folder and none of < > : " \\ | ? *.`,
    )
  if (whole === old.normalize()) return { from, to: from, fields: [] }
  if (ledger.pattern && !fitsName(ledger.pattern, folder + whole))
    throw new Refusal(`${whole} does not match the task's renamed_to, ${ledger.rules.renamed_to}.`)
  return { from, to: await freeBeside(from, folder + whole), fields: ['name'] }
}

export const planCorrection = (naming: Naming, item: Item, from: Place, given: Values): Promise<Correction> =>
  naming.ledger.rules.fields ? withValues(naming, item, from, given) : withName(naming, from, given)

export async function planTakingBack(naming: Naming, item: Item, from: Place): Promise<Correction> {
  const { table } = naming
  const correction = standing(item.recordings ?? [], item.path)?.correction
  if (!correction) throw new Refusal(`${from.relative} has no correction to take back.`)
  const values = correction.replaces?.values
  const row = untouchedRow(naming, item, values)
  const to = correction.from === from.relative ? from : await freeBeside(from, correction.from)
  const after =
    row && (await (values ? table?.with(row, to.relative, changedBy(values, item)) : table?.without(row)))
  return { from, to, values, fields: [], isTakenBack: true, table: table && after && { read: table, after } }
}
