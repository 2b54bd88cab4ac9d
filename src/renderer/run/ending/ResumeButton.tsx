import { useState } from 'react'
import { formatUsd, plural } from '../../../shared/text/format.ts'
import type { RunCard } from '../../../shared/views/summary.ts'
import { Button } from '../../components/Button.tsx'
import { FormDialog } from '../../components/Dialog.tsx'
import { ExactText } from '../../components/Exact.tsx'
import { Checkbox, Field, NoteField } from '../../components/Field.tsx'
import { Caution, Problem } from '../../components/states.tsx'
import { call } from '../../data/api.ts'
import { useDesk } from '../../data/desk.ts'
import { useAction, useCall } from '../../data/queries.ts'
import { showRun } from '../../data/route.ts'
import { AllowButton } from './AllowButton.tsx'
import { TaskChanges } from './TaskChanges.tsx'
import { isTooLow, problemWith, suggest, totalsOf } from './totals.ts'
import './ending.css'

/** What the daily ceiling leaves, and whether that is less than the run could use. */
function useCeiling(run: RunCard) {
  const desk = useDesk().value
  const roomToday = run.simulated ? Infinity : (desk?.dailyUsd ?? Infinity) - (desk?.spentToday ?? 0)
  const wanted = Math.max(run.limits.usd - run.usd, (run.awaitsGoAhead && run.forecast?.usd) || 0)
  return { roomToday, isHeldByCeiling: roomToday < wanted }
}

const isFinished = ({ ok, undone }: RunCard): boolean => ok === true && !undone

function ResumeDialog({ run, onClose }: { run: RunCard; onClose: () => void }) {
  const { roomToday, isHeldByCeiling } = useCeiling(run)
  const [typed, setTyped] = useState<Record<string, string>>({})
  const [note, setNote] = useState('')
  const { value: preview, error } = useCall('previewReload', { run: run.run }, { refetchOnWindowFocus: true })
  const [wantsReload, setWantsReload] = useState(false)
  const canReload = preview !== undefined && !error && preview.changes.length > 0
  const reload = canReload && wantsReload
  const isFollowUp = isFinished(run)

  const isFromFile = (limit: string): boolean =>
    reload && preview.changes.some(({ key }) => key === `limits.${limit}`)
  const fields = totalsOf(run, isHeldByCeiling)
    .filter(({ key }) => !isFromFile(key))
    .map((total) => {
      const text = typed[total.key] ?? suggest(total)
      return { ...total, text, problem: problemWith(total, text) }
    })

  async function resume(): Promise<void> {
    const changed = fields.filter(({ text, limit, write }) => text !== write(limit))
    const limits = Object.fromEntries(changed.map(({ key, text }) => [key, text]))

    await call('resume', {
      run: run.run,
      limits,
      note: note.trim() || undefined,
      reload,
      binding: preview?.binding,
    })
    onClose()
    showRun(run)
  }

  const totals = (
    <>
      <p className="muted">
        {run.agent === 'command'
          ? 'The agent is started again, with the files and your notes, and none of its conversation.'
          : 'It goes on from where it ended.'}{' '}
        These limits are totals for the whole run, and include what is already used.
      </p>
      <div className="new-totals">
        {fields.map(({ key, label, text, problem, used, limit, expected, isReached, format }) => (
          <Field
            key={key}
            label={label}
            value={text}
            problem={problem}
            hint={`${format(used)} of ${format(limit)} used${isReached ? ': this limit was reached' : ''}.${expected > 0 ? ` The rest should take about ${format(expected)}.` : ''}`}
            onChange={(value) => setTyped({ ...typed, [key]: value })}
          />
        ))}
      </div>
    </>
  )

  return (
    <FormDialog
      title={`${isFollowUp ? 'Follow up on' : 'Resume'} ${run.name}`}
      verb={isFollowUp ? 'Send the follow-up' : 'Resume the run'}
      job={resume}
      disabled={fields.some(({ problem }) => problem) || (isFollowUp && !reload && !note.trim())}
      onClose={onClose}
    >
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
      {isHeldByCeiling && (
        <Caution>{`The daily ceiling leaves ${formatUsd(Math.max(0, roomToday))} for all runs, whatever this one’s limit. You can raise it in Settings.`}</Caution>
      )}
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
  const { roomToday } = useCeiling(run)
  const { items = 0, usd = 0 } = run.forecast ?? {}
  const isTight = totalsOf(run, false).some(isTooLow)
  const fits = !isTight && usd <= roomToday
  const goOn = (): void => action.run(() => call('resume', { run: run.run, limits: {} }).then(showRun))
  return (
    <>
      <Button primary disabled={disabled || action.busy} onClick={fits ? goOn : onOpen}>
        {isTight
          ? 'Go on with higher limits…'
          : `Go on with the ${plural(items, 'item')} left${fits ? '' : '…'}`}
      </Button>
      <Problem>{action.error}</Problem>
    </>
  )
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
