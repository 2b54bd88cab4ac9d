// The transcript of an exported page. `html` escapes everything that is put into it.
import { agentKindOf } from '../../../shared/task/agent.ts'
import { changesInWords } from '../../../shared/task/changes.ts'
import { html } from 'hono/html'
import {
  describeCall,
  fieldOf,
  type ToolTraits,
  callsIn,
  type Call,
} from '../../../shared/log/tool-traits.ts'
import { orProblem } from '../../../shared/text/errors.ts'
import type { EventOf, Outcome, RunEvent } from '../../../shared/log/events.ts'
import { FLAG_TITLES } from '../../../shared/log/flags.ts'
import { GUEST_ID } from '../../../shared/log/background.ts'
import { describeHostAsked } from '../../../shared/log/hosts.ts'
import { describeFailures, describeSleep } from '../../../shared/views/outage.ts'
import { clip, formatBytes, formatUsd, plural, showInvisible } from '../../../shared/text/format.ts'
import type { Picture } from '../../../shared/log/messages.ts'
import { SIDE_LOOP } from '../../../shared/log/loop-state.ts'
import type { Flag } from '../../../shared/log/marks.ts'
import type { RunState } from '../../../shared/log/state.ts'
import { describeApplied, describeReview } from '../../../shared/views/decisions.ts'
import { deliveryOf, describeDelivery } from '../../../shared/views/delivery.ts'
import type { Store } from '../../store/store.ts'
import { pictureAddress } from '../compare.ts'

export type Markup = ReturnType<typeof html>
type Drawer = (picture: Picture) => Markup

const MAX_INLINE_PICTURE_BYTES = 20_000_000

const OUTCOMES: Record<Outcome, string> = {
  ok: '',
  error: 'Failed',
  denied: 'Denied',
  refused: 'Refused',
  unknown: 'Outcome unknown',
}

const block = (text: string | undefined) => (text ? html`<pre>${text}</pre>` : '')
const note = (title: string, text?: string): Markup =>
  html`<article>
    <h3>${title}</h3>
    ${block(text)}
  </article>`

function pictureDrawer(store: Store): Drawer {
  let room = MAX_INLINE_PICTURE_BYTES
  return ({ hash, bytes }) => {
    if (bytes > room)
      return html`<p class="dim">
        A picture is left out: this file holds ${formatBytes(MAX_INLINE_PICTURE_BYTES)} of them at most.
      </p>`
    const { value: address, problem } = orProblem(() => pictureAddress(store, hash))
    if (!address) return html`<p class="dim">${problem}</p>`
    room -= bytes
    return html`<img alt="A picture that the model was shown" src="${address}" />`
  }
}

/** The fields that the call's own line does not show in full. */
function inputOf({ input, traits }: Call, line: string): string {
  if (typeof input !== 'object' || input === null) return JSON.stringify(input ?? null)
  return Object.entries(input)
    .map(([key, value]) => ({ key, text: typeof value === 'string' ? value : JSON.stringify(value) }))
    .filter(
      ({ key }) =>
        !traits.subject.some((part) => part.includes(`{${key}`)) || !line.includes(fieldOf(input, key)),
    )
    .map(({ key, text }) => `${key}: ${text}`)
    .join('\n')
}

function callMarkup(use: Call, events: RunEvent[], draw: Drawer): Markup {
  const result = events.find((event) => event.type === 'call.finished')
  const { decision } = events.findLast((event) => event.type === 'approval.decided') ?? {}
  const line = clip(describeCall(use, result?.outcome === 'ok' ? 'done' : 'verb'), 300)
  const remarks = [
    decision?.approved &&
      `${decision.answer ? 'Answered' : 'Approved'} by ${decision.by === 'program' ? 'the program' : 'a person'}`,
    decision?.by === 'phone' && 'On the phone',
    decision?.by === 'timeout' ? 'Not answered' : result ? OUTCOMES[result.outcome] : 'No result',
  ].filter(Boolean)
  return html`<p><b>${showInvisible(line)}</b> <span class="dim">${remarks.join(' · ')}</span></p>
    ${block(inputOf(use, line))}${block(result?.text)}${result?.pictures?.map(draw)}`
}

const loopInWords = (loop: string): string =>
  loop.startsWith(SIDE_LOOP) ? 'side conversation' : showInvisible(loop)

function stepMarkup(
  traits: Record<string, ToolTraits>,
  reply: EventOf<'reply.received'>,
  events: RunEvent[],
  flags: Flag[],
  draw: Drawer,
): Markup {
  const { step, loop, cost, content } = reply
  const byCall = Map.groupBy(events, (event) => ('call' in event ? event.call : -1))
  const heading = [`Step ${step}`, loop && loopInWords(loop), formatUsd(cost.usd)].filter(Boolean).join(' · ')
  const words = content.map((part) => {
    if (part.type === 'thinking') return html`<p class="said dim">${part.text}</p>`
    return part.type === 'text' ? html`<p class="said">${part.text}</p>` : ''
  })
  return html`<article id="step-${step}">
    <h3>${heading}</h3>
    ${flags.map(({ kind, text }) => html`<p class="flag"><b>${FLAG_TITLES[kind]}.</b> ${text}</p>`)}${words}
    ${callsIn(traits, content).map((use, call) => callMarkup(use, byCall.get(call) ?? [], draw))}
  </article>`
}

function noteMarkup(event: RunEvent, state: RunState): Markup | '' {
  const of = 'loop' in event && event.loop ? ` (${loopInWords(event.loop)})` : ''
  if (event.type === 'loop.started' && event.loop?.startsWith(SIDE_LOOP))
    return note('The agent began a side conversation', event.opening)
  if (event.type === 'run.started') return note('The instructions', event.system)
  if (event.type === 'setup.ran')
    return note(event.ok ? 'Set-up' : 'Set-up failed', `$ ${event.command}\n${event.output}`)
  if (event.type === 'setup.ended' && event.terms)
    return note('The instructions, after set-up', event.terms.system)
  if (event.type === 'loop.started') return note(`The task${of}`, event.opening)
  if (event.type === 'loop.ended' && event.setAside) return note(`Set aside${of}`, event.setAside.detail)
  if ('summary' in event) return note(`Earlier steps were replaced by a summary${of}`, event.summary)
  if (event.type === 'attempt.failed') return note(`No reply${of}`, describeFailures(event))
  if (event.type === 'guest.started') return note('The agent was started', event.name)
  if (event.type === 'request.refused') return note('The gateway turned a request away', event.why)
  if (event.type === 'background.printed' && event.id === GUEST_ID)
    return note('The agent printed', event.text)
  if (event.type === 'background.ended' && event.id === GUEST_ID) return note('The agent ended', event.how)
  if (event.type === 'background.printed')
    return note(`Printed in the background (output:${event.id})`, event.text)
  if (event.type === 'background.ended')
    return note(`No longer in the background (output:${event.id})`, event.how)
  if (event.type === 'host.asked') return note(describeHostAsked(event))
  if (event.type === 'machine.slept') return note(describeSleep(event.ms))
  if (event.type === 'nudge.added' || event.type === 'note.added')
    return note(describeDelivery(event, deliveryOf(state, event)) + of, event.text)
  if (event.type === 'task.reloaded')
    return note(
      'The task was reloaded',
      `${changesInWords(event.changes)}\n\nThe instructions:\n${event.system}`,
    )
  if (event.type === 'folder.moved') return note('The folder has moved', event.folder)
  if (event.type === 'branch.made') return note('A git branch was made', `${event.branch} at ${event.commit}`)
  if (event.type === 'run.resumed') return note(event.by === 'service' ? 'Resumed by the service' : 'Resumed')
  if (event.type === 'item.corrected' || event.type === 'item.accepted')
    return note(showInvisible(describeReview(event)))
  if (event.type === 'run.forked') return note(`Forked from ${event.from} after step ${event.atStep}`)
  if (event.type === 'staging.applied') return note(describeApplied(event))
  if (event.type === 'run.ended') return note('When it ended', event.detail)
  if (event.type === 'files.changed' && event.by !== 'run') {
    const title = `${event.by === 'undo' ? 'An undo' : 'Someone else'} changed ${plural(event.changes.length, 'path')}`
    return note(title, event.changes.map(({ path }) => showInvisible(path)).join('\n'))
  }
  if (event.type !== 'checks.finished' || event.occasion === 'asked') return ''
  const lines = event.results.map(
    ({ ok, title, detail }) => `${ok ? 'Passed' : 'Failed'}: ${title}\n${detail}`,
  )
  return note(event.occasion === 'start' ? 'Checks, before the first step' : 'Checks', lines.join('\n\n'))
}

export function transcriptMarkup(store: Store, events: RunEvent[], state: RunState): (Markup | '')[] {
  const { start, flags } = state
  const eventsOf = Map.groupBy(events, (event) => ('step' in event ? event.step : 0))
  const flagsOf = Map.groupBy(flags, ({ step }) => step)
  const draw = pictureDrawer(store)
  // Of an outage, only the latest failure is shown.
  const latest = new Map(
    events.flatMap((event) => ('outage' in event && event.outage ? [[event.outage.since, event]] : [])),
  )
  // A command agent is never sent Nightdesk's instructions.
  const isUnsent = ({ type }: RunEvent): boolean =>
    agentKindOf(start.task) === 'command' && (type === 'run.started' || type === 'setup.ended')
  const shown = events.filter(
    (event) =>
      !isUnsent(event) && (!('outage' in event && event.outage) || latest.get(event.outage.since) === event),
  )
  return shown.map((event) =>
    event.type === 'reply.received'
      ? stepMarkup(start.traits, event, eventsOf.get(event.step) ?? [], flagsOf.get(event.step) ?? [], draw)
      : noteMarkup(event, state),
  )
}
