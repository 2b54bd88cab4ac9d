// Runs a suite's trials, several at once, from one budget.
import type { CaseRecord, EvalRecord, Trial } from '../../shared/task/evals.ts'
import type { EvalCost } from '../../shared/views/eval-cost.ts'
import type { RunState } from '../../shared/log/state.ts'
import { isScripted } from '../../shared/task/task.ts'
import { loadSettings } from '../config/settings-file.ts'
import { PROMPT_VERSION } from '../engine/prompt.ts'
import { explainFailure } from '../store/database.ts'
import type { Host, LiveRun } from '../runs/host.ts'
import { newRunId } from '../runs/launch.ts'
import { STOPPED } from '../runs/operator.ts'
import { prepare } from '../runs/prepare.ts'
import { Allowance, type Costing, type Seat } from './allowance.ts'
import { type Estimate, estimateSuite } from './estimate.ts'
import { marksOf } from './setup-marks.ts'
import { withFaults } from './faults.ts'
import { grade } from './graders.ts'
import { cutOffUnfinished } from './records.ts'
import type { LoadedSuite } from './suite-file.ts'
import { whileHolding, withTrial } from './trial.ts'
import type { TrialSetting } from '../runs/job.ts'
import { agentKindOf } from '../../shared/task/agent.ts'

const STOP_POLL_MS = 200
const OUT_OF_MONEY = 'The money ran out'

export interface LiveEval {
  /** Updated in place as trials start and end. */
  record: EvalRecord
  /** As it was judged before the first trial. */
  cost: EvalCost
  stop(): void
  /** Settles once the first trial has started, or as `done` does if none starts. */
  started: Promise<unknown>
  /** Rejects if no trial could start. A later failure stops the eval, and is its `problem`. */
  done: Promise<EvalRecord>
}

interface Slot {
  wanted: LoadedSuite['cases'][number]
  costing: Costing
  result: CaseRecord
  trial: Trial
}

export type TrialListener = (result: CaseRecord, trial: Trial) => void

export async function startEval(host: Host, suite: LoadedSuite, onTrial?: TrialListener): Promise<LiveEval> {
  const settings = loadSettings(host.store.home)
  const estimate = estimateSuite(host, suite, settings)
  for (const { job, graders } of suite.cases)
    await prepare(host, { ...job, trial: { of: '', graders } }, settings)
  const { record, stop, run, firstStart } = suiteRunner(host, suite, estimate, onTrial)
  const done = whileHolding(host, record.id, run).finally(() => host.evals.delete(record.id))
  const started = Promise.race([firstStart, done])
  // A caller may wait for either one alone.
  void Promise.allSettled([started])
  const live = { record, cost: estimate.cost, stop, started, done }
  host.evals.set(record.id, live)
  return live
}

function suiteRunner(host: Host, suite: LoadedSuite, estimate: Estimate, onTrial?: TrialListener) {
  const { evals } = host.store
  const firstStart = Promise.withResolvers<void>()
  const live = new Set<LiveRun>()
  const stopping = new AbortController()
  const allowance = new Allowance(suite.usd)
  const errors: unknown[] = []

  const cases = estimate.cases.map((one) => ({ ...one, result: blankCase(one.wanted) }))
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
    await dispatch()
    clearInterval(listening)
    cutOffUnfinished(record)
    record.status = stopping.signal.aborted ? 'stopped' : 'finished'
    const failed = errors.length > 0
    if (failed && !record.cases.some(({ trials }) => trials.some(({ run }) => run))) {
      evals.remove(record.id)
      throw errors[0]
    }
    if (failed) record.problem = explainFailure(errors[0])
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

  function fail(error: unknown): void {
    errors.push(error)
    stop()
  }

  function dropTheRest(detail: string): void {
    for (const { trial } of queue.splice(0))
      Object.assign(trial, { outcome: 'cut_off', failures: [{ title: OUT_OF_MONEY, detail }] })
  }

  async function dispatch(): Promise<void> {
    const going = new Set<Promise<unknown>>()
    try {
      for (let slot = queue[0]; slot; slot = queue[0]) {
        const seat = going.size < suite.parallel ? allowance.admit(slot.costing) : undefined
        if (!seat) await Promise.race(going)
        else if ('shortfall' in seat) dropTheRest(seat.shortfall)
        else {
          queue.shift()
          const trial: Promise<unknown> = runTrial(slot, seat)
            .catch(fail)
            .finally(() => going.delete(trial))
          going.add(trial)
        }
      }
    } catch (error) {
      fail(error)
    }
    await Promise.all(going)
  }

  function runTrial(slot: Slot, seat: Seat): Promise<void> {
    const { wanted, result, trial } = slot
    const startedAt = host.clock.now()
    const setting: TrialSetting = {
      of: record.id,
      pot: () => allowance.potFor(seat),
      adaptTools: (tools) => withFaults(tools, wanted.faults),
    }
    return withTrial(host, wanted.job, setting, async (run) => {
      const { state } = run.journal
      seat.state = state
      run.journal.onEvent((event) => {
        if (event.type === 'attempt.started') allowance.noteReserve(event.reserved.usd)
      })
      live.add(run)
      if (stopping.signal.aborted) run.halt(STOPPED)
      result.tools = state.start.tools.map(({ name }) => name)
      result.marks ??= marksOf(host.store, state, wanted)
      update(slot, { run: run.id, outcome: 'running', startedAt })
      firstStart.resolve()
      const { reason, usd, steps } = await run.done
      live.delete(run)
      allowance.release(seat)
      Object.assign(trial, { reason, usd, steps })
      update(slot, { ...(await judge(slot, seat, state)), ms: host.clock.now() - startedAt })
      onTrial?.(result, trial)
    })
  }

  async function judge(
    { wanted }: Slot,
    seat: Seat,
    state: RunState,
  ): Promise<Pick<Trial, 'outcome' | 'failures'>> {
    const { signal } = stopping
    const { reason, detail = '', sharedCap } = state.ending ?? {}
    const apart = (outcome: Trial['outcome'], title: string) => ({ outcome, failures: [{ title, detail }] })
    if (sharedCap) {
      dropTheRest(detail)
      return apart('cut_off', OUT_OF_MONEY)
    }
    if (reason === 'time_limit' && seat.wasHeldBack)
      return apart('cut_off', 'It waited for money until its time ran out')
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
