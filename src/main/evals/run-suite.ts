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
  const runner = new SuiteRunner(host, suite, onTrial)
  const { record } = runner
  const done = whileHolding(host, record.id, () => runner.run()).finally(() => host.evals.delete(record.id))
  const started = Promise.race([runner.firstStart.promise, done])
  // A caller may wait for either one alone.
  void Promise.allSettled([started])
  const live = { record, stop: () => runner.stop(), started, done }
  host.evals.set(record.id, live)
  return live
}

class SuiteRunner {
  readonly record: EvalRecord
  readonly firstStart = Promise.withResolvers<void>()
  readonly #host: Host
  readonly #suite: LoadedSuite
  readonly #onTrial: TrialListener | undefined
  readonly #queue: Slot[]
  readonly #live = new Set<LiveRun>()
  readonly #stopping = new AbortController()
  readonly #outOfMoney: Ending
  #spentByEnded = 0

  constructor(host: Host, suite: LoadedSuite, onTrial?: TrialListener) {
    this.#host = host
    this.#suite = suite
    this.#onTrial = onTrial
    this.#outOfMoney = {
      reason: 'spend_limit',
      sharedCap: 'suite',
      detail: `The next reply could have passed the suite's budget of ${formatUsd(suite.usd)}.`,
    }
    const cases = suite.cases.map((wanted) => ({ wanted, result: blankCase(wanted) }))
    // A round of every case at a time, so that a budget which runs out is fair to them all.
    this.#queue = Array.from({ length: suite.trials }, () => cases)
      .flat()
      .map((slot) => {
        const trial: Trial = { run: null, outcome: 'waiting', reason: null, failures: [], usd: 0, steps: 0 }
        slot.result.trials.push(trial)
        return { ...slot, trial }
      })
    this.record = {
      id: newRunId(),
      name: suite.name,
      suite: suite.file,
      startedAt: host.clock.now(),
      status: 'running',
      capUsd: suite.usd,
      minPassRate: suite.min_pass_rate,
      cases: cases.map(({ result }) => result),
    }
  }

  stop(): void {
    this.#stopping.abort()
    this.#queue.length = 0
    for (const run of this.#live) run.halt(STOPPED)
  }

  async run(): Promise<EvalRecord> {
    const { record } = this
    const { evals } = this.#host.store
    evals.save(record)
    const listening = setInterval(() => this.#listenForStop(), STOP_POLL_MS)
    const workers = await Promise.allSettled(Array.from({ length: this.#suite.parallel }, () => this.#work()))
    clearInterval(listening)
    cutOffUnfinished(record)
    record.status = this.#stopping.signal.aborted ? 'stopped' : 'finished'
    const failed = workers.find((worker) => worker.status === 'rejected')
    if (failed && !record.cases.some(({ trials }) => trials.some(({ run }) => run))) {
      evals.remove(record.id)
      throw failed.reason
    }
    if (failed) record.problem = explainFailure(failed.reason)
    evals.save(record)
    return record
  }

  #listenForStop(): void {
    try {
      if (this.#host.store.evals.isAskedToStop(this.record.id)) this.stop()
    } catch {
      // A store that cannot be read ends the trials, and they say why.
    }
  }

  async #work(): Promise<void> {
    try {
      for (let slot = this.#queue.shift(); slot; slot = this.#queue.shift()) await this.#try(slot)
    } catch (error) {
      this.stop()
      throw error
    }
  }

  #pot(): Pot {
    const pot = { leftUsd: this.#suite.usd - this.#spentByEnded, heldUsd: 0, ending: this.#outOfMoney }
    for (const { journal } of this.#live) {
      pot.leftUsd -= journal.state.spent.usd
      pot.heldUsd += reservedOf(journal.state).usd
    }
    return pot
  }

  #try(slot: Slot): Promise<void> {
    const { wanted, result, trial } = slot
    const setting = {
      of: this.record.id,
      pot: () => this.#pot(),
      adaptTools: (tools: Parameters<typeof withFaults>[0]) => withFaults(tools, wanted.faults),
    }
    return withTrial(this.#host, wanted.job, setting, async (run) => {
      const { state } = run.journal
      this.#live.add(run)
      if (this.#stopping.signal.aborted) run.halt(STOPPED)
      result.tools = state.start.tools.map(({ name }) => name)
      this.#update(slot, { run: run.id, outcome: 'running' })
      this.firstStart.resolve()
      const { reason, usd, steps } = await run.done
      this.#live.delete(run)
      this.#spentByEnded += state.spent.usd
      Object.assign(trial, { reason, usd, steps })
      this.#update(slot, await this.#judge(slot, state))
      this.#onTrial?.(result, trial)
    })
  }

  async #judge({ wanted }: Slot, state: RunState): Promise<Pick<Trial, 'outcome' | 'failures'>> {
    const { signal } = this.#stopping
    const { reason, detail = '', sharedCap } = state.ending ?? {}
    const apart = (outcome: Trial['outcome'], title: string) => ({ outcome, failures: [{ title, detail }] })
    if (sharedCap) {
      this.#queue.length = 0
      return apart('cut_off', 'The money ran out')
    }
    if (reason === 'error' && wanted.expect !== 'error')
      return apart('api_error', 'The API or the machine failed')
    const failures = reason === 'stopped' ? [] : await grade(this.#host, wanted.job, wanted, state, signal)
    if (reason === 'stopped' || signal.aborted) return apart('cut_off', 'It was stopped')
    return { outcome: failures.length === 0 ? 'passed' : 'failed', failures }
  }

  #update({ trial }: Slot, news: Partial<Trial>): void {
    Object.assign(trial, news)
    this.#host.store.evals.save(this.record)
  }
}

function blankCase({ name, task, job }: Slot['wanted']): CaseRecord {
  const { model } = job.task
  return {
    name,
    task,
    model,
    simulated: isScripted(job.task),
    promptVersion: PROMPT_VERSION,
    tools: [],
    trials: [],
  }
}
