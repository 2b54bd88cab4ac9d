// Checks can pass on work that was never done. These are the signs of that, looked for as a run ends.
import { duplicatesIn, someOf } from '../../shared/views/account.ts'
import type { Ending } from '../../shared/log/endings.ts'
import type { Doubt } from '../../shared/log/events.ts'
import { type FileChange, changesSinceSetup, isFolder } from '../../shared/log/files.ts'
import type { Item, Ledger } from '../../shared/log/ledger.ts'
import type { LoopState } from '../../shared/log/loop-state.ts'
import type { RunState } from '../../shared/log/state.ts'
import { plural } from '../../shared/text/format.ts'
import type { PathTest } from '../guards/glob.ts'

/** More of one kind than this make one flag together. */
const MAX_APART = 10
const MAX_NAMED = 5
const EMPTIED_SHARE = 0.1

export interface Setting {
  /** What the command checks rely on; absent if there are none. */
  reliance?: { onExisting: PathTest; onNew: PathTest }
  /** What the `files` checks count. */
  isCounted: PathTest
  /** It holds nothing but white space. */
  isBlank: (path: string) => Promise<boolean>
}

/** `text` completes a sentence that begins with the name. */
interface Suspect {
  name: string
  text: string
  step?: number
}

export async function doubtsIn(state: RunState, ending: Ending, setting: Setting): Promise<Doubt[]> {
  const last = state.steps.length
  const lastChange = new Map(state.changes.map(({ path, step }) => [path, Math.floor(step)]))
  const flagged = (kind: Doubt['kind'], suspects: Suspect[]): Doubt[] =>
    [...Map.groupBy(suspects, ({ text }) => text)].flatMap(([text, alike]) =>
      (alike.length > MAX_APART ? [alike] : alike.map((one) => [one])).map((group) => {
        const [{ name, step } = { name: '' }] = group
        const others = group.slice(1).map((other) => other.name)
        const item = group.length === 1 && state.ledger?.byName.has(name) ? name : undefined
        const same = others.length > 0 ? ` The same goes for ${someOf(others, MAX_NAMED)}.` : ''
        return {
          kind,
          step: step ?? lastChange.get(name) ?? last,
          text: `${someOf([name])} ${text}.${same}`,
          item,
        }
      }),
    )
  const overall =
    ending.reason === 'verified' ? [provesNothing(state), didNoItem(state.ledger), wasCutShort(state)] : []
  return [
    ...overall.flatMap((doubt) => (doubt ? [{ ...doubt, step: last }] : [])),
    ...flagged('check_changed', changedChecks(state, setting)),
    ...flagged('doubtful_item', [
      ...(await doubtfulItems(state, setting)),
      ...(await doubtfulFiles(state, setting)),
    ]),
  ]
}

/** A coverage report that the tests write, whoever runs them, is no work. */
function provesNothing({ baseline, changes, byproducts }: RunState): Omit<Doubt, 'step'> | undefined {
  if (!baseline || baseline.some(({ ok }) => !ok)) return undefined
  const isWork = ({ path, before, after }: FileChange): boolean =>
    !isFolder(after ?? before) && !byproducts.has(path) && !byproducts.has(path.replace(/\/[^/]*$/, ''))
  if (changesSinceSetup(changes.filter(({ isByCheck }) => !isByCheck)).some(isWork)) return undefined
  return {
    kind: 'nothing_proved',
    text: 'The command checks passed before the run began, and no file has changed.',
  }
}

function didNoItem(ledger: Ledger | null): Omit<Doubt, 'step'> | undefined {
  if (!ledger || ledger.counts.total === duplicatesIn(ledger.items) || ledger.items.some(wasDoneByRun))
    return undefined
  const { done, unknown } = ledger.counts
  const why = [
    done > 0 && `${plural(done, 'item')} fitted already`,
    unknown > 0 && `${plural(unknown, 'is', 'are')} unknown`,
  ]
  return { kind: 'doubtful_item', text: `The run did no item: ${why.filter(Boolean).join(', and ')}.` }
}

/** The checks count the items, and know nothing of a ledger that the prompt asks for as well. */
function wasCutShort({ loops, ledger }: RunState): Omit<Doubt, 'step'> | undefined {
  const isAtWork = ({ replies, messages }: LoopState): boolean =>
    replies > 0 && messages.at(-1)?.role !== 'assistant'
  if (ledger?.rules.fields || ![...loops.values()].some(isAtWork)) return undefined
  return {
    kind: 'doubtful_item',
    text: 'The model was cut short after the last item, so anything else that the task asks may not be done.',
  }
}

const wasDoneByRun = ({ status, step }: Item): boolean => status === 'done' && step !== undefined

function changedChecks({ changes, byproducts }: RunState, { reliance }: Setting): Suspect[] {
  if (!reliance) return []
  return changesSinceSetup(changes).flatMap(({ path, before, after }) => {
    const isRelied = before ? reliance.onExisting(path) : reliance.onNew(path)
    if (!isRelied || isFolder(after ?? before) || byproducts.has(path)) return []
    const what = before ? (after ? 'changed' : 'removed') : 'added'
    return [{ name: path, text: `was ${what}, and a check may rely on it` }]
  })
}

async function doubtfulItems(state: RunState, setting: Setting): Promise<Suspect[]> {
  const { ledger } = state
  const suspects: Suspect[] = []
  for (const item of ledger?.items ?? []) {
    const text = ledger && (await doubtAbout(item, ledger, state, setting))
    if (text) suspects.push({ name: item.name, text, step: item.step })
  }
  return suspects
}

async function doubtAbout(
  item: Item,
  ledger: Ledger,
  state: RunState,
  setting: Setting,
): Promise<string | undefined> {
  const { name, path, output, sizes } = item
  // Where a job is only to change its items, shrinking one may be the point.
  const least = (sizes?.first ?? 0) * (ledger.pattern || output ? EMPTIED_SHARE : 0)
  if (path && sizes && sizes.now < sizes.first && (sizes.now <= least || (await setting.isBlank(path))))
    return 'was emptied, or nearly'
  if (!wasDoneByRun(item)) return undefined
  if (output && (await setting.isBlank(output))) return 'counts as done, but its output is empty'
  if (output && isOnlyTouched(state, output))
    return 'counts as done, but its output is as it was before the run: it may only have been touched'
  if (!output && path === name && isOnlyTouched(state, name))
    return 'counts as done, but is as it was before the run'
  if (!item.wasRead && !ledger.mayAllBeRead) return 'counts as done, but was never read'
  if (ledger.rules.second_reader && !(item.secondRead && 'values' in item.secondRead))
    return `had no second reading. ${(item.secondRead?.why ?? 'The run ended first').replace(/\.$/, '')}`
  if (item.setAside) return `counts as done, but was set aside. ${item.setAside.detail.replace(/\.$/, '')}`
  return item.wasCutShort && 'counts as done, but the model was cut short before it had finished with it'
}

/** Or taken away and put back. One that the model typed out as it was is neither. */
function isOnlyTouched({ touched, written, originals }: RunState, path: string): boolean {
  const content = written.get(path.normalize())
  return content ? content === originals.get(path.normalize()) : touched.has(path.normalize())
}

async function doubtfulFiles(state: RunState, { isCounted, isBlank }: Setting): Promise<Suspect[]> {
  const suspects: Suspect[] = []
  for (const name of state.written.keys()) {
    if (!isCounted(name) || state.ledger?.byOutput.has(name)) continue
    if (await isBlank(name)) suspects.push({ name, text: 'counts as an output, but is empty' })
    else if (isOnlyTouched(state, name))
      suspects.push({
        name,
        text: 'counts as an output, but is as it was before the run: it may only have been touched',
      })
  }
  return suspects
}
