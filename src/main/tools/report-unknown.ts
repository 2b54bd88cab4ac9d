import { z } from 'zod'
import { someOf } from '../../shared/views/account.ts'
import { nameOf, stemOf } from '../../shared/task/checks.ts'
import { clip } from '../../shared/text/format.ts'
import type { Item, Ledger } from '../../shared/log/ledger.ts'
import { ToolFailure } from '../engine/tool.ts'
import { defineTool, plainAction, reasonInput } from './define-tool.ts'

export const reportUnknown = defineTool({
  name: 'report_unknown',
  byDefault: 'always',
  traits: { verb: 'Report as unknown', done: 'Reported as unknown', subject: ['{item}'], gives: 'echo' },
  description:
    'Say that one item cannot be done because a value is missing or unreadable, instead of guessing. Then go on with the others.',
  input: z.object({
    item: reasonInput.describe("The file's path, or a name for what is unknown"),
    why: reasonInput,
  }),
  prepare: ({ item, why }) =>
    plainAction(`Report ${item} as unknown`, why, 'changes nothing', ({ state: { ledger } }) => ({
      text: 'Noted for the operator.',
      report: { kind: 'unknown', item: ledger ? itemCalled(ledger, item).name : item, why },
    })),
})

const plain = (path: string): string =>
  path.normalize().toLowerCase().replaceAll('\\', '/').replace(/^\.\//, '')

/** By its first or its present path; failing that, by any shorter form that only one item has. */
export function itemCalled(ledger: Ledger, asked: string): Item {
  const exact = ledger.byName.get(asked) ?? ledger.byPath.get(asked) ?? ledger.byOutput.get(asked)
  if (exact) return exact
  const wanted = plain(asked)
  for (const form of [String, nameOf, stemOf]) {
    const [only, ...others] = ledger.items.filter(({ name, path }) =>
      [name, path ?? name].some((known) => form(plain(known)) === wanted),
    )
    if (only && others.length === 0) return only
  }
  const left = ledger.items.filter(({ status }) => status === 'left').map(({ name }) => name)
  throw new ToolFailure(
    `${clip(asked, 200)} is not one of the items. Give one item's path.${left.length > 0 ? ` Still to do: ${someOf(left, 10)}.` : ''}`,
  )
}
