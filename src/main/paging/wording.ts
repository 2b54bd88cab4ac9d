// What a page says.
import { clip, formatCount, localTime, plural, showInvisible } from '../../shared/text/format.ts'
import { asksForResume } from '../../shared/log/reduce-restarts.ts'
import type { RunState } from '../../shared/log/state.ts'
import { ASKED_AGAIN, describeDeadline, describeOrigin } from '../../shared/views/decisions.ts'
import { type Approval, type Summary, summaryOf } from '../../shared/views/summary.ts'
import { usageInWords } from '../../shared/views/usage.ts'
import type { Page } from '../store/outbox.ts'

/** ntfy takes no message over 4,096 bytes, and older servers no JSON over 32 KiB. */
const MAX_TEXT_BYTES = 3500
const MAX_SUMMARY_BYTES = 20_000
const MAX_LINE = 300
const REVIEWED_FLAGS: readonly string[] = ['unsupported_value', 'readers_disagree', 'outcome_unknown']

/** Slack's own escapes would show as such in ntfy, and ntfy reads `\n` as a line end, so look-alikes stand in. */
function plainLine(text: string): string {
  return showInvisible(clip(text, MAX_LINE))
    .replaceAll('<', '‹')
    .replaceAll('>', '›')
    .replaceAll('\\n', '⧵n')
    .replace(/@(?=(?:channel|here|everyone|all)\b)/gi, '＠')
}

function fitText(text: string): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(MAX_TEXT_BYTES))
  return read < text.length ? `${text.slice(0, read)}…` : text
}

/** Halves its lists and long texts until it fits. */
function fitSummary(whole: Summary): Summary {
  let summary = whole
  for (
    let keep = 256;
    keep >= 1 && Buffer.byteLength(JSON.stringify(summary)) > MAX_SUMMARY_BYTES;
    keep /= 2
  ) {
    const cut = (text: string): string => clip(text, Math.max(MAX_LINE, keep * 30))
    summary = {
      ...whole,
      name: cut(whole.name),
      detail: cut(whole.detail),
      done: cut(whole.done),
      left: cut(whole.left),
      unfinished: whole.unfinished && cut(whole.unfinished),
      folder_detail: cut(whole.folder_detail),
      answer: whole.answer && cut(whole.answer),
      needs: whole.needs && cut(whole.needs),
      unknown: whole.unknown.slice(0, keep).map(({ item, why }) => ({ item: cut(item), why: cut(why) })),
      set_aside: whole.set_aside.slice(0, keep),
      flags: whole.flags.slice(0, keep),
    }
  }
  return summary
}

function pageOf(event: Page['event'], summary: Summary, news: string, lines: string[], next: string): Page {
  const title = `${clip(summary.name, 80)}${news}`
  const text = [title, ...lines, `${usageInWords(summary)}. Next: nightdesk ${next}`]
    .filter(Boolean)
    .map(plainLine)
  return {
    event,
    title,
    detail: lines[0] ?? '',
    text: fitText(text.join('\n')),
    summary: fitSummary(summary),
  }
}

/** Whoever is woken by the page wants to know whether to get up. */
function outlookOf(state: RunState): string {
  if (asksForResume(state)) return 'The service resumes it, if it is running.'
  return state.ending?.reason === 'interrupted' && state.serviceResumes > 0
    ? `The service has resumed it ${plural(state.serviceResumes, 'time')}, and will not again.`
    : ''
}

/** Null for an ending that needs nobody. */
export function endingPage(state: RunState): Page | null {
  const summary = summaryOf(state)
  const { run, detail, done, left, needs, flags } = summary
  const account = [done, left, needs ? `The model says it needs: ${needs}` : '']
  const standing = `: ${summary.standing.toLowerCase()}`
  if (summary.halted)
    return pageOf('halted', summary, standing, [detail, outlookOf(state), ...account], `show ${run}`)

  // A webhook is promised this event for every ending that is no success. It is no news to whoever denied the call.
  if (summary.ok === false && summary.reason !== 'stopped')
    return pageOf(
      'halted',
      summary,
      ': finished without what you denied',
      [detail, ...account],
      `show ${run}`,
    )

  const doubts = flags
    .filter(({ kind }) => REVIEWED_FLAGS.includes(kind))
    .map(({ step, text }) => `Step ${step}: ${text}`)
  if (!summary.ok || doubts.length === 0) return null
  const lines = [
    ...doubts.slice(0, 3),
    doubts.length > 3 ? `And ${formatCount(doubts.length - 3)} more.` : '',
  ]
  return pageOf('review', summary, `${standing}, and needs a look`, [...lines, ...account], `show ${run}`)
}

export function approvalPage(state: RunState, request: Approval, others: number): Page {
  const { id, preview, question } = request
  const lines = [
    question?.text ?? preview.title,
    question?.choices.join(' / ') ?? preview.irreversible ?? '',
    request.isAskedAgain ? ASKED_AGAIN : '',
    describeOrigin(request, localTime),
    describeDeadline(request, localTime) ?? '',
    others > 0 ? `${plural(others, 'other request is', 'other requests are')} waiting.` : '',
  ]
  const next = question ? `answer ${id} TEXT` : `approvals, then approve or deny ${id}`
  return { ...pageOf('approval', summaryOf(state), ' is waiting for you', lines, next), request: id }
}

const sentencesOf = (text: string): string[] => text.split(/(?<=\.) (?=[A-Z])|\n/)

function runlessPage(title: string, why: string, next: string): Page {
  const text = fitText([title, ...sentencesOf(why), `Next: nightdesk ${next}`].map(plainLine).join('\n'))
  return { event: 'missed', title, detail: why, text, summary: null }
}

export function missedPage(name: string, why: string, webhook?: string): Page {
  return { ...runlessPage(`${clip(name, 80)} did not start`, why, 'tasks'), webhook }
}

export const servicePage = (why: string): Page => runlessPage('The service needs you', why, 'service status')

export function notResumedPage(state: RunState, why: string): Page {
  const summary = summaryOf(state)
  return pageOf('halted', summary, ' could not be resumed', sentencesOf(why), `resume ${summary.run}`)
}

export function longRunPage(state: RunState, steps: number): Page {
  const summary = summaryOf(state)
  const stretch = `It has taken ${plural(steps, 'step')} without finishing${state.ledger ? ' an item' : ''}, and is carrying on.`
  const lines = [stretch, summary.done, summary.left]
  return pageOf('long_run', summary, ' is taking long', lines, `show ${summary.run}, or stop ${summary.run}`)
}
