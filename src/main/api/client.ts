// The one way to the features, for the command line, the desktop app and the server alike.
import { existsSync } from 'node:fs'
import type { Draft } from '../../shared/api/review.ts'
import type { DrillOptions } from '../evals/drills/drill.ts'
import type { LiveEval, TrialListener } from '../evals/run-suite.ts'
import { API, type Input, type Method, type Output } from '../../shared/api/api.ts'
import type { DrillReport } from '../../shared/views/drills.ts'
import { EVALS_API } from '../../shared/api/evals.ts'
import type { Ending } from '../../shared/log/endings.ts'
import { type Example, TASKS_API } from '../../shared/api/tasks.ts'
import { type Host, leaveHost, openHost } from '../runs/host.ts'
import { MAINTENANCE_API } from '../../shared/api/maintenance.ts'
import { PAGING_API } from '../../shared/api/paging.ts'
import { PREVIEW_API } from '../../shared/api/preview.ts'
import type { ProgramOrder } from '../runs/program-job.ts'
import { REQUESTS_API } from '../../shared/api/requests.ts'
import { REVIEW_API, type LogCheck } from '../../shared/api/review.ts'
import { RUNS_API } from '../../shared/api/runs.ts'
import { SERVICE_API } from '../../shared/api/service.ts'
import { Refusal, messageOf } from '../../shared/text/errors.ts'
import { issuesInWords } from '../../shared/text/issues.ts'
import type { RunEvent } from '../../shared/log/events.ts'
import type { RunState } from '../../shared/log/state.ts'
import { STOPPED } from '../runs/operator.ts'
import type { Suite } from '../../shared/task/evals.ts'
import type { Summary } from '../../shared/views/summary.ts'
import { lineOf } from '../store/chain.ts'
import { homePath } from '../config/home.ts'
import { traceOf } from '../store/diagnostics.ts'

export type { LiveEval }
export { explainFailure } from '../store/database.ts'

type Handlers = Record<string, (input: never) => unknown>

/** Each is loaded at the first call of one of its methods. */
const FEATURES: [methods: object, load: () => Promise<{ handlersFor(host: Host): Handlers }>][] = [
  [RUNS_API, () => import('../runs/handlers.ts')],
  [REQUESTS_API, () => import('../runs/request-handlers.ts')],
  [REVIEW_API, () => import('../review/handlers.ts')],
  [TASKS_API, () => import('../tasks/handlers.ts')],
  [PREVIEW_API, () => import('../preview/handlers.ts')],
  [PAGING_API, () => import('../paging/handlers.ts')],
  [EVALS_API, () => import('../evals/handlers.ts')],
  [SERVICE_API, () => import('../service/handlers.ts')],
  [MAINTENANCE_API, () => import('../maintenance/handlers.ts')],
]

const TELL_OF_FOLDERS = new Set<Method>(['desk', 'runs', 'summary', 'report', 'exportRun'])

/** A run whose folder is away or in use stays as it is, and says that its last changes are not known. */
async function settleCrashes(host: Host): Promise<void> {
  host.reader.sweep()
  for (const run of host.store.runs.unsettled()) {
    const { settledState } = await import('../runs/reopen.ts')
    await Promise.allSettled([settledState(host, run)])
  }
}

/** A run that this process holds. */
export interface HeldRun {
  state: Readonly<RunState>
  onEvent(listener: (event: RunEvent) => void): void
  /** From the store, so each is the caller's own copy. */
  eventsAfter(seq: number): RunEvent[]
  /** What is still arriving, redacted. */
  drafts(): Draft[]
  /** As stopped by a person, unless another ending is given. */
  halt(ending?: Ending): void
  done: Promise<Summary>
}

export type ProgramReply = { choice: 'approve' | 'deny'; why?: string } | { answer: string }

interface EvalOptions extends Partial<Pick<Suite, 'trials' | 'usd'>> {
  /** Is shown the files that the eval reads, before it starts, and may refuse. */
  onLoaded?: (files: string[]) => void
  onTrial?: TrialListener
}

/** `call` is the whole of the API. The rest is for a caller in this process, and could not cross a wire. */
export class Client {
  #host: Host | undefined
  readonly #handlers = new Map<object, Promise<Handlers>>()

  /** Without a host, the store is opened when it is first needed. */
  constructor(host?: Host) {
    this.#host = host
  }

  get #opened(): Host {
    return (this.#host ??= openHost())
  }

  /** Throws a Refusal for bad input. Any other failure goes in the diagnostic log too. */
  async call<M extends Method>(method: M, input: Input<M>): Promise<Output<M>> {
    const parsed = API[method].input.safeParse(input)
    if (!parsed.success) throw new Refusal(issuesInWords(parsed.error.issues))
    const host = this.#opened
    try {
      if (TELL_OF_FOLDERS.has(method)) await settleCrashes(host)
      const handler = (await this.#handlersOf(method))[method]
      // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- each feature's handlers are typed by its methods
      return ((await handler?.(parsed.data as never)) ?? null) as Output<M>
    } catch (error) {
      if (!(error instanceof Refusal)) host.store.diagnostics.write(`${method} failed: ${traceOf(error)}`)
      throw error
    }
  }

  /** Call it as soon as the run has started, to hear of its first event. */
  held(run: string): HeldRun {
    const live = this.#opened.live.get(run)
    if (!live) throw new Error(`Run ${run} is not held by this process`)
    const { journal, done } = live
    return {
      state: journal.state,
      onEvent: (listener) => journal.onEvent(listener),
      eventsAfter: (seq) => [...this.#opened.store.log.events(run, seq)],
      drafts: () => this.#opened.store.mailbox.drafts(run),
      halt: (ending = STOPPED) => live.halt(ending),
      done,
    }
  }

  /** Starts a run for a program that uses the library. What would have been printed goes to `warn`. */
  async startForProgram(order: ProgramOrder, warn: (text: string) => void): Promise<string> {
    const { jobOfProgram } = await import('../runs/program-job.ts')
    const { startWithWarnings } = await import('../runs/start.ts')
    const job = jobOfProgram(order)
    this.#opened.store.diagnostics.warn = warn
    const { run, warnings } = await startWithWarnings(this.#opened, job)
    for (const warning of warnings) warn(warning)
    return run
  }

  /** Like `decide` and `answer`, but the record says that no person did it. */
  async replyForProgram(id: string, reply: ProgramReply): Promise<void> {
    const { answerQuestion, decide } = await import('../runs/control.ts')
    if ('answer' in reply) answerQuestion(this.#opened, id, reply.answer, 'program')
    else decide(this.#opened, id, reply.choice, reply.why, 'program')
  }

  /** A run's log as it is stored, a line an event, however long. */
  *logLines(run: string): Generator<string> {
    const { store, reader } = this.#opened
    reader.sweep()
    for (const event of store.log.stored(store.runs.find(run))) yield lineOf(event)
  }

  /** It makes no store where there is none, and goes on without one that cannot be opened. */
  async verifyFile(file: string, head?: string): Promise<LogCheck> {
    const { readSavedLog } = await import('../review/saved-log.ts')
    const { judgeSaved, surveyLog } = await import('../review/verify.ts')
    const survey = surveyLog(readSavedLog(file), head)
    try {
      return judgeSaved(survey, this.#host || existsSync(homePath()) ? this.#opened.store : undefined)
    } catch (error) {
      const alone = judgeSaved(survey, undefined)
      alone.warnings.push(`It could not be compared with this machine's runs. ${messageOf(error)}`)
      return alone
    }
  }

  async examples(): Promise<Example[]> {
    return (await import('../tasks/examples.ts')).listExamples()
  }

  /** Returns the copy's task file. Like the one above, it needs no store. */
  async copyExample(name: string, folder: string): Promise<string> {
    return (await import('../tasks/examples.ts')).copyExample(name, folder)
  }

  async evaluate(file: string, { onLoaded, onTrial, ...overrides }: EvalOptions): Promise<LiveEval> {
    const { loadSuite } = await import('../evals/suite-file.ts')
    const { startEval } = await import('../evals/run-suite.ts')
    const suite = loadSuite(file, overrides)
    onLoaded?.([suite.file, ...suite.cases.map(({ job }) => job.taskFile)])
    return startEval(this.#opened, suite, onTrial)
  }

  async drill(taskFile: string, options: DrillOptions): Promise<DrillReport> {
    return (await import('../evals/drills/drill.ts')).drillTask(this.#opened, taskFile, options)
  }

  /** For a caller whose runs have ended. */
  async close(): Promise<void> {
    if (this.#host) await leaveHost(this.#host)
  }

  #handlersOf(method: Method): Promise<Handlers> {
    const [methods, load] = FEATURES.find(([declared]) => method in declared) ?? []
    if (!methods || !load) throw new Error(`No feature has the method ${method}`)
    const handlers =
      this.#handlers.get(methods) ?? load().then((feature) => feature.handlersFor(this.#opened))
    this.#handlers.set(methods, handlers)
    return handlers
  }
}
