// A tab keeps its access token in session storage, and lends it to the console's other tabs through local
// storage. That belongs to one origin, port included, where a cookie would go to every server on this host.
import { OPENED_FROM_ELSEWHERE } from '../../shared/api/bridge.ts'

const KEY = 'nightdesk-token'

/** Another site must not be able to put a working console under the pointer. */
const mayBorrow = (): boolean =>
  performance
    .getEntriesByType('navigation')
    .every(
      (entry) =>
        entry instanceof PerformanceNavigationTiming &&
        !entry.serverTiming.some(({ name }) => name === OPENED_FROM_ELSEWHERE),
    )

const lent = (): string | null => (mayBorrow() ? localStorage.getItem(KEY) : null)

/** Moves the token out of the address, where history and screenshots would keep it. */
export function takeToken(): string {
  const address = new URL(location.href)
  const given = address.searchParams.get('token')
  if (given) {
    sessionStorage.setItem(KEY, given)
    address.searchParams.delete('token')
    history.replaceState(null, '', address)
  }
  return sessionStorage.getItem(KEY) ?? lent() ?? ''
}

/** Only one that the server has accepted, so that a bad address cannot lock the other tabs out. */
export function keepToken(token: string): void {
  sessionStorage.setItem(KEY, token)
  localStorage.setItem(KEY, token)
}

/** Settles once another tab has a token other than this one. */
export async function tokenAfter(refused: string): Promise<string> {
  for (;;) {
    const token = lent()
    if (token && token !== refused) return token
    await new Promise((resolve) => addEventListener('storage', resolve, { once: true }))
  }
}
