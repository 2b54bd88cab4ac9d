import { useState } from 'react'
import { Field } from '../components/Field.tsx'
import { Panel } from '../components/Page.tsx'
import { Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { type SectionProps, useSaver } from './section.ts'

const KEY_SOURCES = {
  environment: 'The key comes from ANTHROPIC_API_KEY, which wins over a saved one.',
  keychain: 'A key is saved in this computer’s keychain.',
  none: 'There is no key yet. The examples run without one.',
}

export function KeySection(props: SectionProps) {
  const [key, setKey] = useState('')
  const saver = useSaver(props)
  const source = props.view.key ?? 'none'
  return (
    <Panel title="Key">
      <p>{KEY_SOURCES[source]}</p>
      <form onSubmit={saver.submit(() => call('saveKey', { key }).then(() => setKey('')))}>
        <Field
          label="API key"
          type="password"
          hint="It goes to the keychain, for the endpoint below only, and is never shown again."
          value={key}
          onChange={setKey}
          beside={
            <>
              <button type="submit" className="button" disabled={saver.busy || key.trim() === ''}>
                Save key
              </button>
              {source === 'keychain' && (
                <button
                  type="button"
                  className="button"
                  onClick={() => saver.run(() => call('forgetKey', {}))}
                >
                  Forget key
                </button>
              )}
            </>
          }
        />
      </form>
      <Problem>{saver.error}</Problem>
    </Panel>
  )
}

export function EndpointSection(props: SectionProps) {
  const { settings, endpoint } = props.view
  const saved = settings.endpoint ?? ''
  const [address, setAddress] = useState(saved)
  const saver = useSaver(props)
  return (
    <Panel title="Endpoint">
      <p className="prose">
        Requests, and the key, go to <code>{endpoint.url}</code>
        {endpoint.fromEnvironment && '. ANTHROPIC_BASE_URL sets this, and wins over the address below.'}
      </p>
      <form onSubmit={saver.submit(() => saver.save({ endpoint: address.trim() || undefined }))}>
        <Field
          label="Address"
          hint="Any server that speaks the Messages API. Leave it empty for Anthropic."
          value={address}
          onChange={setAddress}
          beside={
            <button type="submit" className="button" disabled={saver.busy || address.trim() === saved}>
              Save address
            </button>
          }
        />
      </form>
      <Problem>{saver.error}</Problem>
    </Panel>
  )
}
