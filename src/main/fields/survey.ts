// What a job with fields finds out before anything is spent, and what is checked of its table at the end.
import type { Duplicate } from '../../shared/log/events.ts'
import { type Ledger, contentOf } from '../../shared/log/ledger.ts'
import type { CheckResult, ItemRules } from '../../shared/task/checks.ts'
import { isWorkbookName } from '../../shared/task/file-kinds.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { ToolFailure } from '../engine/tool.ts'
import type { Permissions } from '../guards/permissions.ts'
import type { Tree } from '../snapshots/scanner.ts'
import type { Handled } from '../store/handled-items.ts'
import { refuseIfOpen } from '../workspace/locks.ts'
import { type Folder, type Table, readTable } from './table.ts'

interface Start {
  rules: ItemRules
  folder: Folder
  permissions: Permissions
  tree: Tree
  items: string[]
  /** What the task's earlier runs dealt with. */
  handled: Iterable<Handled>
}

/** Every item would fail on a table that cannot take rows, each at a cost. */
async function usableTable({ rules: { table: name, fields = {} }, folder, permissions }: Start) {
  if (!name) return undefined
  try {
    const table = await readTable(folder, name, fields)
    const { place, bytes } = table
    const permission = permissions.judge('record_item', {
      kind: 'files',
      named: [],
      writes: [place.relative],
    })
    if (permission.ruling === 'deny') throw new ToolFailure(permission.why)
    if (
      permissions.isAppendOnly(place.relative) &&
      (isWorkbookName(name) || (bytes?.length && table.lacksHeadings))
    )
      throw new ToolFailure(`${name} is append-only, so it must be a CSV file that has all the headings.`)
    await refuseIfOpen(place)
    return table
  } catch (error) {
    if (!(error instanceof ToolFailure)) throw error
    throw new Refusal(`items.table cannot be used. ${error.message} Nothing was started.`)
  }
}

/** Refuses a table that cannot be used. Returns the items that have the bytes of another, or of an entry that stands. */
export async function survey(start: Start): Promise<Duplicate[]> {
  const { tree, items, handled } = start
  const table = await usableTable(start)
  const firsts = new Map<string, string>()
  for (const { path, content, why } of handled)
    if (why === null && (table ? table.rowOf(path) : tree.has(path))) firsts.set(content, path)
  return items.flatMap((item) => {
    const entry = tree.get(item)?.entry ?? null
    const content = contentOf(entry)
    if (!content || (entry?.kind === 'file' && entry.size === 0)) return []
    const first = firsts.get(content)
    if (first === undefined) firsts.set(content, item)
    return first === undefined || first === item ? [] : [{ item, of: first }]
  })
}

function faultsIn(table: Table, { items, table: history }: Ledger): string[] {
  // A person may edit a row while the run goes on. Only the run's other tools can have spoilt one.
  const mayBeSpoilt = history.made.some(({ isEntry, isLive }) => isLive && !isEntry)
  return items.flatMap(({ status, path, values, corrected }) => {
    if (status !== 'done' || !path || !values) return []
    const row = table.rowOf(path)
    if (!row) return [`${path}: it has no row. Record it again.`]
    const [field] = mayBeSpoilt && !corrected ? Object.keys(table.differences(row, values)) : []
    return field ? [`${path}: its row has another ${field}. Record it again.`] : []
  })
}

/** The ledger knows that each row was written. This looks whether it is still there. Nothing if all is well. */
export async function checkTable(folder: Folder, ledger: Ledger, most: number): Promise<CheckResult[]> {
  const { table: name, fields = {} } = ledger.rules
  if (!name || ledger.counts.done === 0) return []
  const faults = await readTable(folder, name, fields).then(
    (table) => faultsIn(table, ledger),
    (error: unknown) => (error instanceof ToolFailure ? [error.message] : Promise.reject(error)),
  )
  const title = `${name} has the row of each recorded item`
  return faults.length > 0 ? [{ title, ok: false, detail: faults.slice(0, most).join('\n') }] : []
}
