// Counts a run's items in and out. It goes by what happened to the files, never by what the model says.
import type { Ending } from './endings.ts'
import type { Duplicate } from './events.ts'
import type { ChangeRecord, Entry, FileChange } from './files.ts'
import { type ItemRules, fitsName, isTableOf, nameOf, namePattern, outputOf } from '../task/checks.ts'
import type { Values } from '../task/fields.ts'
import {
  type Recording,
  type TableHistory,
  followTable,
  newTableHistory,
  standing,
  versionEnteredAt,
} from './recordings.ts'
import type { Round, ValueCheck } from './values.ts'

export interface Item {
  /** Its path when the run started. */
  name: string
  /** Where it is now; null once it has been deleted or overwritten. */
  path: string | null
  output?: string
  status: 'left' | 'done' | 'unknown'
  /** Why it is unknown. */
  why?: string
  /** It was unknown until an undo or a person made it done, and is again when that is reversed. */
  wasUnknown?: { why: string; step?: number }
  /** How its own loop ended, if that was badly. It is tried again on resume. */
  setAside?: Ending
  /** The step that last changed its status, or set it aside. */
  step?: number
  wasRead?: true
  /** Its size in bytes before the run first changed it, and now. Absent until then. */
  sizes?: { first: number; now: number }
  /** Its own loop was ended after it was done, before the model had finished. */
  wasCutShort?: true
  /** Its fields, once they have been recorded. */
  values?: Values
  /** Oldest first, whether or not they still stand. */
  recordings?: Recording[]
  /** What looking for its values in it has shown. */
  checked?: ValueCheck[]
  /** Each time that they were looked for, oldest first, since an undo may bring earlier values back. */
  rounds?: Round[]
  /** What the second reader made of it, or why it could not. */
  secondRead?: { values: Values } | { why: string }
  /** The fields that a person has typed. */
  corrected?: string[]
  /** A person has looked at it and let it stand. */
  isAccepted?: true
  /** The values that they saw. An acceptance holds for no others. */
  acceptedAs?: string
  /** The file, an item or not, that has the same bytes and was entered first. */
  duplicateOf?: string
}

export type ItemCounts = Record<Item['status'] | 'total', number>

/** What the run has written: each path's content, or null if it was rewritten as it was. */
export type Written = Map<string, string | null>

export interface Ledger {
  rules: ItemRules
  items: Item[]
  counts: ItemCounts
  /** The latest step that left an item done or unknown. */
  lastFinishedStep: number
  /** Of the items that had a loop of their own. */
  loops: { ended: number; workedMs: number }
  setAsideInARow: Item[]
  /** A program has run that could have read any of them. */
  mayAllBeRead?: true
  byName: Map<string, Item>
  byPath: Map<string, Item>
  byOutput: Map<string, Item>
  /** Items that have gone, by their content, in case it turns up again. */
  missing: Map<string, Item[]>
  pattern?: RegExp
  /** Paths on which the pattern takes too long. They count as not matching. */
  untried: Set<string>
  /** Items whose new name does not match, and the step that gave it. */
  misnamed: Map<Item, number>
  table: TableHistory
}

export function contentOf(entry: Entry | null): string | undefined {
  return entry?.kind === 'file' ? entry.hash : entry?.kind === 'unkept' ? entry.id : undefined
}

export function openLedger(rules: ItemRules, names: readonly string[], duplicates: Duplicate[] = []): Ledger {
  const { produces, renamed_to: renamedTo } = rules
  const items = names.map((name): Item => ({
    name,
    path: name,
    output: produces && outputOf(produces, name),
    status: 'left',
  }))
  const ledger: Ledger = {
    rules,
    items,
    counts: { total: items.length, done: 0, unknown: 0, left: items.length },
    lastFinishedStep: 0,
    loops: { ended: 0, workedMs: 0 },
    setAsideInARow: [],
    byName: new Map(items.map((item) => [item.name, item])),
    byPath: new Map(items.map((item) => [item.name, item])),
    byOutput: new Map(items.flatMap((item) => (item.output ? [[item.output, item]] : []))),
    missing: new Map(),
    pattern: renamedTo ? namePattern(renamedTo) : undefined,
    untried: new Set(),
    misnamed: new Map(),
    table: newTableHistory(),
  }
  for (const { item, of } of duplicates) {
    const why = `It is a duplicate of ${of}, byte for byte, so it was not entered.`
    Object.assign(ledger.byName.get(item) ?? {}, { duplicateOf: of, why })
  }
  for (const item of items) judge(ledger, item, new Map(), 0)
  return ledger
}

const isWellNamed = ({ pattern, untried }: Ledger, path: string): boolean =>
  !pattern || (!untried.has(path.normalize()) && fitsName(pattern, path.normalize()))

function isDone(ledger: Ledger, { name, path, output, values }: Item, written: Written): boolean {
  if (path === null) return false
  if (ledger.rules.fields) return values !== undefined
  if (!ledger.pattern && !output) return path !== name || written.has(path.normalize())
  return isWellNamed(ledger, path) && (!output || written.has(output))
}

function setStatus(ledger: Ledger, item: Item, status: Item['status'], step: number): void {
  if (item.status === status) return
  ledger.counts[item.status] -= 1
  ledger.counts[status] += 1
  item.status = status
  delete item.setAside
  item.step = step || undefined
  if (status !== 'left') ledger.lastFinishedStep = Math.max(step, ledger.lastFinishedStep)
}

function followRecordings(item: Item): void {
  if (!item.recordings) return
  const { values, correction } = standing(item.recordings, item.path) ?? {}
  item.values = values
  item.corrected = correction?.fields
}

function judge(ledger: Ledger, item: Item, written: Written, step: number): void {
  followRecordings(item)
  if (step > 0) delete item.wasUnknown
  const { why, wasUnknown } = item
  if (wasUnknown && item.path && !isDone(ledger, item, written)) {
    delete item.wasUnknown
    return markUnknown(ledger, item.name, wasUnknown.why, wasUnknown.step ?? 0)
  }
  if (isDone(ledger, item, written)) {
    if (why && step === 0) item.wasUnknown = { why, step: item.step }
    delete item.why
  }
  // What a person has recorded is unknown again when that is undone.
  else if (item.recordings)
    item.why ??= item.recordings.findLast(({ correction }) => correction?.why)?.correction?.why
  const otherwise = item.why && item.path ? 'unknown' : 'left'
  setStatus(
    ledger,
    item,
    isDone(ledger, item, written) ? 'done' : otherwise,
    step || (item.recordings?.at(-1)?.step ?? 0),
  )
}

export function markUnknown(ledger: Ledger, name: string, why: string, step: number): void {
  const item = ledger.byName.get(name)
  if (!item) return
  item.why = why
  if (item.path) setStatus(ledger, item, 'unknown', step)
}

/** Under the item's present path, with the change to the table that was made at `changedAt`. */
export function addRecording(
  ledger: Ledger,
  item: Item,
  recording: Partial<Recording>,
  changedAt: number,
): void {
  if (!item.path) return
  const table = versionEnteredAt(ledger.table, changedAt)
  item.recordings = [...(item.recordings ?? []), { ...recording, path: item.path, table }]
  followRecordings(item)
  // Without fields, it is the name alone that makes an item done.
  if (ledger.rules.fields) judge(ledger, item, new Map(), recording.step ?? 0)
}

export function markRecorded(ledger: Ledger, name: string, values: Values, step: number): void {
  const item = ledger.byName.get(name)
  if (!item) return
  item.isAccepted = item.acceptedAs = undefined
  addRecording(ledger, item, { values, step }, step)
}

function measure(item: Item | undefined, { before, after, by }: ChangeRecord): void {
  if (!item || before?.kind !== 'file' || after?.kind !== 'file') return
  item.sizes = { first: by === 'person' ? after.size : (item.sizes?.first ?? before.size), now: after.size }
}

function lose(ledger: Ledger, { path, before }: FileChange, touched: Set<Item>): void {
  const item = ledger.byPath.get(path)
  if (!item) return
  ledger.byPath.delete(path)
  item.path = null
  touched.add(item)
  const content = contentOf(before) ?? ''
  const twins = ledger.missing.get(content) ?? []
  ledger.missing.set(content, twins)
  twins.push(item)
}

function find(ledger: Ledger, path: string, content: string, touched: Set<Item>): void {
  const twins = ledger.missing.get(content) ?? []
  const namesake = twins.slice(0, 100).findIndex(({ name }) => nameOf(name) === nameOf(path))
  const [item] = twins.splice(Math.max(0, namesake), 1)
  if (twins.length === 0) ledger.missing.delete(content)
  if (!item) return
  item.path = path
  ledger.byPath.set(path, item)
  touched.add(item)
}

/** An item that went after a person had edited it comes back from an undo with its earlier content. */
function findRestored(ledger: Ledger, { path, after }: FileChange, touched: Set<Item>): void {
  const item = ledger.byName.get(path)
  if (item?.path !== null || !contentOf(after) || ledger.byPath.has(path)) return
  for (const [content, twins] of ledger.missing)
    if (twins.includes(item))
      ledger.missing.set(
        content,
        twins.filter((twin) => twin !== item),
      )
  item.path = path
  ledger.byPath.set(path, item)
  touched.add(item)
}

/** Follows items by their content, so a move by any means counts, and one that lands on another loses that one. */
export function followItems(ledger: Ledger, changes: ChangeRecord[], written: Written, step: number): void {
  const touched = new Set<Item>()
  for (const change of changes) measure(ledger.byPath.get(change.path), change)
  for (const change of changes) if (!contentOf(change.after)) lose(ledger, change, touched)
  for (const change of changes) {
    const content = contentOf(change.after)
    if (!content || !ledger.missing.has(content) || content === contentOf(change.before)) continue
    lose(ledger, change, touched)
    find(ledger, change.path, content, touched)
  }
  for (const change of changes) if (change.by === 'undo') findRestored(ledger, change, touched)
  // A copy that was made in an earlier step becomes the item when the original goes.
  if ([...touched].some(({ path }) => path === null)) {
    for (const [path, content] of written) {
      if (content && ledger.missing.has(content) && !ledger.byPath.has(path))
        find(ledger, path, content, touched)
    }
  }
  const table = changes.find(({ path }) => isTableOf(ledger.rules, path))
  if (table && followTable(ledger.table, table, contentOf(table.before), contentOf(table.after)))
    for (const item of ledger.items) if (item.recordings) touched.add(item)
  for (const item of touched) {
    judge(ledger, item, written, step)
    if (item.path && item.path !== item.name && !isWellNamed(ledger, item.path))
      ledger.misnamed.set(item, step)
    else ledger.misnamed.delete(item)
  }
  judgeItemsAt(
    ledger,
    changes.map(({ path }) => path),
    written,
    step,
  )
}

export function judgeItemsAt(ledger: Ledger, paths: readonly string[], written: Written, step: number): void {
  for (const path of paths) {
    for (const item of [ledger.byPath.get(path), ledger.byOutput.get(path.normalize())])
      if (item) judge(ledger, item, written, step)
  }
}
