import { startEval } from '../../src/main/evals/run-suite.ts'
import { loadSuite } from '../../src/main/evals/suite-file.ts'
import { openConsole } from '../../src/main/api/console.ts'
import { openHost } from '../../src/main/runs/host.ts'
import { openStore } from '../../src/main/store/store.ts'
import { say, write } from '../support/scene.ts'

/** The same first reply in every trial, then a finish. */
export const eachTrial =
  (first, last = say()) =>
  ({ body }) =>
    body.messages.length > 1 ? last : first

export function writeSuite(s, suite = {}, entry = {}) {
  write(s.root, {
    'suite.json': JSON.stringify({ trials: 2, cases: [{ task: 'task.json', ...entry }], ...suite }),
  })
  return `${s.root}/suite.json`
}

export const evaluate = async (s, file) => (await startEval(s.host, loadSuite(file))).done

/** On the real clock, as a second process would be. */
export function consoleOn(s) {
  const opened = openConsole(openHost(openStore(s.home)))
  const noticed = []
  opened.subscribe(({ runs }) => noticed.push(...runs))
  async function ask(method, input = {}) {
    const { ok, value, message } = await opened.call(method, input)
    if (!ok) throw new Error(message)
    return value
  }
  return { ask, noticed, [Symbol.asyncDispose]: () => opened.close() }
}
