import type { Handlers } from '../../shared/api/method.ts'
import type { EVALS_API } from '../../shared/api/evals.ts'
import { EXAMPLE_SUITE } from '../tasks/examples.ts'
import type { Host } from '../runs/host.ts'
import { typedPath } from '../workspace/files.ts'
import { deleteEval, listEvals, stopEval } from './records.ts'
import { startEval } from './run-suite.ts'
import { saveAsEval } from './save-as-eval.ts'
import { loadSettings } from '../config/settings-file.ts'
import { estimateSuite } from './estimate.ts'
import { type LoadedSuite, loadSuite } from './suite-file.ts'
import { drillTask } from './drills/drill.ts'
import { findSaved } from '../tasks/saved.ts'

export function handlersFor(host: Host): Handlers<typeof EVALS_API> {
  async function start(suite: LoadedSuite): Promise<{ id: string }> {
    const { record, started } = await startEval(host, suite)
    await started
    return { id: record.id }
  }

  return {
    evals: () => listEvals(host),
    estimateEval: ({ path, ...size }) =>
      estimateSuite(host, loadSuite(typedPath(path), size), loadSettings(host.store.home)).cost,
    startEval: ({ path, ...size }) => start(loadSuite(typedPath(path), size)),
    startExampleEval: () => start(loadSuite(EXAMPLE_SUITE)),
    stopEval: ({ id }) => stopEval(host, id),
    deleteEval: ({ id }) => deleteEval(host, id),
    drillTask: ({ path }) => drillTask(host, findSaved(host.store, path)),
    saveAsEval: ({ run, folder }) => saveAsEval(host, host.store.runs.find(run), folder && typedPath(folder)),
  }
}
