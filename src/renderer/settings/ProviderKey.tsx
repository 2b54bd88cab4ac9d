import { useState } from 'react'
import type { KeychainState, ProviderView } from '../../shared/task/providers.ts'
import { Button } from '../components/Button.tsx'
import { Well } from '../components/Exact.tsx'
import { Field } from '../components/Field.tsx'
import { LockedKeychain, Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { refreshSettings, useSaver } from './saving.ts'

export function keyStatus(provider: ProviderView, keychain: KeychainState | null): string {
  const { key, saved, isFree, needsKey } = provider
  if (key === 'keychain') return 'Key in the keychain'
  if (key) return key === 'environment' || saved?.key ? 'Key from a variable' : 'Key in the settings file'
  if (isFree) return 'Free, needs no key'
  if (keychain === null) return 'Looking for a key…'
  if (keychain === 'locked') return 'Keychain locked'
  return needsKey ? 'No key yet' : 'Sends no key'
}

interface KeyProps {
  provider: ProviderView
  keychain: KeychainState | null
}

function GivenKey({ provider: { key, keyVariable, saved } }: { provider: ProviderView }) {
  const variable = key === 'environment' ? keyVariable : saved?.key
  if (!variable) return <p>Its key is written out in the settings file.</p>
  return (
    <p>
      Its key comes from <code>{variable}</code>, which wins over one in the keychain.
    </p>
  )
}

function WithoutKeychain({ provider: { keyVariable, needsKey } }: { provider: ProviderView }) {
  const variable = keyVariable ?? 'MY_PROVIDER_KEY'
  const setting = navigator.userAgent.includes('Windows')
    ? `$env:${variable} = "your-key"`
    : `export ${variable}=your-key`
  return (
    <>
      <p>
        This machine has no keychain, so {needsKey ? 'the key comes' : 'a key, if it needs one, comes'} from
        an environment variable.{' '}
        {!keyVariable && (
          <>
            Under Change, enter <code>{`\${${variable}}`}</code> as its key variable.{' '}
          </>
        )}
        Quit Nightdesk, type this in a terminal, and start Nightdesk again from that terminal:
      </p>
      <Well>{setting}</Well>
    </>
  )
}

function KeyForm({ provider }: Omit<KeyProps, 'keychain'>) {
  const { name, needsKey, keyVariable } = provider
  const [key, setKey] = useState('')
  const saver = useSaver()
  const isStored = provider.key === 'keychain'
  const hint = [
    isStored
      ? 'A key is saved in this computer’s keychain. A new one replaces it.'
      : 'It goes to this computer’s keychain, for this address only, and is never shown again.',
    !isStored && keyVariable && `Or set ${keyVariable} before Nightdesk starts.`,
    !isStored && !needsKey && 'A server that asks for no key needs none.',
  ]
  return (
    <form
      className="stack key-form"
      onSubmit={saver.submit(() => call('saveKey', { key, provider: name }).then(() => setKey('')))}
    >
      <Field
        label="API key"
        type="password"
        hint={hint.filter(Boolean).join(' ')}
        value={key}
        onChange={setKey}
        beside={
          <>
            <Button type="submit" disabled={saver.busy || key.trim() === ''}>
              Save key
            </Button>
            {isStored && (
              <Button
                disabled={saver.busy}
                onClick={() => saver.run(() => call('forgetKey', { provider: name }))}
              >
                Forget key
              </Button>
            )}
          </>
        }
      />
      <Problem>{saver.error}</Problem>
    </form>
  )
}

export function ProviderKey({ provider, keychain }: KeyProps) {
  const { key, saved, isFree } = provider
  const [isOffered, setOffered] = useState(false)
  if (key === 'settings' || key === 'environment') return <GivenKey provider={provider} />
  // Its entry names a variable that is not set, which its problem says.
  if (saved?.key) return null
  if (key === null && isFree && !isOffered)
    return (
      <p className="muted">
        It needs no key, unless you started it with one.{' '}
        <button type="button" onClick={() => setOffered(true)}>
          Give it a key
        </button>
      </p>
    )
  if (keychain === null) return <output className="muted">Asking the keychain…</output>
  if (keychain === 'absent') return <WithoutKeychain provider={provider} />
  if (keychain === 'ready') return <KeyForm provider={provider} />
  return <LockedKeychain onRetry={refreshSettings} />
}
