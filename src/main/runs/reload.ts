// Takes a run's task file as it is now, apart from what cannot change in mid-run.
import type { ReloadPreview } from '../../shared/api/runs.ts'
import type { EventBody, Tariff } from '../../shared/log/events.ts'
import { programToolsOf } from '../../shared/log/program.ts'
import { MAIN_LOOP } from '../../shared/log/loop-state.ts'
import type { RunState } from '../../shared/log/state.ts'
import { type TaskChange, changesBetween, keptInWords } from '../../shared/task/changes.ts'
import { type Task, isScripted } from '../../shared/task/task.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { formatList } from '../../shared/text/format.ts'
import { secretsOf } from '../config/variables.ts'
import { NUDGES, adviceIn, openingFor, openingForItem } from '../engine/prompt.ts'
import { keysInEnvironment } from '../models/providers.ts'
import { createRedactor } from '../redaction/redactor.ts'
import { dangersOf } from '../tasks/briefing.ts'
import { globWarnings } from '../tasks/glob-warnings.ts'
import { namesFolder } from '../tasks/task-file.ts'
import { digest } from '../workspace/digest.ts'
import type { Host } from './host.ts'
import type { Job } from './job.ts'
import { checkFilesAfter, refuseAgentsWork } from './own-work.ts'
import type { RunPorts } from './ports.ts'
import { rulesFolderOf, taskInFile } from './recorded-job.ts'
import { requireFolder } from './reopen.ts'
import { redactTask, termsOf, withServedModel } from './terms.ts'

interface Reload extends ReloadPreview {
  job: Job
}

/** What the items are, and when one is done, stays. How many may be unknown, and who reads them, can change. */
function itemsAfter({ items: own }: Task, { items: wanted }: Task): Task['items'] {
  if (!own || !wanted) return own
  const { max_unknown: most, parallel, second_reader: reader } = wanted
  return {
    ...own,
    max_unknown: most,
    parallel,
    ...(own.fields && wanted.fields && { second_reader: reader }),
  }
}

/** Records nothing. Throws a Refusal if the file is gone or bad, or would have the run trust an agent's work. */
export async function readReload(host: Host, state: RunState): Promise<Reload> {
  const { task: own, taskFile } = state.start
  const rulesFolder = rulesFolderOf(state)
  requireFolder(state)
  const written = taskInFile(state)
  // What a scripted run spends counts against no ceiling.
  if (isScripted(written) !== isScripted(own))
    throw new Refusal('A run cannot change between scripted replies and a real model. Start a new run.')
  const { name, folder, staged } = own
  // After a step, set-up would run what the agent may have written.
  const { setup } = (state.steps.length > 0 ? own : written).commands
  const commands = { ...written.commands, setup }
  const wanted = { ...written, name, folder, staged, commands, items: itemsAfter(own, written) }
  const job = await withServedModel(host.store, {
    task: wanted,
    taskFile,
    rulesFolder,
    ...checkFilesAfter(state, { ...wanted, folder: rulesFolder }),
  })
  await refuseAgentsWork(host, state, job)

  const redactor = createRedactor({
    secrets: [...secretsOf(job.task), ...keysInEnvironment()],
    personal: job.task.redact,
  })
  const redact = (texts: string[]) => Promise.all(texts.map((text) => redactor.redact(text)))
  const changes: TaskChange[] = []
  for (const { key, removed, added } of changesBetween(own, await redactTask(job.task, redactor)))
    changes.push({ key, removed: await redact(removed), added: await redact(added) })
  // A fork was never staged, whatever its task says.
  const asWritten = { ...written, folder, ...(state.fork && { staged }) }
  const kept = [
    ...(namesFolder(taskFile, rulesFolder) ? [] : ['folder']),
    ...changesBetween(wanted, asWritten).map(({ key }) => key),
  ]
  const known = dangersOf(own)
  const lost = programToolsOf(state.start)
  const warnings = [
    ...(lost.length > 0 ? [`It goes on without ${formatList(lost)}, which only its program has.`] : []),
    ...(kept.length > 0 ? [keptInWords(kept)] : []),
    ...dangersOf(job.task).filter((danger) => !known.includes(danger)),
    ...(changes.length > 0 ? await globWarnings({ ...job.task, folder: rulesFolder }) : []),
  ]
  return { job, file: taskFile, changes, kept, warnings, binding: digest(JSON.stringify(written)) }
}

export function requireAsShown({ binding, file }: ReloadPreview, shown = binding): void {
  if (shown !== binding) throw new Refusal(`${file} has changed again since it was shown. Look once more.`)
}

/** The reload, and what each conversation is told of it. */
export async function reloadEvents(
  state: RunState,
  { job, changes, kept }: Reload,
  ports: RunPorts,
  tariff: Tariff,
): Promise<EventBody[]> {
  const { start, ledger, loops } = state
  // The advice stays as it was, since the agent may have written AGENTS.md or the notes since.
  const beginning = { now: start.at, items: start.items?.length, advice: adviceIn(start.system) }
  const terms = await termsOf(job, ports, beginning)
  const next = { ...state, start: { ...start, ...terms } }
  const hasNewJob = changes.some(({ key }) => key === 'prompt' || key === 'done_when')
  const openings = [...loops].flatMap(([loop, { opening: old }]) => {
    const item = loop === MAIN_LOOP ? undefined : ledger?.byName.get(loop)
    const opening = ledger && item ? openingForItem(next, ledger, item) : openingFor(next)
    return hasNewJob && opening !== old ? [{ loop, opening }] : []
  })
  const told = [...loops].flatMap(([name, { pictureSizes }]): EventBody[] => {
    const loop = name || undefined
    const opening = openings.find((one) => one.loop === name)?.opening
    const text = opening ? `${NUDGES.reloaded}\nThe job now reads:\n${opening}` : NUDGES.reloaded
    const dropsPictures = ports.model.isBlind && pictureSizes.length > 0
    return [
      ...(dropsPictures ? [{ type: 'pictures.dropped' as const, loop, keep: 0 }] : []),
      ...(changes.length > 0 ? [{ type: 'nudge.added' as const, loop, topic: 'reload', text }] : []),
    ]
  })
  return [{ type: 'task.reloaded', ...terms, tariff, changes, kept, openings }, ...told]
}
