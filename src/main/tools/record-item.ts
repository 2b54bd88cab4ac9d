import { z } from 'zod'
import type { Item, Ledger } from '../../shared/log/ledger.ts'
import { RECORD_ITEM, readValues, recordItemDefinition } from '../../shared/task/field-values.ts'
import type { Values } from '../../shared/task/fields.ts'
import { someOf } from '../../shared/views/account.ts'
import { BoundaryCrossing, ToolFailure } from '../engine/tool.ts'
import { type Entry, enter, ownRow, placeFor, placeOfItem } from '../fields/entry.ts'
import { folded } from '../../shared/task/names.ts'
import { type Table, readTable } from '../fields/table.ts'
import type { FileUse } from '../guards/subject.ts'
import type { Place } from '../workspace/confine.ts'
import { defineTool } from './define-tool.ts'
import { editFile } from './edit-file.ts'
import { explained, fileAction, plainPreview, refuseSavedOver, shownPath, stateOf } from './file-action.ts'
import { carriedOver, forgotten } from './known.ts'
import { moveFile } from './move-file.ts'
import { itemCalled } from './report-unknown.ts'
import { writeFile } from './write-file.ts'

interface Own {
  /** By path, the item that is about to take it, since several may be on their way to one name. */
  claims: Map<string, Item>
  table?: Table
}

export const recordItem = defineTool({
  ...RECORD_ITEM,
  doing: "record each item's values",
  byDefault: 'allow',
  traits: { verb: 'Record', done: 'Recorded', subject: ['{item}'], gives: 'echo' },
  isOffered: ({ items }) => items?.fields !== undefined,
  input: z.object({ item: z.string().min(1), values: z.record(z.string(), z.unknown()) }),
  inputSchema: ({ items }) => recordItemDefinition(items?.fields ?? {}).inputSchema,
  setUp: (): Own => ({ claims: new Map() }),
  async prepare(input, { workspace, ledger: ledgerNow, wasEntered }, own) {
    const ledger = ledgerNow()
    const { fields = {}, table: tableName } = ledger.rules
    const item = itemCalled(ledger, input.item)
    const values = valuesFor(ledger, item, input.values)
    const tableNow = async () =>
      (own.table = tableName ? await readTable(workspace, tableName, fields, own.table) : undefined)
    const claim = (path: string): boolean => {
      if (!own.claims.has(folded(path))) own.claims.set(folded(path), item)
      return own.claims.get(folded(path)) === item
    }
    const doing = `record ${item.path ?? item.name}`
    const { from, to, table } = await explained(doing, async () => {
      const [source, read] = [await placeOfItem(workspace, item), await tableNow()]
      const naming = { folder: workspace, ledger, table: read, wasEntered, claim }
      return { from: source, to: await placeFor(naming, item, source, values), table: read?.place }
    })

    /** Other items may have been entered since the call was prepared. */
    async function plan(signal?: AbortSignal): Promise<Entry & { overwrote?: string }> {
      const read = await tableNow()
      if (!read) return { from, to }
      const row = ownRow(workspace, read, item) ?? read.rowOf(to.relative)
      const after = await read.with(row, to.relative, values, signal)
      const { place, bytes = Buffer.alloc(0) } = read
      if (workspace.reach.isAppendOnly(place.relative) && !after.subarray(0, bytes.length).equals(bytes))
        throw new BoundaryCrossing(
          `${place.relative} is append-only, and this would change a row that is in it.`,
          workspace.reach.remedyForLoss(place.relative),
        )
      const lost = row && !item.recordings ? Object.values(read.differences(row, values)).filter(Boolean) : []
      const overwrote =
        lost.length > 0
          ? `${place.relative} had a row for ${from.relative}, with ${someOf(lost)}, which was replaced.`
          : undefined
      return { from, to, table: { read, after }, overwrote }
    }

    return fileAction(workspace, {
      doing,
      places: [from],
      uses: usesOf(from, to, table),
      last: 'keep',
      async preview() {
        await plan()
        const lines = [
          ...Object.entries(values).map(([field, value]) => `${field}: ${value}`),
          ...(from === to ? [] : [`Rename ${shownPath(from)} to ${shownPath(to)}`]),
          ...(table ? [`Write its row in ${shownPath(table)}`] : []),
        ]
        return plainPreview(`Record ${shownPath(from)}`, lines.join('\n'), await stateOf(from))
      },
      async run({ signal, shown }) {
        const entry = await plan(signal)
        await enter(entry, (place) => refuseSavedOver(workspace, place))
        return {
          text: `Recorded${from === to ? '' : `, and renamed to ${to.relative}`}.`,
          report: { kind: 'recorded', item: item.name, values },
          overwrote: entry.overwrote,
          shown:
            from === to ? [] : [...carriedOver(shown, from, to, ['']), ...forgotten(shown, [from.relative])],
        }
      },
    })
  },
})

function valuesFor({ rules }: Ledger, item: Item, given: unknown): Values {
  if (item.duplicateOf && !item.values)
    throw new ToolFailure(`${item.name} is a duplicate of ${item.duplicateOf}, and is left for the operator.`)
  const read = readValues(rules.fields ?? {}, given)
  if ('problems' in read)
    throw new ToolFailure(
      `${read.problems.join(' ')} Nothing was changed. If the item does not show a value, call report_unknown.`,
    )
  const typed = item.corrected?.find((field) => read.values[field] !== item.values?.[field])
  if (typed === undefined) return read.values
  throw new ToolFailure(
    `The operator has corrected ${typed} to ${item.values?.[typed]}, and that stands. Nothing was changed.`,
  )
}

/** To the rules it is a move and a write. */
function usesOf(from: Place, to: Place, table?: Place): FileUse {
  const [left, taken] = from === to ? [[], []] : [[from.relative], [to.relative]]
  const writes = [...taken, ...(table ? [table.relative] : [])]
  const standsFor = [
    ...(from === to ? [] : [moveFile.name]),
    ...(table ? [editFile.name, writeFile.name] : []),
  ]
  return writes.length > 0 ? { reads: left, removes: left, writes, isMove: true, standsFor } : {}
}
