import { useState } from 'react'
import { plural } from '../../../shared/text/format.ts'
import { newLimitsSchema } from '../../../shared/task/task.ts'
import type { RunCard } from '../../../shared/views/summary.ts'
import {
  describeCeiling,
  describeUse,
  isTooLow,
  problemWith,
  suggest,
  totalsOf,
} from '../../../shared/views/totals.ts'
import { GoAheadTag } from '../../components/Badge.tsx'
import { Button } from '../../components/Button.tsx'
import { FormDialog } from '../../components/Dialog.tsx'
import { ExactText } from '../../components/Exact.tsx'
import { Checkbox, Field, NoteField } from '../../components/Field.tsx'
import { namedByCard } from '../../components/Origin.tsx'
import { Caution, Problem } from '../../components/states.tsx'
import { call } from '../../data/api.ts'
import { useAction, useCall } from '../../data/queries.ts'
import { showRun } from '../../data/route.ts'
import { AllowButton } from './AllowButton.tsx'
import { TaskChanges } from './TaskChanges.tsx'
import './ending.css'

/** Other runs spend from the daily ceiling too, so it is asked for afresh. */
const useRoom = ({ run, head }: RunCard) =>
  useCall('resumeRoom', { run }, { dependsOn: head, refetchOnWindowFocus: true })

/** Why there is nothing left to go on with, if another run has done it. */
const useOvertaken = ({ run, head }: RunCard) =>
  useCall('whyStale', { run }, { dependsOn: head, refetchOnWindowFocus: true })

const PRICED_BY = /^(model|provider|price)\b/

const isFinished = ({ ok, undone }: RunCard): boolean => ok === true && !undone

function ResumeDialog({ run, onClose }: { run: RunCard; onClose: () => void }) {
  const { value: measured, error: roomError } = useRoom(run)
  const [typed, setTyped] = useState<Record<string, string>>({})
  const [note, setNote] = useState('')
  const { value: preview, error } = useCall('previewReload', { run: run.run }, { refetchOnWindowFocus: true })
  const [wantsReload, setWantsReload] = useState(false)
  const canReload = preview !== undefined && !error && preview.changes.length > 0
  const reload = canReload && wantsReload
  const isFollowUp = isFinished(run)
  const looked = useCall('whyStale', { run: run.run, inFolder: true }, { refetchOnWindowFocus: true })
  const stale = looked.value?.why
  const [insists, setInsists] = useState(false)

  const isFromFile = (limit: string): boolean =>
    reload && preview.changes.some(({ key }) => key === `limits.${limit}`)
  // Another model's steps have another price.
  const room = reload && preview.changes.some(({ key }) => PRICED_BY.test(key)) ? undefined : measured?.room
  const fields = totalsOf(run, room)
    .filter(({ key }) => !isFromFile(key))
    .map((total) => {
      const text = typed[total.key] ?? suggest(total)
      return { ...total, text, problem: problemWith(total, text), hint: describeUse(total) }
    })
  const usd = newLimitsSchema.shape.usd.safeParse(fields.find(({ key }) => key === 'usd')?.text).data
  const wantedUsd = Math.max((usd ?? run.limits.usd) - run.usd, (run.awaitsGoAhead && run.forecast?.usd) || 0)
  const ceiling = room && describeCeiling(room, wantedUsd)

  async function resume(): Promise<void> {
    const changed = fields.filter(({ text, limit, write }) => text !== write(limit))
    const limits = Object.fromEntries(changed.map(({ key, text }) => [key, text]))

    await call('resume', {
      run: run.run,
      limits,
      note: note.trim() || undefined,
      reload,
      anyway: Boolean(stale) && insists,
      binding: preview?.binding,
    }).finally(looked.reload)
    onClose()
    showRun(run)
  }

  const totals = (
    <>
      <p className="muted">These limits are totals for the whole run, and include what is already used.</p>
      <div className="new-totals">
        {fields.map(({ key, label, text, problem, hint }) => (
          <Field
            key={key}
            label={label}
            value={text}
            problem={problem}
            hint={hint}
            onChange={(value) => setTyped({ ...typed, [key]: value })}
          />
        ))}
      </div>
    </>
  )

  return (
    <FormDialog
      title={isFollowUp ? 'Follow up on this run' : 'Resume this run'}
      about={namedByCard(run)}
      verb={isFollowUp ? 'Send the follow-up' : 'Resume the run'}
      job={resume}
      disabled={
        !(measured ?? roomError) ||
        !(looked.value ?? looked.error) ||
        (Boolean(stale) && !insists) ||
        fields.some(({ problem }) => problem) ||
        (isFollowUp && !reload && !note.trim())
      }
      onClose={onClose}
    >
      {stale && (
        <>
          <Caution>{`${stale} Going on could pay for that work again and write over it. If there is more to do, use Run now under Tasks.`}</Caution>
          <Checkbox checked={insists} onChange={() => setInsists(!insists)}>
            Go on all the same
          </Checkbox>
        </>
      )}
      {run.agent === 'command' && (
        <p className="muted">
          The agent is started again, with the files and your notes, and none of its conversation.
        </p>
      )}
      {isFollowUp ? (
        <>
          <NoteField
            value={note}
            onChange={setNote}
            hint={`Say what else it should do.${run.checked ? ' The checks run again at the end.' : ''}`}
          />
          <details open={fields.some(isTooLow)}>
            <summary>Limits</summary>
            <div className="stack">{totals}</div>
          </details>
        </>
      ) : (
        <>
          <ExactText className="prose">
            {run.needs ? `${run.detail}\nThe model needs: ${run.needs}` : run.detail}
          </ExactText>
          {totals}
          <NoteField value={note} onChange={setNote} hint="Optional. Say what has changed, or what to try." />
        </>
      )}
      {ceiling && <Caution>{ceiling}</Caution>}
      {canReload && (
        <>
          <Checkbox checked={wantsReload} onChange={() => setWantsReload(!wantsReload)}>
            Take these changes from the task file
          </Checkbox>
          <TaskChanges preview={preview} />
        </>
      )}
      {error && <ExactText className="muted prose">{`It keeps the task that it has. ${error}`}</ExactText>}
    </FormDialog>
  )
}

/** Goes on at once if the forecast fits the limits, and otherwise offers higher ones first. */
function GoOnButton({ run, disabled, onOpen }: { run: RunCard; disabled?: boolean; onOpen: () => void }) {
  const action = useAction()
  const { value, error } = useRoom(run)
  const room = value?.room
  const { items = 0, usd = 0 } = run.forecast ?? {}
  const isTight = totalsOf(run, room).some(isTooLow)
  const fits = !isTight && !(room && describeCeiling(room, usd))
  const overtaken = useOvertaken(run)
  const isKnown = Boolean((room ?? error) && (overtaken.value ?? overtaken.error))
  const goOn = (): void =>
    action.run(async () => {
      try {
        showRun(await call('resume', { run: run.run, limits: {} }))
      } catch (refusal) {
        if (!(await call('whyStale', { run: run.run, inFolder: true })).why) throw refusal
        onOpen()
      }
    })
  if (overtaken.value?.why)
    return (
      <>
        <span className="muted prose">{overtaken.value.why}</span>
        <Button disabled={disabled} onClick={onOpen}>
          Resume…
        </Button>
      </>
    )
  return (
    <>
      <Button primary disabled={disabled || action.busy || !isKnown} onClick={fits ? goOn : onOpen}>
        {isTight
          ? 'Go on with higher limits…'
          : `Go on with the ${plural(items, 'item')} left${fits ? '' : '…'}`}
      </Button>
      <Problem>{action.error}</Problem>
    </>
  )
}

/** A trial whose items another run has done awaits nothing. */
export function OpenTrialTag({ run }: { run: RunCard }) {
  const { value, error } = useOvertaken(run)
  return error || value?.why === null ? <GoAheadTag /> : null
}

export function ResumeButton({ run, disabled }: { run: RunCard; disabled?: boolean }) {
  const [open, setOpen] = useState(false)
  return (
    <>
      <AllowButton run={run} disabled={disabled} />
      {run.awaitsGoAhead ? (
        <GoOnButton run={run} disabled={disabled} onOpen={() => setOpen(true)} />
      ) : (
        <Button disabled={disabled} onClick={() => setOpen(true)}>
          {isFinished(run) ? 'Follow up…' : 'Resume…'}
        </Button>
      )}
      {open && <ResumeDialog run={run} onClose={() => setOpen(false)} />}
    </>
  )
}
