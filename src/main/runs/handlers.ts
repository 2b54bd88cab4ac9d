// The console's API, over the same operations that the command line uses.
import type { Handlers } from '../../shared/api/api.ts'
import { DAY } from '../../shared/text/units.ts'
import { readableSettings } from '../config/settings-file.ts'
import { readTaskDraft } from '../tasks/task-file.ts'
import { drillHandlers } from '../evals/drills/handlers.ts'
import { evalHandlers } from '../evals/handlers.ts'
import { compare, pictureAddress } from '../review/compare.ts'
import { decide, steerRun, stopRun } from './control.ts'
import { examine } from '../maintenance/doctor.ts'
import { listExamples, scratchExample } from '../tasks/examples.ts'
import { forkRun } from './fork.ts'
import type { Host } from './host.ts'
import { eventsAfter, wholeEvents, wholeOutput } from '../review/log-reading.ts'
import { addNote, editNote } from '../tasks/notes.ts'
import { pagingHandlers, undeliveredPages } from '../paging/handlers.ts'
import { providerHandlers } from '../maintenance/settings.ts'
import { morningReport } from '../review/report.ts'
import { resumeRun } from './resume.ts'
import { applyRun, undoRun } from './restore.ts'
import { collect, deleteRun, storageOf } from '../maintenance/storage.ts'
import { search } from '../review/search/search.ts'
import { sharingHandlers } from '../review/handlers.ts'
import { jobFrom, startRun } from './start.ts'
import { browse, checkTask, saveTask, typedPath } from '../tasks/editing.ts'
import { clearTask, listTasks } from '../tasks/inventory.ts'
import { addTask, findSaved } from '../tasks/saved.ts'
import { TracedRuns } from '../review/traced-runs.ts'

/** The page asks again while the index is behind. */
const SEARCH_PATIENCE_MS = 400

async function done(work: unknown): Promise<null> {
  await work
  return null
}

export function handlersFor(host: Host): Handlers {
  const { store, reader, clock } = host
  const { home, runs } = store
  const traced = new TracedRuns(store)
  const start = async (taskFile: string, tryFirst?: number): Promise<{ run: string }> => ({
    run: (await startRun(host, { ...jobFrom(taskFile), tryFirst })).id,
  })

  return {
    desk: ({ since }) => ({
      // Read first, so that what changes meanwhile is in the next answer.
      revision: runs.revision(),
      runs: reader.cards(since).filter(({ trial }) => !trial),
      order: runs.ids(),
      approvals: reader.approvals(),
      spentToday: store.spend.since(clock.now() - DAY).spent,
      dailyUsd: readableSettings(home).settings.daily_usd ?? null,
      undelivered: undeliveredPages(host),
      lapsedTasks: store.tasks.countLapsed(),
    }),
    events: ({ run, after }) => eventsAfter(store, runs.find(run), after),
    wholeEvents: ({ run, seqs }) => wholeEvents(store, runs.find(run), seqs),
    output: ({ run, seq }) => wholeOutput(store, runs.find(run), seq) ?? null,
    decide: ({ id, choice, why }) => done(decide(host, id, choice, why)),
    stop: ({ run }) => done(stopRun(host, runs.find(run))),
    dismiss: ({ run }) => done(runs.setDismissed(runs.find(run), true)),
    steer: ({ run, text }) => done(steerRun(host, runs.find(run), text)),
    resume: ({ run, ...request }) => done(resumeRun(host, runs.find(run), request)),
    ...pagingHandlers(host),

    evidence: ({ run, step }) => traced.valuesWrittenIn(runs.find(run), step),
    markFlag: ({ run, flag, seen }) => done(runs.markFlag(runs.find(run), flag, seen)),
    search: (request) => search(store, { ...request, patienceMs: SEARCH_PATIENCE_MS }),
    report: ({ since }) => morningReport(host, since),
    ...sharingHandlers(host),
    ...evalHandlers(host),
    ...drillHandlers(host),

    compare: ({ change }) => compare(store, change),
    picture: ({ hash }) => pictureAddress(store, hash),
    undo: ({ run, ...request }) => undoRun(host, runs.find(run), { ...request, dryRun: !request.binding }),
    apply: ({ run, binding }) => applyRun(host, runs.find(run), { binding, dryRun: !binding }),
    fork: async ({ run, folder, ...request }) => ({
      run: (await forkRun(host, runs.find(run), { ...request, folder: typedPath(folder) })).id,
    }),

    storage: () => storageOf(host),
    deleteRun: ({ run }) => done(deleteRun(host, runs.find(run))),
    collect: () => collect(host),

    examples: listExamples,
    startExample: async ({ name }) => start(await scratchExample(name, home)),

    browse: ({ path }) => browse(path),
    readTask: ({ path }) => ({ path: typedPath(path), draft: readTaskDraft(typedPath(path)) }),
    checkTask: ({ path, draft }) => checkTask(home, draft, path),
    saveTask: async ({ path, draft }) => {
      const file = await saveTask(home, draft, path)
      addTask(host, file)
      return { path: file }
    },
    startTask: ({ path, tryFirst }) => start(typedPath(path), tryFirst),

    tasks: () => listTasks(host),
    addTask: ({ path }) => done(addTask(host, typedPath(path))),
    forgetTask: ({ path }) => done(store.tasks.forget(findSaved(store, path))),
    clearTask: ({ path }) => done(clearTask(host, findSaved(store, path))),
    notes: ({ task }) => store.notes.list(task),
    addNote: ({ task, text }) => done(addNote(host, task, text)),
    editNote: ({ id, text }) => done(editNote(host, id, text)),
    deleteNote: ({ id }) => done(store.notes.remove(id)),

    ...providerHandlers(host),
    doctor: () => examine(host),
  }
}
