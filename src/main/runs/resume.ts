// A resumed run's history and meters carry over. Its breakers start afresh only for a person.
import { existsSync } from 'node:fs'
import { isFinish } from '../../shared/log/endings.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { isSetupDue } from '../../shared/log/setup.ts'
import { workFolderOf } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'
import { type NewLimits, newLimitsSchema } from '../../shared/task/task.ts'
import { check } from '../config/problems.ts'
import { NUDGES } from '../engine/prompt.ts'
import { tariffFor } from '../models/prices.ts'
import { StoredJournal } from '../store/journal.ts'
import { checkNote } from './control.ts'
import { noteHandEdits } from './hand-edits.ts'
import type { Host, LiveRun } from './host.ts'
import { awaitsService } from './interrupted.ts'
import { launch } from './launch.ts'
import { recordedJob, refuseWithoutProgram } from './recorded-job.ts'
import { readReload, reloadEvents, requireAsShown } from './reload.ts'
import { reopen, requireFolder, settledState } from './reopen.ts'
import { scannerFromLog } from './scanners.ts'
import { requireInstalled } from './setup.ts'
import { refuseStale } from './stale.ts'
import { stage } from './staging.ts'

interface ResumeRequest {
  /** New totals, as numbers or as they would be typed in a task file. */
  limits?: Record<string, unknown>
  note?: string
  /** Takes the task file as it is now. With a preview's `binding`, only if it is as that showed it. */
  reload?: boolean
  binding?: string
  /** Also if the work that it had left has been done since. */
  anyway?: boolean
  by?: 'service'
}

function parseLimits(given: Record<string, unknown>): NewLimits {
  const checked = check(
    newLimitsSchema,
    Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
  )
  if ('value' in checked) return checked.value
  throw new Refusal(
    checked.problems.map(({ key, message }) => `The new limit on ${key} ${message}.`).join(' '),
  )
}

function refuseHalfApplied({ restoring, unapplied, staging, start: { run } }: RunState): void {
  if (restoring || unapplied) {
    throw new Refusal(
      "Some of this run's staged changes are applied and some are not. Fork it, or apply the rest.",
      `For that: nightdesk apply ${run}`,
    )
  }
  if (staging && !existsSync(staging.folder))
    throw new Refusal(`The staged copy ${staging.folder} is gone. Fork the run, or start a new one.`)
}

/** What the model has to be told before it goes on, beside any note. */
function newsFor(state: RunState, hasNote: boolean): string[] {
  const hadFinished = isFinish(state.ending?.reason)
  const wasUndone = state.changes.some(({ by, step }) => by === 'undo' && step > state.steps.length)
  const wasBlocked = state.ending?.reason === 'blocked'
  return [
    ...(wasUndone ? [NUDGES.undone] : []),
    ...((hadFinished || wasBlocked) && !hasNote ? [NUDGES.resumed] : []),
  ]
}

export async function resumeRun(host: Host, run: string, request: ResumeRequest = {}): Promise<LiveRun> {
  const { store, reader } = host
  const limits = parseLimits(request.limits ?? {})
  const note = request.note?.trim() && checkNote(request.note)
  const ended = reader.state(run)
  if (!ended.ending) throw new Refusal(`Run ${run} is still going. Only a run that has ended can be resumed.`)
  if (ended.start.trialOf)
    throw new Refusal('This run was a trial, on a copy that is gone. Fork it to go on from one of its steps.')
  requireFolder(ended)
  const reload = request.reload ? await readReload(host, await settledState(host, run)) : undefined
  if (reload) requireAsShown(reload, request.binding)
  else refuseWithoutProgram(ended, 'resume')
  const recorded = ended.start.task
  const job = reload?.job ?? recordedJob(ended)
  const setsUp = isSetupDue(ended, job.task)
  if (!setsUp) requireInstalled(ended)

  return launch(host, run, { ...job, setsUp }, async (launching) => {
    const state = await reopen(host, run)
    refuseHalfApplied(state)
    const { task } = state.start
    if (JSON.stringify(task) !== JSON.stringify(recorded))
      throw new Refusal(`Run ${run} was reloaded or moved just now. Try again.`)
    if (!request.anyway) await refuseStale(host, state, launching.permissions)
    await noteHandEdits(store, StoredJournal.atRest(store, state, host.clock))
    const tariff = reload && tariffFor(reload.job.task, launching.settings)
    const copy =
      task.staged && !state.staging ? await stage(store.home, run, task.folder, launching) : undefined
    const ports = await launching.openPorts(copy ?? workFolderOf(state))
    const text = note && (await ports.redactor.redact(note))
    const reloading = reload && tariff ? await reloadEvents(state, reload, ports, tariff) : []
    const news = newsFor(state, Boolean(text))

    // What changed before this copy was made is no edit to the copy.
    const earlier = copy ? await scannerFromLog(store, state, copy).scan('folder') : []

    const journal = new StoredJournal(store, state, launching.startClock(state.workedMs))
    store.db.transaction(() => {
      if (request.by === 'service' && !awaitsService(store, run))
        throw new Refusal(`Run ${run} is no longer the service's to resume.`)
      // An ending that could not be stored at the time, on a full disk, goes in first.
      if (!state.ending && ended.ending)
        journal.record({ type: 'run.ended', reason: ended.ending.reason, detail: ended.ending.detail })
      store.mailbox.dropStops(run)
      store.runs.setDismissed(run, false)
      for (const event of reloading) journal.record(event)
      journal.record({ type: 'run.resumed', limits, by: request.by })
      if (earlier.length > 0) journal.record({ type: 'files.changed', by: 'person', changes: earlier })
      if (copy) journal.record({ type: 'staging.started', folder: copy })
      // With separate items, the conversation about the whole job goes on only for a follow-up.
      const isOver = (name: string) => !name && task.items?.separately && !state.isFollowingUp && !text
      for (const loop of [...state.loops.keys()].filter((name) => !isOver(name)))
        for (const nudge of news)
          journal.record({ type: 'nudge.added', loop: loop || undefined, text: nudge })
      if (text) journal.record({ type: 'note.added', text })
    })
    store.unsavedEndings.forget(run)
    return journal
  })
}
