import { z } from 'zod'
import { RECORD_ITEM, readValues, recordItemDefinition } from '../../shared/task/field-values.ts'
import { ToolFailure } from '../engine/tool.ts'
import { move, placeFor, placeOfItem } from '../fields/entry.ts'
import { folded } from '../../shared/task/names.ts'
import { defineTool } from './define-tool.ts'
import { fileAction, plainPreview, stateOf } from './file-action.ts'
import { itemCalled } from './report-unknown.ts'

export const recordItem = defineTool({
  ...RECORD_ITEM,
  doing: "record each item's values",
  byDefault: 'allow',
  traits: { verb: 'Record', done: 'Recorded', subject: ['{item}'], gives: 'echo' },
  isOffered: ({ items }) => items?.fields !== undefined,
  input: z.object({ item: z.string().min(1), values: z.record(z.string(), z.unknown()) }),
  inputSchema: ({ items }) => recordItemDefinition(items?.fields ?? {}).inputSchema,
  /** The name that each item is about to take, since several may be on their way to the same one. */
  setUp: () => new Map<string, string>(),
  async prepare(input, { workspace, ledger: ledgerNow }, claims) {
    const ledger = ledgerNow()
    const item = itemCalled(ledger, input.item)
    const read = readValues(ledger.rules.fields ?? {}, input.values)
    if ('problems' in read)
      throw new ToolFailure(
        `${read.problems.join(' ')} Nothing was changed. If the item does not show a value, call report_unknown.`,
      )
    const { values } = read
    const from = await placeOfItem(workspace, item)
    const to = await placeFor(ledger, from, values, (path) => {
      if (!claims.has(folded(path))) claims.set(folded(path), item.name)
      return claims.get(folded(path)) === item.name
    })
    return fileAction(workspace, {
      doing: `record ${from.relative}`,
      places: [from],
      uses:
        from === to
          ? {}
          : { reads: [from.relative], removes: [from.relative], writes: [to.relative], isMove: true },
      last: 'keep',
      preview: async () => plainPreview(`Record ${from.relative}`, `To: ${to.relative}`, await stateOf(from)),
      async run() {
        await move(from, to)
        return { text: `Recorded as ${to.relative}.`, report: { kind: 'recorded', item: item.name, values } }
      },
    })
  },
})
