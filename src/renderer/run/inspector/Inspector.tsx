import { useState } from 'react'
import type { EventOf } from '../../../shared/log/events.ts'
import type { RunState } from '../../../shared/log/state.ts'
import { formatCount, formatUsd } from '../../../shared/text/format.ts'
import { valuesOf } from '../../../shared/views/item-values.ts'
import { Button } from '../../components/Button.tsx'
import { FormDialog } from '../../components/Dialog.tsx'
import { Exact } from '../../components/Exact.tsx'
import { Field, NoteField } from '../../components/Field.tsx'
import { Empty, Problem } from '../../components/states.tsx'
import { Some } from '../../components/rationed.tsx'
import { call } from '../../data/api.ts'
import { showRun } from '../../data/route.ts'
import { ItemLink } from '../../review/ReviewLink.tsx'
import { useIsSaved } from '../../sharing/saved.ts'
import { changesIn } from '../changes/as-of.ts'
import { ChangeList } from '../changes/ChangeList.tsx'
import { UndoButton } from '../changes/restoring.tsx'
import { Evidence } from '../evidence/Evidence.tsx'
import { StepItems } from '../evidence/StepItems.tsx'
import { FlagNote, SeenButton } from '../flags/FlagNote.tsx'
import type { Review } from '../flags/review.ts'
import { type RunRecord, eventsOfStep } from '../record.ts'
import { RequestTab } from '../request/RequestTab.tsx'
import { TabbedPane } from '../TabbedPane.tsx'
import { stepRowOf } from '../transcript/transcript.ts'
import { useWhole } from '../whole.tsx'
import { readableJson } from './parts.ts'
import { StepDetail } from './StepDetail.tsx'
import { WholeOutput } from './WholeOutput.tsx'
import { agentKindOf, hasGuest } from '../../../shared/task/agent.ts'

interface InspectorProps {
  record: RunRecord
  step: number
}

function RawEvents({ record, step }: InspectorProps) {
  const events = eventsOfStep(record, step)
  const { isWhole, problem } = useWhole(record.state.start.run, events)
  if (!isWhole) return <Problem>{problem}</Problem>
  return (
    <pre className="padded prose">
      <Exact>{readableJson(events)}</Exact>
    </pre>
  )
}

interface ForkDialogProps {
  state: RunState
  step: number
  onClose: () => void
}

function ForkDialog({ state: { start }, step, onClose }: ForkDialogProps) {
  // Beside a trial's copy is no place for a fork: Nightdesk clears that folder out.
  const [folder, setFolder] = useState(start.trialOf ? '' : `${start.task.folder}-fork-${step}`)
  const [note, setNote] = useState('')

  const fork = () =>
    call('fork', { run: start.run, atStep: step, folder, note: note.trim() || undefined }).then(showRun)

  return (
    <FormDialog
      title={`Fork from step ${formatCount(step)}`}
      verb="Start the fork"
      job={fork}
      disabled={!folder.trim()}
      onClose={onClose}
    >
      <p className="muted">
        {agentKindOf(start.task) === 'command'
          ? 'A new run starts the agent again on the files as they were after this step, with none of its conversation.'
          : 'A new run starts with the history and the files as they were after this step.'}{' '}
        It has the task’s limits afresh, so it may spend {formatUsd(start.task.limits.usd)}, and asks again
        for anything that you approved. This run and its folder stay as they are.
      </p>
      <Field label="New folder" value={folder} onChange={setFolder} hint="Nightdesk creates it." />
      <NoteField value={note} onChange={setNote} hint="Optional." />
    </FormDialog>
  )
}

export function Inspector({ record, step, review }: InspectorProps & { review: Review }) {
  const isSaved = useIsSaved()
  const flags = review.at(step)
  const row = stepRowOf(record, step)
  const { state } = record
  const ended = state.ending !== null
  const changes = changesIn(state.changes, step)
  const items = state.ledger?.items.filter((item) => item.step === step && valuesOf(item).length > 0) ?? []
  // Both are held apart from `step`, which moves on while a live run is followed.
  const [forkStep, setForkStep] = useState<number | null>(null)
  const [trimmed, setTrimmed] = useState<EventOf<'call.finished'> | null>(null)
  const detail = row ? (
    <>
      {flags.length > 0 && (
        <div className="stack step-flags">
          <Some of={flags}>
            {(flag, index) => (
              <FlagNote key={index} flag={flag} isSeen={review.isSeen(flag)}>
                {!items.some(({ name }) => name === flag.item) && (
                  <ItemLink run={state.start.run} item={flag.item} />
                )}
              </FlagNote>
            )}
          </Some>
        </div>
      )}
      {items.length > 0 ? (
        <StepItems run={state.start.run} items={items} />
      ) : (
        changes.length > 0 && <Evidence record={record} step={step} />
      )}
      <StepDetail run={state.start.run} row={row} ended={ended} onShowWhole={setTrimmed} />
      {changes.length > 0 && (
        <section className="stack step-changes">
          <h2 className="caption">What this step changed</h2>
          <ChangeList key={step} label="Changed in this step" changes={changes} />
        </section>
      )}
      {trimmed && <WholeOutput run={state.start.run} result={trimmed} onClose={() => setTrimmed(null)} />}
    </>
  ) : (
    <Empty title={ended ? 'No step was taken' : 'No step yet'}>
      {ended ? 'The transcript says why.' : 'The first reply is on its way.'}
    </Empty>
  )
  const footer = row && !isSaved && (
    <>
      <SeenButton flags={flags} review={review} />
      {changes.length > 0 && !state.start.trialOf && (
        <UndoButton state={state} title="Undo this change" scope={{ onlyStep: step }} />
      )}
      <Button onClick={() => setForkStep(step)}>Fork from here</Button>
      {forkStep !== null && <ForkDialog state={state} step={forkStep} onClose={() => setForkStep(null)} />}
    </>
  )
  return (
    <TabbedPane
      footer={footer}
      label="Inspector"
      tabs={[
        { id: 'step', label: row ? `Step ${formatCount(step)}` : 'Step', content: detail },
        // A guest writes its own requests, which are not kept.
        ...(hasGuest(state.start.task)
          ? []
          : [
              {
                id: 'request',
                label: 'What the model saw',
                content: <RequestTab record={record} step={step} />,
              },
            ]),
        { id: 'raw', label: 'Raw', content: <RawEvents record={record} step={step} /> },
      ]}
    />
  )
}
