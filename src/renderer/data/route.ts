import { createStore, useStore } from './store.ts'

/** Browsers throttle changes to the history, and a dragged playhead makes many. */
const ADDRESS_DELAY_MS = 200

const fromAddress = (): string => location.hash.slice(1) || '/'
const current = createStore(fromAddress())
let pendingAddress: ReturnType<typeof setTimeout> | undefined

const holds = new Set<() => boolean>()

/** While `isHeld` says so, Back, Forward and links leave the screen as it is. Answers with the release. */
export function holdRoute(isHeld: () => boolean): () => void {
  holds.add(isHeld)
  return () => void holds.delete(isHeld)
}

addEventListener('hashchange', () => {
  clearTimeout(pendingAddress)
  if (fromAddress() !== current.get() && [...holds].some((isHeld) => isHeld()))
    history.pushState(null, '', `#${current.get()}`)
  else current.set(fromAddress())
})

export function navigate(route: string): void {
  clearTimeout(pendingAddress)
  location.hash = route
  current.set(route)
}

/** Changes the route without adding to the history. */
export function replaceRoute(route: string): void {
  clearTimeout(pendingAddress)
  const { hash } = location
  pendingAddress = setTimeout(() => {
    // A link may have been followed a moment ago, before its `hashchange` has come.
    if (location.hash === hash) history.replaceState(null, '', `#${route}`)
  }, ADDRESS_DELAY_MS)
  current.set(route)
}

export interface Route {
  screen: string
  id: string | undefined
  query: URLSearchParams
}

export function useRoute(): Route {
  const [path = '', ...query] = useStore(current).split('?')
  const [, screen = '', id] = path.split('/')
  return { screen, id: id || undefined, query: new URLSearchParams(query.join('?')) }
}

/** `show` is the transcript's filter. */
export function runRoute(run: string, step?: number | null, show?: string): string {
  const query = new URLSearchParams({ ...(step && { step: String(step) }), ...(show && { show }) })
  return `/runs/${run}${query.size > 0 ? `?${query}` : ''}`
}

export const reviewRoute = (run: string, item?: string): string =>
  `/review/${run}${item === undefined ? '' : `?${new URLSearchParams({ item })}`}`

/** Goes to the run that a call has answered with. */
export const showRun = ({ run }: { run: string }): void => navigate(runRoute(run))

export const taskRoute = (path: string): string => `/new?path=${encodeURIComponent(path)}`

export const providerRoute = (name: string): string => `/settings?provider=${encodeURIComponent(name)}`
