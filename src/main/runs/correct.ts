// A person's review of an ended run's items. Like undo, a correction records its intent, then acts.
import { existsSync } from 'node:fs'
import type { ReviewedItem } from '../../shared/api/runs.ts'
import { changedByHand } from '../../shared/log/by-hand.ts'
import { type Item, type Ledger, contentOf } from '../../shared/log/ledger.ts'
import { workFolderOf } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'
import type { Values } from '../../shared/task/fields.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { partlyDone } from '../../shared/views/folder.ts'
import { ToolFailure } from '../engine/tool.ts'
import { type Correction, planCorrection, planTakingBack } from '../fields/correction.ts'
import { type Naming, enter, placeOfItem } from '../fields/entry.ts'
import { readTable } from '../fields/table.ts'
import type { StoredJournal } from '../store/journal.ts'
import { wasEntered } from '../tasks/handled.ts'
import { explained } from '../tools/file-action.ts'
import { itemCalled } from '../tools/report-unknown.ts'
import { type Place, confine } from '../workspace/confine.ts'
import { sweepTemporaries } from '../workspace/atomic-write.ts'
import { noteHandEdits } from './hand-edits.ts'
import type { Host } from './host.ts'
import { requireFolder, withEndedRun } from './reopen.ts'
import { scannerFromLog } from './scanners.ts'

type Planner = (naming: Naming, item: Item, from: Place) => Promise<Correction>

function withItem(
  host: Host,
  run: string,
  name: string,
  work: (journal: StoredJournal, ledger: Ledger, item: Item) => Promise<void> | void,
): Promise<ReviewedItem> {
  return withEndedRun(host, run, async (journal) => {
    const { ledger } = journal.state
    if (!ledger) throw new Refusal("This run's task has no items.")
    try {
      // An item is also known by the name that it had until a person changed that.
      const known = ledger.byPath.get(name)
      await noteHandEdits(host.store, journal)
      const item = itemCalled(ledger, known && known.path !== name ? known.name : name)
      await explained(`correct ${name}`, async () => work(journal, ledger, item))
      return { run, item: item.name, path: item.path, values: item.values ?? null }
    } catch (error) {
      throw error instanceof ToolFailure ? new Refusal(error.message) : error
    }
  })
}

function requireWhole(state: RunState): void {
  const { run } = state.start
  const partly = partlyDone(state)
  const command = partly === 'applied' ? 'apply' : 'undo'
  if (partly)
    throw new Refusal(
      `This run is only partly ${partly}. Finish that first.`,
      `For that: nightdesk ${command} ${run}`,
    )
  requireFolder(state, workFolderOf(state))
}

const notTheSame = (path: string): Refusal =>
  new Refusal(`${path} has been edited or replaced since the run, so its values may be others.`)

function requireUntouched(state: RunState, { path: now, recordings = [] }: Item): void {
  const { from, path, before, after } = changedByHand(state).find((change) => change.path === now) ?? {}
  if (path && before && contentOf(before) !== contentOf(after ?? null)) throw notTheSame(path)
  if (from && recordings.some((recording) => recording.values && recording.path === from))
    throw new Refusal(
      `${from} is no longer there: someone has renamed or moved it to ${path}. Put it back first.`,
    )
}

function carryOut(host: Host, run: string, name: string, plan: Planner): Promise<ReviewedItem> {
  return withItem(host, run, name, async (journal, ledger, item) => {
    const { state } = journal
    const { task, taskFile } = state.start
    requireWhole(state)
    requireUntouched(state, item)
    const folder = { root: workFolderOf(state) }
    const from = await placeOfItem(folder, item)
    const scanner = scannerFromLog(host.store, state)
    const { table: tableName, fields = {} } = ledger.rules
    const tablePlace = tableName ? await confine(folder, tableName) : undefined
    const found = await scanner.scan([from, tablePlace ?? []].flat().map(({ relative }) => relative))
    if (
      found.some(
        ({ path, before, after }) => path === from.relative && contentOf(before) !== contentOf(after),
      )
    )
      throw notTheSame(from.relative)

    const table = tableName ? await readTable(folder, tableName, fields) : undefined
    const naming = {
      folder,
      ledger,
      table,
      wasEntered: (path: string) => wasEntered(host, task, taskFile, path),
    }
    const correction = await plan(naming, item, from)
    const { to, values, isTakenBack } = correction
    if (correction.fields.length === 0 && !isTakenBack) {
      journal.record({ type: 'item.accepted', item: item.name, isAccepted: true })
      return
    }

    found.push(...(await scanner.scan([to.relative])))
    if (found.length > 0) journal.record({ type: 'files.changed', by: 'person', changes: found })
    const paths = [...new Set([from, to, tablePlace ?? []].flat().map(({ relative }) => relative))]
    await sweepTemporaries(workFolderOf(journal.state), journal.state.cutWrites)
    journal.record({ type: 'correction.started', item: item.name, paths })
    try {
      await enter(correction, ({ relative }) => {
        if (scanner.hasUnseenFile(relative))
          throw new Refusal(`Someone has just saved ${relative}. Try again.`)
      })
    } catch (error) {
      // If the name could not be given back, the correction stays open and is settled like a crash.
      if (existsSync(from.absolute)) journal.record({ type: 'correction.abandoned' })
      throw error
    }
    journal.record({ type: 'files.changed', by: 'run', changes: await scanner.scan(paths) })
    journal.record({
      type: 'item.corrected',
      item: item.name,
      values,
      fields: correction.fields,
      isTakenBack,
    })
  })
}

export const correctItem = (host: Host, run: string, name: string, values: Values): Promise<ReviewedItem> =>
  carryOut(host, run, name, (naming, item, from) => planCorrection(naming, item, from, values))

export const undoCorrection = (host: Host, run: string, name: string): Promise<ReviewedItem> =>
  carryOut(host, run, name, planTakingBack)

export const acceptItem = (
  host: Host,
  run: string,
  name: string,
  isAccepted: boolean,
): Promise<ReviewedItem> =>
  withItem(host, run, name, (journal, _ledger, item) => {
    if (Boolean(item.isAccepted) !== isAccepted)
      journal.record({ type: 'item.accepted', item: item.name, isAccepted })
  })
