import type { Outcome, Report } from '../../../shared/log/events.ts'
import { clip } from '../../../shared/text/format.ts'
import type { Tone } from '../../components/Badge.tsx'
import { Exact, ExactCode, ExactText } from '../../components/Exact.tsx'
import { Pictures } from '../Pictures.tsx'
import type { CallRecord } from './transcript.ts'
import { subjectOf } from '../../../shared/log/tool-traits.ts'
import { describeDecision } from '../../../shared/views/decisions.ts'

const LINE_LENGTH = 200
const OUTPUT = { lines: 10, characters: 4000 }

const OUTCOMES: Record<Outcome, { tone: Tone; word: string }> = {
  ok: { tone: 'plain', word: '' },
  error: { tone: 'red', word: 'Failed' },
  denied: { tone: 'amber', word: 'Denied' },
  refused: { tone: 'amber', word: 'Refused at the boundary' },
  unknown: { tone: 'amber', word: 'Outcome unknown' },
}

const REPORTS: Record<Report['kind'], { tone: Tone; word: string }> = {
  unknown: { tone: 'violet', word: 'Unknown' },
  blocked: { tone: 'amber', word: 'Blocked' },
  recorded: { tone: 'plain', word: '' },
}

function describeReport(report: Report): string {
  if (report.kind === 'recorded') return Object.values(report.values).join(' · ')
  return report.kind === 'blocked' && report.needs ? `it needs ${report.needs}` : report.why
}

/** How a call stands, in a word or a few; no word when it simply worked. */
export function statusOf(
  { result, preview, question, decision, started, background }: CallRecord,
  ended: boolean,
): { tone: Tone; word: string } {
  if (background && result?.outcome === 'ok') {
    if (background.end || ended)
      return { tone: background.end?.hasFailed ? 'red' : 'plain', word: 'Ran in the background' }
    return { tone: 'blue', word: 'Running in the background' }
  }
  if (result?.deadLetter) return { tone: 'amber', word: 'Response set aside' }
  if (result?.report) return REPORTS[result.report.kind]
  if (result?.outcome === 'ok' && result.whole !== undefined) return { tone: 'plain', word: 'Trimmed' }
  if (decision?.by === 'timeout') return { tone: 'amber', word: 'Not answered' }
  if (question && decision?.approved === false) return { tone: 'amber', word: 'Declined' }
  if (result) return OUTCOMES[result.outcome]
  if (ended) return started ? OUTCOMES.unknown : { tone: 'plain', word: 'Never ran' }
  if (preview && !decision)
    return { tone: 'amber', word: `Waiting for your ${question ? 'answer' : 'decision'}` }
  return { tone: 'blue', word: started ? 'Working…' : 'Not started yet' }
}

export function CallTitle({ call }: { call: CallRecord }) {
  const { verb, done, changes } = call.use.traits
  const subject = subjectOf(call.use)
  const worked = call.result?.outcome === 'ok'
  return (
    <>
      <span
        className={
          worked && changes && (call.use.traits.gives === 'echo' || call.use.traits.typed)
            ? 'call-change'
            : undefined
        }
      >
        {clip(worked ? done : verb, LINE_LENGTH)}
      </span>{' '}
      <ExactCode>{subject.length > LINE_LENGTH ? clip(subject, LINE_LENGTH) : subject}</ExactCode>
    </>
  )
}

/** The end of what a command has printed. */
export function LastLines({ children }: { children: string }) {
  return (
    <pre className="well">
      <Exact>
        {children.slice(-OUTPUT.characters).trimEnd().split('\n').slice(-OUTPUT.lines).join('\n')}
      </Exact>
    </pre>
  )
}

export function CallLine({ call, ended, later }: { call: CallRecord; ended: boolean; later: boolean }) {
  const { tone, word } = statusOf(call, ended)
  const { decision, question, result } = call
  const { printed, end } = (result?.outcome === 'ok' && call.background) || {}
  // The title of a move already has both names.
  const isEcho =
    result?.outcome === 'ok' && call.use.traits.changes === 'names' && call.use.traits.gives === 'echo'
  const returned = printed === undefined ? (isEcho ? '' : result?.text) : end?.how
  const said = result?.report ? describeReport(result.report) : (result?.deadLetter?.problem ?? returned)
  const gist =
    decision && (question || !decision.approved)
      ? clip(describeDecision(decision, question), LINE_LENGTH)
      : [word, clip(said ?? '', LINE_LENGTH)].filter(Boolean).join(': ')
  return (
    <div>
      <div className="call-line">
        <p className="truncate">
          <CallTitle call={call} />
        </p>
        <p className="truncate toned" data-tone={later ? 'plain' : tone}>
          <Exact>{later ? 'Later than the playhead' : gist}</Exact>
        </p>
        <Pictures of={call} size="thumbnail" />
      </div>
      {printed && !later && <LastLines>{printed}</LastLines>}
      {decision?.approved && !question && (decision.grant || decision.by !== 'person') && !later && (
        <ExactText className="prose muted">{describeDecision(decision)}</ExactText>
      )}
    </div>
  )
}
