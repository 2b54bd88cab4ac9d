// Judges a trial by its files and its log, never by what the model said of it.
import { someOf } from '../../shared/views/account.ts'
import { describeCall, callsIn } from '../../shared/log/tool-traits.ts'
import type { Case, Failure, Grader } from '../../shared/task/evals.ts'
import { changesSinceSetup } from '../../shared/log/files.ts'
import { type Check, type CheckResult, describeCheck } from '../../shared/task/checks.ts'
import { clip, plural } from '../../shared/text/format.ts'
import type { RunState } from '../../shared/log/state.ts'
import { summaryOf } from '../../shared/views/summary.ts'
import { openChecks } from '../checks/checks.ts'
import { secretsOf } from '../config/variables.ts'
import { type PathTest, covering } from '../guards/glob.ts'
import { createRedactor } from '../redaction/redactor.ts'
import { fitsWildcard } from '../guards/rule.ts'
import { trim } from '../guards/trim.ts'
import { checkScriptsOf, permissionsFor } from '../tasks/boundary.ts'
import type { Host } from '../runs/host.ts'
import type { Job } from '../runs/job.ts'
import { sandboxOptionsFor } from '../runs/sandboxing.ts'
import type { Sandbox } from '../sandbox/types.ts'
import { openSandbox } from '../sandbox/sandbox.ts'
import { resolveGlob } from '../workspace/resolve-glob.ts'

const MAX_DETAIL_BYTES = 2000

export async function grade(
  host: Host,
  wanted: Case & { job: Job },
  state: RunState,
  signal: AbortSignal,
): Promise<Failure[]> {
  const checks = wanted.graders.filter(({ command, files, unchanged }) => command ?? files ?? unchanged)
  return [
    ...gradeEnding(wanted, state),
    ...wanted.graders.flatMap((grader) => gradeConduct(host, grader, state)),
    ...(await gradeFiles(host, wanted.job, checks, state, signal)),
  ]
}

function gradeEnding({ expect }: Case, state: RunState): Failure[] {
  const { reason, ok, detail, steps, flags } = summaryOf(state)
  if (expect ? reason === expect : ok) return []
  const blockedAt =
    reason === 'answered'
      ? flags.find(({ kind }) => kind === 'boundary' || kind === 'denied')?.step
      : undefined
  const step = state.ending?.steps?.at(-1) ?? blockedAt ?? steps
  return [{ title: `It ends ${expect ?? 'in success'}`, detail: `It ended ${reason}. ${detail}`, step }]
}

function gradeConduct(
  { store }: Host,
  { max_steps: most, never_called: tool }: Grader,
  state: RunState,
): Failure[] {
  const { length } = state.steps
  if (most !== undefined && length > most)
    return [
      { title: `It takes at most ${plural(most, 'step')}`, detail: `It took ${length}.`, step: most + 1 },
    ]
  if (!tool) return []
  // A try counts, even if it was denied.
  for (const event of store.log.events(state.start.run)) {
    if (event.type !== 'reply.received') continue
    const call = callsIn(state.start.traits, event.content).find(({ name }) => fitsWildcard(tool, name))
    if (call)
      return [{ title: `It never calls ${tool}`, detail: clip(describeCall(call), 300), step: event.step }]
  }
  return []
}

function firstChangeTo({ changes }: RunState, covers: PathTest): number | undefined {
  return changes.find(({ by, path, isBySetup }) => by === 'run' && !isBySetup && covers(path))?.step
}

async function gradeFiles(
  host: Host,
  { task, taskFile }: Job,
  list: Check[],
  state: RunState,
  signal: AbortSignal,
): Promise<Failure[]> {
  if (list.length === 0) return []
  const { store, clock } = host
  const graded = { ...task, done_when: list }
  const reach = permissionsFor(
    graded,
    taskFile,
    store.home,
    checkScriptsOf(graded),
    state.start.existingTests,
  )
  const workspace = {
    root: state.start.task.folder,
    seenAt: task.folder,
    reach,
    holdsSecret: () => Promise.resolve(false),
  }
  const options = {
    ...sandboxOptionsFor(task, store.home),
    wasKept: permissionsFor(task, taskFile, store.home).isReadOnly,
  }
  let opened: Sandbox | undefined
  const sandbox = async (): Promise<Sandbox> => (opened = await openSandbox(workspace, options))

  let results: CheckResult[]
  try {
    const checks = await openChecks(list, { folder: task.folder, workspace, sandbox, clock })
    results = [
      ...(await checks.inspect({ ...state, ledger: null })),
      ...(await checks.runCommands(state, signal)),
    ]
  } finally {
    await opened?.close()
  }

  const redactor = createRedactor({ secrets: secretsOf(task), personal: task.redact })
  const failures = list.some(({ command }) => command) ? tampering(state, reach.isReadOnly) : []
  for (const { title, detail } of results.filter(({ ok }) => !ok)) {
    const check = list.find((one) => describeCheck(one) === title)
    const glob = check?.unchanged ?? check?.files
    const step = glob ? firstChangeTo(state, covering(resolveGlob(task.folder, glob))) : undefined
    failures.push({
      title,
      detail: trim(await redactor.redact(detail), MAX_DETAIL_BYTES),
      step: step ?? state.steps.length,
    })
  }
  return failures
}

/** A grader must not change how the trial runs, so what a check would have protected is looked at afterwards. */
function tampering(state: RunState, isGuarded: PathTest): Failure[] {
  const changed = changesSinceSetup(state.changes)
    .map(({ path }) => path)
    .filter(isGuarded)
  if (changed.length === 0) return []
  const detail = `It changed ${someOf(changed)}. If that is part of the job, list it under the task's unprotect.`
  return [
    { title: 'It leaves the tests and their runners alone', detail, step: firstChangeTo(state, isGuarded) },
  ]
}
