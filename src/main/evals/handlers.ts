import type { Handlers } from '../../shared/api/api.ts'
import type { EVALS_API } from '../../shared/api/evals.ts'
import { EXAMPLE_SUITE } from '../tasks/examples.ts'
import type { Host } from '../runs/host.ts'
import { typedPath } from '../tasks/editing.ts'
import { deleteEval, listEvals, stopEval } from './records.ts'
import { startEval } from './run-suite.ts'
import { saveAsEval } from './save-as-eval.ts'
import { loadSuite } from './suite-file.ts'

export function evalHandlers(host: Host): Pick<Handlers, keyof typeof EVALS_API> {
  async function start(file: string): Promise<{ id: string }> {
    const { record, started } = await startEval(host, loadSuite(file))
    await started
    return { id: record.id }
  }

  return {
    evals: () => listEvals(host),
    startEval: ({ path }) => start(typedPath(path)),
    startExampleEval: () => start(EXAMPLE_SUITE),
    stopEval({ id }) {
      stopEval(host, id)
      return null
    },
    deleteEval: ({ id }) => deleteEval(host, id).then(() => null),
    saveAsEval: ({ run, folder }) => saveAsEval(host, host.store.runs.find(run), folder && typedPath(folder)),
  }
}
