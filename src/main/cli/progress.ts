import { describeCall } from '../../shared/log/tool-traits.ts'
import type { RunEvent } from '../../shared/log/events.ts'
import { clip, formatDuration, formatUsd } from '../../shared/text/format.ts'
import { callsOf, textOf } from '../../shared/log/messages.ts'
import { type RunState, loopOf } from '../../shared/log/state.ts'

const WIDTH = 160

/** A line for each event that a watcher would care about. */
export function progressLine(state: RunState, event: RunEvent): string | undefined {
  const at = (step: number, text: string): string =>
    `${String(step).padStart(5)}  ${formatUsd(state.spent.usd).padStart(7)}  ${text}`
  if (event.type === 'reply.received') {
    const said = callsOf(event.content).length > 0 && textOf(event.content).trim()
    return said ? at(event.step, `“${clip(said, WIDTH)}”`) : undefined
  }
  if (event.type === 'call.finished') {
    const use = loopOf(state, event.loop).calls[event.call]?.use
    if (!use) return undefined
    if (event.outcome === 'ok') return at(event.step, clip(describeCall(use, 'done'), WIDTH))
    return at(event.step, `✗ ${clip(describeCall(use), WIDTH)}: ${clip(event.text, WIDTH)}`)
  }
  if (event.type === 'context.compacted' || event.type === 'context.folded')
    return at(state.steps.length, 'Shortened the history to make room')
  if (event.type === 'loop.ended' && event.setAside)
    return at(
      state.steps.length,
      `✗ Set aside ${clip(event.loop, WIDTH)}: ${clip(event.setAside.detail, WIDTH)}`,
    )
  if (event.type === 'checks.finished') {
    const failed = event.results.filter(({ ok }) => !ok).map(({ title }) => title)
    return at(
      state.steps.length,
      failed.length > 0 ? `✗ Does not hold: ${clip(failed.join('; '), WIDTH)}` : 'The checks passed',
    )
  }
  if (event.type === 'attempt.failed' && event.retryInMs !== undefined) {
    return at(state.steps.length + 1, `${event.error} Trying again in ${formatDuration(event.retryInMs)}.`)
  }
  return undefined
}
