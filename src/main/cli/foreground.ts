import { approvalsOf } from '../../shared/views/summary.ts'
import { isScripted } from '../../shared/task/task.ts'
import type { Host, LiveRun } from '../runs/host.ts'
import { STOPPED } from '../runs/operator.ts'
import { undeliveredWarning } from '../paging/health.ts'
import { askOnTerminal } from './ask.ts'
import { type OutputOptions, emit, exitCodeOf, print, say, warn } from './output.ts'
import { progressLine } from './progress.ts'
import { approvalJson, approvalText, indent, summaryText } from './wording.ts'

/** Shows a run's progress until it ends, then its summary. Returns the exit code. */
export async function watchInForeground(host: Host, run: LiveRun, options: OutputOptions): Promise<number> {
  const { state } = run.journal
  const { task } = state.start
  const isInteractive = process.stdin.isTTY && process.stdout.isTTY && !options.json
  print(options, { event: 'started', run: run.id }, () => {
    const model = isScripted(task) ? 'scripted replies, simulated spend' : `${task.model} on ${task.provider}`
    return `${task.name} (${model}) in ${task.folder}\nRun ${run.id}. Ctrl-C stops it.\n`
  })

  run.journal.onEvent((event) => {
    const line = progressLine(state, event)
    if (line) print(options, { event: 'progress', run: run.id, text: line.trim() }, () => line)
    if (event.type !== 'approval.requested' || isInteractive) return
    const approval = approvalsOf(state).find(({ id }) => id === event.id)
    if (approval && options.json) emit({ event: 'approval', ...approvalJson(approval) })
    else if (approval)
      say(
        `${approvalText(approval)}\n${indent(`Waiting for: nightdesk approve ${event.id}, or deny ${event.id}`)}`,
      )
  })
  if (isInteractive) askOnTerminal(host, run)

  // One Ctrl-C can arrive twice, from the terminal and through the launcher, so a repeat is no escalation.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => run.halt(STOPPED))
  process.on('SIGHUP', () => run.halt({ reason: 'interrupted', detail: 'Its terminal was closed.' }))

  const summary = await run.done
  print(options, summary, () => `\n${summaryText(summary)}`)
  const undelivered = undeliveredWarning(host.store)
  if (undelivered) warn(undelivered)
  return exitCodeOf(summary)
}
