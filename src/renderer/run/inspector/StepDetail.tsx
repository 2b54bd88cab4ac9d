import { memo } from 'react'
import type { EventOf } from '../../../shared/log/events.ts'
import { inputTokensOf, textOf } from '../../../shared/log/messages.ts'
import { fieldOf } from '../../../shared/log/tool-traits.ts'
import { formatCount, formatUsd } from '../../../shared/text/format.ts'
import { ActionPreview } from '../../components/ActionPreview.tsx'
import { Button } from '../../components/Button.tsx'
import { Exact, ExactBlock, ExactText, ForItem, Well } from '../../components/Exact.tsx'
import { Facts, Section } from '../../components/layout.tsx'
import { Markdown } from '../../components/Markdown.tsx'
import { Caution } from '../../components/states.tsx'
import { formatWhen } from '../../components/when.ts'
import { Long, Some } from '../../components/rationed.tsx'
import { Pictures } from '../Pictures.tsx'
import { cachedShareOf } from '../timeline/series.ts'
import { describeDecision } from '../../../shared/views/decisions.ts'
import { CallTitle, statusOf } from '../transcript/CallLine.tsx'
import { thinkingOf } from '../transcript/rows.tsx'
import type { CallRecord, StepRow } from '../transcript/transcript.ts'
import { ResultText } from '../whole.tsx'
import { Printed } from './Printed.tsx'

function CallInput({ input }: { input: unknown }) {
  if (typeof input !== 'object' || input === null)
    return <ExactBlock>{JSON.stringify(input ?? null)}</ExactBlock>
  const entries = Object.entries(input)
  if (entries.length === 0) return null
  return (
    <Well>
      <dl className="call-input">
        <Some of={entries}>
          {([name, value]) => (
            <div key={name}>
              <dt>
                <Exact>{name}</Exact>
              </dt>
              <dd>
                <Exact>{fieldOf(input, name) || JSON.stringify(value)}</Exact>
              </dd>
            </div>
          )}
        </Some>
      </dl>
    </Well>
  )
}

interface DetailProps {
  run: string
  ended: boolean
  onShowWhole: (result: EventOf<'call.finished'>) => void
}

function CallDetail({ run, call, ended, onShowWhole }: DetailProps & { call: CallRecord }) {
  const { result } = call
  const { tone, word } = statusOf(call, ended)
  return (
    <section className="stack">
      <h2 className="prose">
        <CallTitle call={call} />
      </h2>
      {call.preview ? <ActionPreview preview={call.preview} /> : <CallInput input={call.use.input} />}
      {call.decision && (
        <ExactText className="prose">{describeDecision(call.decision, call.question)}</ExactText>
      )}
      <h3 className="caption toned" data-tone={tone}>
        {word || 'What came back'}
      </h3>
      {result?.whole !== undefined && (
        <div className="row wrap">
          <p className="muted">The model saw only what is below.</p>
          <Button className="push" onClick={() => onShowWhole(result)}>
            Show the whole result
          </Button>
        </div>
      )}
      {result && <ResultText run={run} result={result} />}
      {call.background && <Printed title="The background command’s output" {...call.background} />}
      <Pictures of={call} size="full" />
      {result?.deadLetter && (
        <>
          <h3 className="caption">The response itself</h3>
          <Caution>Never shown to the model, and not saved in the folder.</Caution>
          <ExactBlock>{result.deadLetter.body}</ExactBlock>
        </>
      )}
    </section>
  )
}

export const StepDetail = memo(function StepDetail({
  row: { reply, calls },
  ...rest
}: DetailProps & { row: StepRow }) {
  const context = inputTokensOf(reply.usage)
  const cached = reply.usage.cacheRead
  const thinking = thinkingOf(reply.content)
  const text = textOf(reply.content).trim()
  const facts = {
    Time: formatWhen(reply.at),
    Cost: formatUsd(reply.cost.usd),
    'Tokens in': formatCount(context),
    Cached: `${formatCount(cached)} (${cachedShareOf({ context, cached })})`,
    Out: formatCount(reply.usage.output),
  }
  return (
    <div className="step-detail padded">
      {reply.loop && <ForItem item={reply.loop} />}
      <Facts facts={facts} />
      {thinking && (
        <Section title="It thought">
          <p className="prose muted">
            <Long>{thinking}</Long>
          </p>
        </Section>
      )}
      {text && (
        <Section title="It said">
          <Markdown>{text}</Markdown>
        </Section>
      )}
      <Some of={calls}>{(call, index) => <CallDetail key={index} call={call} {...rest} />}</Some>
    </div>
  )
})
