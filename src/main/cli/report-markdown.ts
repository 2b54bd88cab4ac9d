import { FLAG_TITLES } from '../../shared/log/flags.ts'
import { plural, showInvisible, localTime } from '../../shared/text/format.ts'
import { tallyLines } from '../../shared/views/item-values.ts'
import {
  DECISION_TITLES,
  type Listed,
  type MorningReport,
  type ReportedRun,
  type StillUnknown,
  changeInWords,
  costOf,
  hasChanges,
  hasDoubts,
  headlineOf,
  marksOf,
  otherCostOf,
  restOf,
  totalCostOf,
} from '../../shared/views/report.ts'
import { guestTitle } from '../../shared/task/agent.ts'

/** An underscore inside a word is not markup, and file names are full of them. */
const MARKUP = /[\\`*[\]<>&|~#]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu
/** Many viewers make a link of these whatever is escaped, except in code. */
const ADDRESS = /:\/\/|www\.|\S@\S/i

function code(word: string): string {
  const longest = (word.match(/`+/g) ?? []).reduce((most, ticks) => Math.max(most, ticks.length), 0)
  const fence = '`'.repeat(longest + 1)
  return longest > 0 ? `${fence} ${word} ${fence}` : `${fence}${word}${fence}`
}

/** One line that Markdown shows as it is. */
export function literal(text: string): string {
  return showInvisible(text.replace(/\s+/g, ' ').trim())
    .split(' ')
    .map((word) => (ADDRESS.test(word) ? code(word) : word.replace(MARKUP, '\\$&')))
    .join(' ')
    .replace(/^[-+=]/, '\\$&')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2')
}

const bullets = (lines: string[]): string => lines.map((line) => `- ${line}`).join('\n')

const linesOf = <Entry>(list: Listed<Entry>, inWords: (entry: Entry) => string, whole: string): string[] => [
  ...list.entries.map(inWords),
  ...(restOf(list) ? [`${restOf(list)}: ${code(`nightdesk ${whole}`)}`] : []),
]

const titleOf = (run: ReportedRun): string => `${literal(run.name)} (${run.run}), ${marksOf(run, localTime)}`
const heading = (run: ReportedRun): string => `### ${titleOf(run)}`

function ending(run: ReportedRun): string[] {
  const guest = guestTitle(run.agent)
  return [
    heading(run),
    `**${run.standing}.** ${literal(run.ending)}`,
    bullets([
      ...(guest ? [`Agent: ${guest}`] : []),
      `Done: ${literal(run.done)}`,
      `Left: ${literal(run.left)}`,
      ...tallyLines(run),
    ]),
    ...(run.said ? ['The model said:', `> ${literal(run.said)}`] : []),
  ]
}

const unknownLine = ({ item, why }: { item: string; why: string }): string =>
  `**Unknown**: ${literal(item)}\n  > ${literal(why)}`

function doubts(run: ReportedRun): string[] {
  const whole = `show ${run.run} --json`
  return [
    heading(run),
    bullets([
      ...linesOf(
        run.flags,
        ({ kind, step, text }) => `**${FLAG_TITLES[kind]}**, step ${step}: ${literal(text)}`,
        whole,
      ),
      ...linesOf(run.set_aside, ({ item, why }) => `**Set aside**: ${literal(`${item}: ${why}`)}`, whole),
      ...linesOf(run.unknown, unknownLine, whole),
      ...(run.seen_flags > 0 ? [`${plural(run.seen_flags, 'flag')} marked as seen`] : []),
    ]),
  ]
}

function stillUnknown({ name, unknown }: StillUnknown): string[] {
  return [
    `### ${literal(name)} (earlier runs)`,
    `These are skipped until they change, or until ${code('nightdesk tasks retry TASK')}.`,
    bullets(unknown.entries.map(unknownLine)),
  ]
}

function changes(run: ReportedRun): string[] {
  return [
    heading(run),
    `${literal(run.folder)}: ${literal(run.folder_detail)}`,
    bullets(linesOf(run.changes, (change) => literal(changeInWords(change)), `diff ${run.run} --stat`)),
    ...(run.ignored ? [`Not listed: ${run.ignored}.`] : []),
  ]
}

function section(title: string, blocks: string[], otherwise: string): string[] {
  const written = blocks.filter(Boolean)
  return [`## ${title}`, ...(written.length > 0 ? written : [otherwise])]
}

export function reportMarkdown(report: MorningReport): string {
  const { decisions, runs } = report
  const waiting = decisions.map(
    ({ kind, name, text, of, command }) =>
      `**${DECISION_TITLES[kind]}**, ${literal(name)}${of ? `, ${marksOf(of, localTime)}` : ''}: ${literal(text)} See ${code(command)}.`,
  )
  const costs = [
    ...runs.map((run) => `${titleOf(run)}: ${costOf(run)}`),
    ...report.other_costs.map((cost) => `${literal(cost.name)}, ${localTime(cost.at)}: ${otherCostOf(cost)}`),
  ]
  return [
    '# Morning report',
    `${localTime(report.since)} to ${localTime(report.until)}: ${headlineOf(report)}`,
    ...section('Needs a decision', [bullets(waiting)], 'Nothing.'),
    ...section('How each run ended', runs.flatMap(ending), 'No run worked in this period.'),
    ...section(
      'Unknown or flagged',
      [...runs.filter(hasDoubts).flatMap(doubts), ...report.still_unknown.flatMap(stillUnknown)],
      'Nothing.',
    ),
    ...section('What changed', runs.filter(hasChanges).flatMap(changes), 'No files.'),
    ...section('What it cost', [totalCostOf(report), bullets(costs)], ''),
  ].join('\n\n')
}
