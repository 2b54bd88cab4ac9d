import type { KeychainState, ProviderView } from '../../shared/task/providers.ts'
import { useQuery } from '../data/hooks.ts'

export const providerRoute = (name: string): string => `/settings?provider=${encodeURIComponent(name)}`

export interface Providers {
  list: ProviderView[] | undefined
  /** Null until the keychain has answered. */
  keychain: KeychainState | null
  error: string | undefined
  reload: () => void
}

/** Asks twice, because a keychain can take many seconds and the list must not wait for it. */
export function useProviders(): Providers {
  const quick = useQuery('providers', {})
  const slow = useQuery('providers', { withKeys: true })

  /** A stored key belongs to an address, so an earlier answer holds until that changes. */
  function withStoredKey(provider: ProviderView): ProviderView {
    const full = slow.value?.providers.find(({ name, url }) => name === provider.name && url === provider.url)
    return provider.key === null && full?.key === 'keychain' ? { ...provider, key: 'keychain' } : provider
  }

  return {
    list: quick.value?.providers.map(withStoredKey),
    keychain: slow.value?.keychain ?? null,
    error: quick.error ?? slow.error,
    reload() {
      quick.reload()
      slow.reload()
    },
  }
}
