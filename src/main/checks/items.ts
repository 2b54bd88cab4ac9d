// Fixing a run's items at its start, and judging the ledger at its end.
import { duplicatesIn, someOf } from '../../shared/views/account.ts'
import { Refusal } from '../../shared/text/errors.ts'
import {
  type CheckResult,
  type ItemRules,
  MAX_ITEMS,
  describeItems,
  isTableOf,
  mostUnknown,
  nameOf,
  namePattern,
  outputOf,
} from '../../shared/task/checks.ts'
import { formatCount, formatDuration, plural } from '../../shared/text/format.ts'
import { type Item, type Ledger, contentOf } from '../../shared/log/ledger.ts'
import { type PathTest, matching } from '../guards/glob.ts'
import { resolveGlob } from '../workspace/resolve-glob.ts'
import { MAX_NAMING_MS, untriedNames } from '../workspace/time-limit.ts'
import type { Tree } from '../snapshots/scanner.ts'
import { isLeftOutFolder } from '../../shared/log/files.ts'

const MAX_NAMED = 30
/** What file managers and office programs leave lying about. Only a glob that names them takes them in. */
export const LITTER = /^(\.|~\$|thumbs\.db$|desktop\.ini$)/i
const inOrder = new Intl.Collator('en', { numeric: true })

const tooSlowOn = (path: string): string =>
  `items.renamed_to takes over ${formatDuration(MAX_NAMING_MS)} to try on ${path}. Take out repeats inside repeats, such as (a+)+.`

export class NoItems extends Refusal {}

/** `folder` is the task's own, which its globs were written for. */
export function matcherOf(rules: ItemRules, folder: string): PathTest {
  const { files } = rules
  const matches = matching(resolveGlob(folder, files))
  const takesLitter = LITTER.test(nameOf(files))
  return (path) => matches(path) && !isTableOf(rules, path) && (takesLitter || !LITTER.test(nameOf(path)))
}

export function inputsAmong(rules: ItemRules, folder: string, files: string[]): string[] {
  const found = files.filter(matcherOf(rules, folder))
  return rules.produces ? withoutOutputs(found, rules.produces) : found
}

export function inputsIn(rules: ItemRules, folder: string, tree: Tree): string[] {
  const files = [...tree].flatMap(([path, { entry }]) =>
    contentOf(entry) && !isLeftOutFolder(entry) ? path : [],
  )
  return inputsAmong(rules, folder, files)
}

export function listItems(rules: ItemRules, folder: string, tree: Tree): string[] {
  const inputs = inputsIn(rules, folder, tree)
  if (inputs.length > 0) return asItems(rules, inputs)
  throw new NoItems(
    `items.files is "${rules.files}", which matches no file in ${folder}. Nothing was started.`,
  )
}

/** In the order of work. Refuses what a run cannot take. */
export function asItems(rules: ItemRules, items: string[]): string[] {
  if (items.length > MAX_ITEMS)
    throw new Refusal(
      `items.files matches ${formatCount(items.length)} files, and a run takes at most ${formatCount(MAX_ITEMS)}.`,
    )
  const [slow] = untriedNames(rules.renamed_to ? namePattern(rules.renamed_to) : undefined, items)
  if (slow) throw new Refusal(tooSlowOn(slow))
  return items.toSorted(inOrder.compare)
}

function withoutOutputs(paths: string[], produces: string): string[] {
  const outputs = new Set(paths.map((path) => outputOf(produces, path)))
  const inputs = paths.filter((path) => !outputs.has(path.normalize()))
  for (const [output, sharers] of Map.groupBy(inputs, (path) => outputOf(produces, path))) {
    if (sharers.length > 1)
      throw new Refusal(
        `${someOf(sharers)} would all produce ${output}. Use {name} or {path} in items.produces, so that each has its own.`,
      )
  }
  return inputs
}

export function whatIsWrongWith({ name, path, output }: Item): string {
  if (path === null) return `${name} (deleted)`
  const notes = [path !== name && `now ${path}`, output && `output ${output}`].filter(Boolean)
  return notes.length > 0 ? `${name} (${notes.join(', ')})` : name
}

export function checkItems({ rules, items, counts, untried }: Ledger): CheckResult[] {
  const left = items.filter(({ status }) => status === 'left').map(whatIsWrongWith)
  const most = mostUnknown(rules, counts.total)
  const tally = `${formatCount(counts.done)} done, ${formatCount(counts.unknown)} unknown.`
  const accounted = {
    title: describeItems(rules),
    ok: left.length === 0,
    detail:
      left.length > 0 ? `${tally} ${plural(left.length, 'item')} left: ${someOf(left, MAX_NAMED)}.` : tally,
  }
  const slow = items.find(({ path }) => path && untried.has(path.normalize()))?.path
  if (slow && left.length > 0) accounted.detail += ` ${tooSlowOn(slow)}`
  const unknown = counts.unknown - duplicatesIn(items)
  if (unknown <= most) return [accounted]
  const detail = `${plural(unknown, 'item is', 'items are')} unknown.`
  return [accounted, { title: `At most ${plural(most, 'item is', 'items are')} unknown`, ok: false, detail }]
}
