// Runs and approvals as text for a terminal.
import { clip, formatTokens, iso, localTime, plural } from '../../shared/text/format.ts'
import { ASKED_AGAIN, LEFT_WAITING, describeDeadline, describeOrigin } from '../../shared/views/decisions.ts'
import { tallyLines } from '../../shared/views/item-values.ts'
import { describeSleep } from '../../shared/views/outage.ts'
import type { Approval, Summary } from '../../shared/views/summary.ts'
import { spendInWords, stepsInWords, usageInWords } from '../../shared/views/usage.ts'
import { guestTitle } from '../../shared/task/agent.ts'

const MAX_LISTED = 20

export const indent = (text: string): string => text.trimEnd().replace(/^/gm, '    ')

/** To follow a line's other facts. */
const guestOf = ({ agent }: Summary): string => (guestTitle(agent) ? ` · ${guestTitle(agent)}` : '')

export function runLine(summary: Summary): string {
  const { run, name, standing } = summary
  const started = localTime(summary.started_at)
  return `${run}  ${started}  ${standing.padEnd(13)}  ${clip(name, 40)} · ${stepsInWords(summary)} · ${spendInWords(summary)}${guestOf(summary)}`
}

export function section(title: string, lines: string[]): string[] {
  if (lines.length === 0) return []
  const rest = lines.length > MAX_LISTED ? [`and ${lines.length - MAX_LISTED} more; --json has them all`] : []
  return ['', title, indent([...lines.slice(0, MAX_LISTED), ...rest].join('\n'))]
}

function changesText({ run, status, changed, staged, folder_detail }: Summary): string[] {
  if (changed === 0 && !staged) return []
  const next = staged ? `Apply: nightdesk apply ${run}` : `Undo:  nightdesk undo ${run}`
  return [
    '',
    folder_detail,
    indent([`See:   nightdesk diff ${run}`, ...(status === 'ended' ? [next] : [])].join('\n')),
  ]
}

/** After an undo or an apply. */
export const standingText = ({ standing, detail, folder_detail, left }: Summary): string =>
  [`${standing}. ${detail}`, folder_detail, `Left: ${left}`].join('\n')

const itemLine = ({ item, why }: { item: string; why: string }): string => `${item}: ${clip(why, 200)}`

export function summaryText(summary: Summary): string {
  const { name, standing, reason, detail, tokens, answer, flags } = summary
  const wasOvertaken = reason === 'verified' && standing !== 'Verified'
  return [
    `${standing}${reason && !wasOvertaken ? ` (${reason})` : ''}: ${name}`,
    detail,
    `${usageInWords(summary)} · ${formatTokens(tokens)} tokens${guestOf(summary)}`,
    ...(summary.slept_ms > 0 ? [describeSleep(summary.slept_ms)] : []),
    ...(summary.resumed_by_service > 0
      ? [`The service resumed it ${plural(summary.resumed_by_service, 'time')}.`]
      : []),
    '',
    `Done: ${summary.done}`,
    `Left: ${summary.left}`,
    ...tallyLines(summary),
    ...section('Unknown:', summary.unknown.map(itemLine)),
    ...section('Set aside:', summary.set_aside.map(itemLine)),
    ...section('The model said:', answer ? [answer] : []),
    ...section(
      'Worth a look:',
      flags.map((flag) => `step ${flag.step}: ${flag.text}`),
    ),
    ...changesText(summary),
    '',
    `Run   ${summary.run}, in ${summary.folder}`,
    `Head  ${summary.head}`,
  ].join('\n')
}

export function approvalText(request: Approval): string {
  const { id, run, runName, step, preview, like, question } = request
  const undo = preview.irreversible ?? (preview.changesNothing ? 'It changes nothing.' : 'It can be undone.')
  const lines = [
    describeOrigin(request, localTime),
    request.isAskedAgain && ASKED_AGAIN,
    preview.text,
    !question && undo,
    like && `Allowing its like for this run adds to the rules: ${like}`,
    describeDeadline(request, localTime),
    request.isInterrupted && `${LEFT_WAITING} To resume it: nightdesk resume ${run}`,
  ]
  const heading = `${id}  ${runName}, step ${step}${question ? ', asks:' : `: ${preview.title}`}`
  return [heading, ...lines.flatMap((line) => (line ? [indent(line)] : []))].join('\n')
}

export const approvalJson = ({ id, run, tool, input, step, preview, like, question, ...more }: Approval) => ({
  id,
  run,
  tool,
  input,
  preview: preview.text,
  step,
  title: preview.title,
  like: like ?? null,
  question: question ?? null,
  can_undo: preview.irreversible === undefined,
  name: more.runName,
  folder: more.folder,
  deadline: more.deadline === null ? null : iso(more.deadline),
  asked_again: more.isAskedAgain,
  interrupted: more.isInterrupted,
})
