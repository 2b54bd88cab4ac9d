// What a commit says of its run. The model's own account is a claim, and is left out.
import type { RunState } from '../../shared/log/state.ts'
import { clip, plural, showInvisible } from '../../shared/text/format.ts'
import { someOf } from '../../shared/views/account.ts'
import { summaryOf } from '../../shared/views/summary.ts'

const MAX_SUBJECT = 72
const MAX_PARAGRAPH = 600
const MOST_NAMED = 10

interface Findings {
  /** Where the commit is not what the checks passed on. */
  unchecked: string[]
  leftOut: string[]
  /** What set-up changed that git would keep. */
  ofSetup: string[]
  /** What set-up made and the agent changed. */
  shared: string[]
  /** The run's folder in the repository. */
  prefix: string
}

/** A name or a reason cannot then pass for a paragraph or a trailer. */
const oneLine = (text: string): string => showInvisible(text.replace(/\s+/g, ' ').trim())

function endingOf(state: RunState, { unchecked, ofSetup, prefix }: Findings): string {
  const summary = summaryOf(state)
  const detail = clip(summary.detail, MAX_PARAGRAPH)
  if (summary.reason !== 'verified') return `${summary.standing} (${summary.reason}). ${detail}`
  if (unchecked.length > 0)
    return `Not checked as it is. The run's checks passed on a folder that differs from this commit in ${someOf(unchecked, MOST_NAMED)}.`
  if (summary.undone) return `${summary.standing}. ${detail}`
  const what = prefix ? `the files that this commit has in ${prefix}` : "this commit's files"
  return `Verified. The run's checks passed on ${what}, beside any that git ignores${ofSetup.length > 0 ? ' or set-up made' : ''}.`
}

/** For the commit's body, and for the operator who has just made it. */
export function accountOf(state: RunState, findings: Findings): string[] {
  const { flags, unknown } = summaryOf(state)
  const kinds = [...new Set(flags.map(({ kind }) => kind))]
  return [
    endingOf(state, findings),
    flags.length > 0 && `The run has ${plural(flags.length, 'flag')}: ${kinds.join(', ')}.`,
    unknown.length > 0 && `Reported unknown: ${someOf(unknown.map(({ item }) => item))}.`,
    state.changes.some(({ by }) => by === 'undo') && 'What has been undone is not in this commit.',
    findings.leftOut.length > 0 &&
      `Changed by the run, and left out as ignored files or dependencies: ${someOf(findings.leftOut, MOST_NAMED)}.`,
    findings.ofSetup.length > 0 && `What set-up did is left out: ${someOf(findings.ofSetup, MOST_NAMED)}.`,
    findings.shared.length > 0 &&
      `Made by set-up, changed since, and so included whole: ${someOf(findings.shared, MOST_NAMED)}.`,
  ].flatMap((sentence) => (sentence ? oneLine(sentence) : []))
}

export function messageOf({ start: { run, task }, head }: RunState, account: string[]): string {
  return [
    clip(oneLine(task.name), MAX_SUBJECT) || `Run ${run}`,
    `Nightdesk asked ${oneLine(task.model)}: ${clip(oneLine(task.prompt), MAX_PARAGRAPH)}`,
    ...account,
    `Nightdesk-Run: ${run}\nNightdesk-Log-Head: ${head}\n`,
  ].join('\n\n')
}
