import { approvalsOf } from '../../shared/views/summary.ts'
import { describeNewItems } from '../../shared/views/recurring.ts'
import { describeOutage, describeSleep } from '../../shared/views/outage.ts'
import { isScripted } from '../../shared/task/task.ts'
import { askOnTerminal } from './ask.ts'
import { client } from './command.ts'
import { EXIT, type OutputOptions, emit, print, say, warn } from './output.ts'
import { showSetupOutput } from './setup-output.ts'
import { approvalJson, approvalText, indent, summaryText } from './wording.ts'
import { describeEnd } from '../../shared/log/background.ts'
import { describeCall, subjectOf } from '../../shared/log/tool-traits.ts'
import { describeHostAsked } from '../../shared/log/hosts.ts'
import type { RunEvent } from '../../shared/log/events.ts'
import { clip, formatUsd } from '../../shared/text/format.ts'
import { callsOf, textOf } from '../../shared/log/messages.ts'
import { inBackground, loopOf, outputId } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'
import { agentKindOf, guestTitle } from '../../shared/task/agent.ts'

const WIDTH = 160

/** A line for each event that a watcher would care about. */
function progressLine(state: RunState, event: RunEvent): string | undefined {
  const at = (step: number, text: string): string =>
    `${String(step).padStart(5)}  ${formatUsd(state.spent.usd).padStart(7)}  ${text}`
  if (event.type === 'setup.started') return at(0, `Set-up: ${clip(event.command, WIDTH)}`)
  if (event.type === 'reply.received') {
    const said = callsOf(event.content).length > 0 && textOf(event.content).trim()
    return said ? at(event.step, `“${clip(said, WIDTH)}”`) : undefined
  }
  if (event.type === 'call.finished') {
    const use = loopOf(state, event.loop).calls[event.call]?.use
    if (!use) return undefined
    const goesOn = inBackground(state).some(({ id }) => id === outputId(event.step, event.call))
    if (event.outcome === 'ok' && goesOn)
      return at(event.step, `Started in the background: ${clip(subjectOf(use), WIDTH)}`)
    if (event.outcome === 'ok') return at(event.step, clip(describeCall(use, 'done'), WIDTH))
    return at(event.step, `✗ ${clip(describeCall(use), WIDTH)}: ${clip(event.text, WIDTH)}`)
  }
  if (event.type === 'background.printed' || event.type === 'background.ended') {
    const one = state.background.get(event.id)
    if (!one) return undefined
    if (event.type === 'background.ended')
      return event.isKnown
        ? undefined
        : at(state.steps.length, `${event.hasFailed ? '✗ ' : ''}${describeEnd(one)}`)
    const last = event.text.trimEnd().split('\n').at(-1)?.trim()
    return last && at(state.steps.length, `${clip(one.command, 30)} │ ${clip(last, WIDTH)}`)
  }
  if (event.type === 'context.compacted' || event.type === 'context.folded')
    return at(state.steps.length, 'Shortened the history to make room')
  if (event.type === 'loop.ended' && event.setAside)
    return at(
      state.steps.length,
      `✗ Set aside ${clip(event.loop, WIDTH)}: ${clip(event.setAside.detail, WIDTH)}`,
    )
  if (event.type === 'checks.finished' && event.occasion !== 'asked') {
    const failed = event.results.filter(({ ok }) => !ok).map(({ title }) => title)
    const found =
      failed.length > 0 ? `✗ Does not hold: ${clip(failed.join('; '), WIDTH)}` : 'The checks passed'
    return at(state.steps.length, event.occasion === 'start' ? `${found}, before the first step` : found)
  }
  // A long outage gets a line at its first, second, fourth and eighth try, and so on.
  if (event.type === 'attempt.failed' && state.outage && Number.isInteger(Math.log2(state.outage.tries)))
    return at(state.steps.length + 1, describeOutage(state.outage))
  if (event.type === 'request.refused')
    return at(state.steps.length, `✗ The gateway turned a request away. ${clip(event.why, 2 * WIDTH)}`)
  if (event.type === 'host.asked' && event.refused)
    return at(state.steps.length, `✗ ${describeHostAsked(event)}`)
  if (event.type === 'machine.slept') return at(state.steps.length, describeSleep(event.ms))
  return undefined
}

/** Shows a run's progress until it ends, then its summary, and sets the exit code. */
export async function watchInForeground(id: string, options: OutputOptions): Promise<void> {
  const run = client.held(id)
  const { state } = run
  const { task, items = [], skipped } = state.start
  const isInteractive = process.stdin.isTTY && process.stdout.isTTY && !options.json
  print(options, { event: 'started', run: id }, () => {
    const model = isScripted(task) ? 'scripted replies, simulated spend' : `${task.model} on ${task.provider}`
    const isStart = state.restartedAfter === null
    const news = isStart && skipped && items.length > 0 ? `${describeNewItems(items.length, skipped)}\n` : ''
    const worker = [guestTitle(agentKindOf(task)), model].filter(Boolean).join(', ')
    return `${task.name} (${worker}) in ${task.folder}\n${news}Run ${id}. Ctrl-C stops it.\n`
  })

  run.onEvent((event) => {
    const line = progressLine(state, event)
    if (line) print(options, { event: 'progress', run: id, text: line.trim() }, () => line)
    if (event.type !== 'approval.requested' || isInteractive) return
    const approval = approvalsOf(state).find((waiting) => waiting.id === event.id)
    if (approval && options.json) emit({ event: 'approval', ...approvalJson(approval) })
    else if (approval)
      say(
        `${approvalText(approval)}\n${indent(`Waiting for: nightdesk ${approval.question ? `answer ${event.id} TEXT` : `approve ${event.id}`}, or deny ${event.id}`)}`,
      )
  })
  if (!options.json) showSetupOutput(run)
  if (isInteractive) askOnTerminal(run)

  // One Ctrl-C can arrive twice, from the terminal and through the launcher, so a repeat is no escalation.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => run.halt())
  process.on('SIGHUP', () => run.halt({ reason: 'interrupted', detail: 'Its terminal was closed.' }))

  const summary = await run.done
  print(options, summary, () => `\n${summaryText(summary)}`)
  const undelivered = await client.call('pagingWarning', {})
  if (undelivered) warn(undelivered)
  if (!summary.ok) process.exitCode = summary.reason === 'error' ? EXIT.error : EXIT.unsuccessful
}
