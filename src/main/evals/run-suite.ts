// Runs a suite's trials, several at once, from one budget.
import type { Ending } from '../../shared/log/endings.ts'
import type { CaseRecord, EvalRecord, Trial } from '../../shared/task/evals.ts'
import { formatUsd } from '../../shared/text/format.ts'
import { type RunState, reservedOf } from '../../shared/log/state.ts'
import { isScripted } from '../../shared/task/task.ts'
import { loadSettings } from '../config/settings-file.ts'
import { PROMPT_VERSION } from '../engine/prompt.ts'
import type { Pot } from '../guards/budget.ts'
import { tariffFor } from '../models/prices.ts'
import { explainFailure } from '../store/database.ts'
import type { Host, LiveRun } from '../runs/host.ts'
import { newRunId } from '../runs/launch.ts'
import { STOPPED } from '../runs/operator.ts'
import { prepare } from '../runs/prepare.ts'
import { withFaults } from './faults.ts'
import { grade } from './graders.ts'
import { cutOffUnfinished } from './records.ts'
import type { LoadedSuite } from './suite-file.ts'
import { whileHolding, withTrial } from './trial.ts'
import type { TrialSetting } from '../runs/job.ts'
import { agentKindOf } from '../../shared/task/agent.ts'

const STOP_POLL_MS = 200

export interface LiveEval {
  /** Updated in place as trials start and end. */
  record: EvalRecord
  stop(): void
  /** Settles once the first trial has started, or as `done` does if none starts. */
  started: Promise<unknown>
  /** Rejects if no trial could start. A later failure stops the eval, and is its `problem`. */
  done: Promise<EvalRecord>
}

interface Slot {
  wanted: LoadedSuite['cases'][number]
  result: CaseRecord
  trial: Trial
}

export type TrialListener = (result: CaseRecord, trial: Trial) => void

export async function startEval(host: Host, suite: LoadedSuite, onTrial?: TrialListener): Promise<LiveEval> {
  const settings = loadSettings(host.store.home)
  for (const { job, graders } of suite.cases) {
    tariffFor(job.task, settings)
    await prepare(host, { ...job, trial: { of: '', graders } }, settings)
  }
  const { record, stop, run, firstStart } = suiteRunner(host, suite, onTrial)
  const done = whileHolding(host, record.id, run).finally(() => host.evals.delete(record.id))
  const started = Promise.race([firstStart, done])
  // A caller may wait for either one alone.
  void Promise.allSettled([started])
  const live = { record, stop, started, done }
  host.evals.set(record.id, live)
  return live
}

function suiteRunner(host: Host, suite: LoadedSuite, onTrial?: TrialListener) {
  const { evals } = host.store
  const firstStart = Promise.withResolvers<void>()
  const live = new Set<LiveRun>()
  const stopping = new AbortController()
  const outOfMoney: Ending = {
    reason: 'spend_limit',
    sharedCap: 'suite',
    detail: `The next reply could have passed the suite's budget of ${formatUsd(suite.usd)}.`,
  }
  let spentByEnded = 0

  const cases = suite.cases.map((wanted) => ({ wanted, result: blankCase(wanted) }))
  // A round of every case at a time, so that a budget which runs out is fair to them all.
  const queue = Array.from({ length: suite.trials }, () => cases)
    .flat()
    .map((slot) => {
      const trial: Trial = { run: null, outcome: 'waiting', reason: null, failures: [], usd: 0, steps: 0 }
      slot.result.trials.push(trial)
      return { ...slot, trial }
    })
  const record: EvalRecord = {
    id: newRunId(),
    name: suite.name,
    suite: suite.file,
    startedAt: host.clock.now(),
    status: 'running',
    capUsd: suite.usd,
    minPassRate: suite.min_pass_rate,
    cases: cases.map(({ result }) => result),
  }

  function stop(): void {
    stopping.abort()
    queue.length = 0
    for (const run of live) run.halt(STOPPED)
  }

  async function runAll(): Promise<EvalRecord> {
    evals.save(record)
    const listening = setInterval(listenForStop, STOP_POLL_MS)
    const workers = await Promise.allSettled(Array.from({ length: suite.parallel }, work))
    clearInterval(listening)
    cutOffUnfinished(record)
    record.status = stopping.signal.aborted ? 'stopped' : 'finished'
    const failed = workers.find((worker) => worker.status === 'rejected')
    if (failed && !record.cases.some(({ trials }) => trials.some(({ run }) => run))) {
      evals.remove(record.id)
      throw failed.reason
    }
    if (failed) record.problem = explainFailure(failed.reason)
    evals.save(record)
    return record
  }

  function listenForStop(): void {
    try {
      if (evals.isAskedToStop(record.id)) stop()
    } catch {
      // A store that cannot be read ends the trials, and they say why.
    }
  }

  async function work(): Promise<void> {
    try {
      for (let slot = queue.shift(); slot; slot = queue.shift()) await runTrial(slot)
    } catch (error) {
      stop()
      throw error
    }
  }

  function pot(): Pot {
    const now = { leftUsd: suite.usd - spentByEnded, heldUsd: 0, ending: outOfMoney }
    for (const { journal } of live) {
      now.leftUsd -= journal.state.spent.usd
      now.heldUsd += reservedOf(journal.state).usd
    }
    return now
  }

  function runTrial(slot: Slot): Promise<void> {
    const { wanted, result, trial } = slot
    const setting: TrialSetting = {
      of: record.id,
      pot,
      adaptTools: (tools) => withFaults(tools, wanted.faults),
    }
    return withTrial(host, wanted.job, setting, async (run) => {
      const { state } = run.journal
      live.add(run)
      if (stopping.signal.aborted) run.halt(STOPPED)
      result.tools = state.start.tools.map(({ name }) => name)
      update(slot, { run: run.id, outcome: 'running' })
      firstStart.resolve()
      const { reason, usd, steps } = await run.done
      live.delete(run)
      spentByEnded += state.spent.usd
      Object.assign(trial, { reason, usd, steps })
      update(slot, await judge(slot, state))
      onTrial?.(result, trial)
    })
  }

  async function judge({ wanted }: Slot, state: RunState): Promise<Pick<Trial, 'outcome' | 'failures'>> {
    const { signal } = stopping
    const { reason, detail = '', sharedCap } = state.ending ?? {}
    const apart = (outcome: Trial['outcome'], title: string) => ({ outcome, failures: [{ title, detail }] })
    if (sharedCap) {
      queue.length = 0
      return apart('cut_off', 'The money ran out')
    }
    if (reason === 'error' && wanted.expect !== 'error')
      return apart('api_error', 'The API or the machine failed')
    const failures = reason === 'stopped' ? [] : await grade(host, wanted, state, signal)
    if (reason === 'stopped' || signal.aborted) return apart('cut_off', 'It was stopped')
    return { outcome: failures.length === 0 ? 'passed' : 'failed', failures }
  }

  function update({ trial }: Slot, news: Partial<Trial>): void {
    Object.assign(trial, news)
    evals.save(record)
  }

  return { record, stop, run: runAll, firstStart: firstStart.promise }
}

function blankCase({ name, task, job, compared }: Slot['wanted']): CaseRecord {
  const { model } = job.task
  const simulated = isScripted(job.task)
  return {
    name,
    task,
    compared,
    agent: agentKindOf(job.task),
    model,
    simulated,
    promptVersion: PROMPT_VERSION,
    tools: [],
    trials: [],
  }
}
