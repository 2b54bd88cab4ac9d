// Whatever starts a run or touches its folder is loaded when it is asked for, so that looking and stopping are quick.
import { existsSync } from 'node:fs'
import type { Handlers } from '../../shared/api/method.ts'
import type { Host } from './host.ts'
import type { Output } from '../../shared/api/api.ts'
import { RUNS_API } from '../../shared/api/runs.ts'
import { keptVersions } from '../../shared/log/kept.ts'
import { workFolderOf } from '../../shared/log/selectors.ts'
import { readableSettings } from '../config/settings-file.ts'
import { summaryOf, summaryOfCard } from '../../shared/views/summary.ts'
import { remediesOf } from '../../shared/views/remedies.ts'
import { typedPath } from '../workspace/files.ts'

const control = () => import('./control.ts')

export function handlersFor(host: Host): Handlers<typeof RUNS_API> {
  const { store, reader, clock } = host
  const { home, runs } = store
  const acting = ({ binding, unseen }: { binding?: string; unseen?: boolean }) => ({
    binding,
    dryRun: !binding && !unseen,
  })

  async function start(taskFile: string, tryFirst?: number): Promise<Output<'startTask'>> {
    const { jobFrom, startWithWarnings } = await import('./start.ts')
    return startWithWarnings(host, { ...jobFrom(taskFile), tryFirst })
  }

  return {
    desk: ({ since }) => ({
      // Read first, so that what changes meanwhile is in the next answer.
      revision: runs.revision(),
      runs: reader.cards(since).filter(({ trial }) => !trial),
      order: runs.ids(),
      approvals: reader.approvals(),
      spentToday: store.spend.dayBefore(clock.now()).spent,
      dailyUsd: readableSettings(home).settings.daily_usd ?? null,
      undelivered: store.pages.undelivered().map(({ id, run, text, at, tries, error, nextTryAt }) => ({
        id,
        run,
        text,
        at,
        tries,
        error,
        nextTryAt,
      })),
      lapsedTasks: store.tasks.countLapsed(),
    }),
    runs: () => reader.cards().map(summaryOfCard),
    summary: ({ run }) => summaryOf(reader.state(runs.find(run))),
    async lookAgain({ run }) {
      const { lookAgain } = await import('./hand-edits.ts')
      await lookAgain(host, runs.find(run))
    },
    approvals: () => reader.approvals(),
    decide: async ({ id, choice, why }) => (await control()).decide(host, id, choice, why),
    answer: async ({ id, text }) => (await control()).answerQuestion(host, id, text),
    stop: async ({ run }) => (await control()).stopRun(host, runs.find(run)),
    dismiss: ({ run }) => runs.setDismissed(runs.find(run), true),
    async steer({ run: name, text }) {
      const { steerRun } = await control()
      const run = runs.find(name)
      steerRun(host, run, text)
      return { run }
    },

    startTask: ({ path, tryFirst }) => start(typedPath(path), tryFirst),
    async startExample({ name }) {
      const { scratchExample } = await import('../tasks/examples.ts')
      return start(await scratchExample(name, home))
    },
    async resume({ run, ...request }) {
      const { resumeRun } = await import('./resume.ts')
      return { run: (await resumeRun(host, runs.find(run), request)).id }
    },
    async whyStale({ run, inFolder }) {
      const { overtaken, whyStale } = await import('./stale.ts')
      const state = reader.state(runs.find(run))
      if (!inFolder || !existsSync(workFolderOf(state))) return { why: overtaken(host, state) ?? null }
      const { loggedJob } = await import('./recorded-job.ts')
      const { permissionsOf } = await import('./prepare.ts')
      return { why: (await whyStale(host, state, permissionsOf(loggedJob(state), home))) ?? null }
    },
    async previewReload({ run }) {
      const { settledState } = await import('./reopen.ts')
      const { readReload } = await import('./reload.ts')
      const { job: _job, ...preview } = await readReload(host, await settledState(host, runs.find(run)))
      return preview
    },
    obstacles({ run }) {
      const state = reader.state(runs.find(run))
      const { task, trialOf } = state.start
      return {
        remedies: [...remediesOf(state).keys()],
        isFolderMissing: !trialOf && !existsSync(task.folder),
      }
    },
    async resumeRoom({ run }) {
      const { adviseResume } = await import('./room.ts')
      return adviseResume(host, reader.state(runs.find(run)))
    },
    async allow({ run, remedies, binding }) {
      const { allowRemedies } = await import('./allow.ts')
      return { binding: await allowRemedies(host, runs.find(run), remedies, binding) }
    },
    async relocate({ run: name, folder }) {
      const { relocateRun } = await import('./relocate.ts')
      const run = runs.find(name)
      return { run, folder: await relocateRun(host, run, typedPath(folder)) }
    },
    async fork({ run, folder, ...request }) {
      const { forkRun } = await import('./fork.ts')
      return { run: (await forkRun(host, runs.find(run), { ...request, folder: typedPath(folder) })).id }
    },

    async diff({ run, ...request }) {
      const { settledState } = await import('./reopen.ts')
      const { diffOf } = await import('../review/compare.ts')
      return diffOf(store, await settledState(host, runs.find(run)), request)
    },
    async undo({ run, ...request }) {
      const { undoRun } = await import('./restore.ts')
      return undoRun(host, runs.find(run), { ...request, ...acting(request) })
    },
    async apply({ run, ...request }) {
      const { applyRun } = await import('./apply.ts')
      return applyRun(host, runs.find(run), acting(request))
    },
    async hasRepository({ run }) {
      const { hasRepository } = await import('./commit.ts')
      return hasRepository(reader.state(runs.find(run)))
    },
    async commit({ run, branch }) {
      const { commitRun } = await import('./commit.ts')
      return commitRun(host, runs.find(run), branch)
    },
    async correct({ run, item, values }) {
      const { correctItem } = await import('./correct.ts')
      return correctItem(host, runs.find(run), item, values)
    },
    async undoCorrection({ run, item }) {
      const { undoCorrection } = await import('./correct.ts')
      return undoCorrection(host, runs.find(run), item)
    },
    async acceptItem({ run, item, isAccepted }) {
      const { acceptItem } = await import('./correct.ts')
      return acceptItem(host, runs.find(run), item, isAccepted)
    },
    async kept({ run }) {
      const { settledState } = await import('./reopen.ts')
      return keptVersions(await settledState(host, runs.find(run)))
    },
    async restoreKept({ run, ...version }) {
      const { restoreKept } = await import('./kept.ts')
      return restoreKept(host, runs.find(run), version)
    },
    async deleteRun({ run: name, force }) {
      const { settledState } = await import('./reopen.ts')
      const { refuseLosses } = await import('../../shared/views/deleting.ts')
      const { deleteRuns } = await import('../maintenance/storage.ts')
      const run = runs.find(name)
      if (!force) refuseLosses(await settledState(host, run))
      await deleteRuns(host, [run])
      return { run }
    },
  }
}
