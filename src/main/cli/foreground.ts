import { approvalsOf } from '../../shared/views/summary.ts'
import { isScripted } from '../../shared/task/task.ts'
import { askOnTerminal } from './ask.ts'
import { type OutputOptions, emit, exitCodeOf, print, say, warn } from './output.ts'
import { progressLine } from './progress.ts'
import { approvalJson, approvalText, indent, summaryText } from './wording.ts'
import { Client } from '../api/client.ts'

/** Shows a run's progress until it ends, then its summary. Returns the exit code. */
export async function watchInForeground(client: Client, id: string, options: OutputOptions): Promise<number> {
  const run = client.held(id)
  const { state } = run
  const { task } = state.start
  const isInteractive = process.stdin.isTTY && process.stdout.isTTY && !options.json
  print(options, { event: 'started', run: id }, () => {
    const model = isScripted(task) ? 'scripted replies, simulated spend' : `${task.model} on ${task.provider}`
    return `${task.name} (${model}) in ${task.folder}\nRun ${id}. Ctrl-C stops it.\n`
  })

  run.onEvent((event) => {
    const line = progressLine(state, event)
    if (line) print(options, { event: 'progress', run: id, text: line.trim() }, () => line)
    if (event.type !== 'approval.requested' || isInteractive) return
    const approval = approvalsOf(state).find((waiting) => waiting.id === event.id)
    if (approval && options.json) emit({ event: 'approval', ...approvalJson(approval) })
    else if (approval)
      say(
        `${approvalText(approval)}\n${indent(`Waiting for: nightdesk approve ${event.id}, or deny ${event.id}`)}`,
      )
  })
  if (isInteractive) askOnTerminal(client, run)

  // One Ctrl-C can arrive twice, from the terminal and through the launcher, so a repeat is no escalation.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => run.halt())
  process.on('SIGHUP', () => run.halt({ reason: 'interrupted', detail: 'Its terminal was closed.' }))

  const summary = await run.done
  print(options, summary, () => `\n${summaryText(summary)}`)
  const undelivered = await client.call('pagingWarning', {})
  if (undelivered) warn(undelivered)
  return exitCodeOf(summary)
}
