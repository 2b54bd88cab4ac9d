// Where a run's pages go, and putting them in the outbox.
import type { RunState } from '../../shared/log/state.ts'
import { NOTIFY_ADDRESSES, type Notify } from '../../shared/task/task.ts'
import { loadSettings } from '../config/settings-file.ts'
import { isMaskedAddress } from '../config/variables.ts'
import type { Page, Route } from '../store/outbox.ts'
import type { Store } from '../store/store.ts'
import { type Phone, phoneFor } from './phone.ts'
import { resolveAddress } from './webhook.ts'
import { endingPage } from './wording.ts'
import { plural } from '../../shared/text/format.ts'

/** The task's keys over the settings'. Throws if the settings are needed and cannot be read. */
export function notifyValue<Key extends keyof Notify>(home: string, own: Notify, key: Key): Notify[Key] {
  return own[key] ?? loadSettings(home).notify[key]
}

/** Refuses addresses that this process could not call, such as one whose variable is not set. */
export function checkAddresses(own: Notify, settings: Notify = {}): Phone | null {
  for (const key of NOTIFY_ADDRESSES) {
    const written = own[key] ?? settings[key]
    if (written) resolveAddress(written, key)
  }
  // A fork's are still masked, and were checked when its parent started.
  const isMasked = [own.webhook, own.replies].some((address = '') => isMaskedAddress(address))
  return isMasked ? null : phoneFor(own, settings)
}

/** A task from the log has its addresses masked, and the route of `run` has kept them. */
export function unmasked({ pages }: Store, run: string, given: Notify): Notify {
  const kept = pages.routeOf(run)?.notify
  const notify = { ...given }
  for (const key of NOTIFY_ADDRESSES) if (kept && isMaskedAddress(notify[key] ?? '')) notify[key] = kept[key]
  return notify
}

/** A fork pages where its parent did. An address that nothing has kept is left out. */
export function routeFor(store: Store, { start, fork }: RunState, given: Notify, quiet: boolean): Route {
  const own = unmasked(store, start.run, given)
  const notify = fork ? unmasked(store, fork.from, own) : own
  for (const key of NOTIFY_ADDRESSES) if (isMaskedAddress(notify[key] ?? '')) notify[key] = undefined
  return { notify, quiet }
}

function mayHaveWebhook(home: string, own: Notify): boolean {
  try {
    return notifyValue(home, own, 'webhook') !== undefined
  } catch {
    // The page then shows as undelivered, with what is wrong with the settings.
    return true
  }
}

export function queuePage(store: Store, route: Route, page: Page | null, now: number): void {
  if (page && !route.quiet) store.pages.add(page, now, mayHaveWebhook(store.home, route.notify))
}

/** Once for each ending, however many processes call it. Call it before the run's lease is forgotten. */
export function queueEnding(store: Store, state: RunState, now: number): void {
  const { run } = state.start
  store.db.transaction(() => {
    const route = store.pages.routeOf(run)
    if (route && store.pages.takeEnding(run)) queuePage(store, route, endingPage(state), now)
  })
}

/** For a run found without an ending, which may have died before it could open its route. */
export function reopenRoute(store: Store, state: RunState): void {
  const { run, task } = state.start
  store.pages.openRoute(run, store.pages.routeOf(run) ?? routeFor(store, state, task.notify, false))
}

/** Null if every page has arrived. */
export function undeliveredWarning({ pages }: Store): string | null {
  const undelivered = pages.undelivered()
  const last = undelivered.at(-1)
  if (!last) return null
  const outlook = undelivered.some(({ nextTryAt }) => nextTryAt !== null)
    ? 'Tries go on while the service, a run or a console is up.'
    : 'Retry or drop on the Desk.'
  return `${plural(undelivered.length, 'page is', 'pages are')} undelivered, the latest for ${last.run ? `run ${last.run}` : 'a missed start'}. ${last.error} ${outlook}`
}
