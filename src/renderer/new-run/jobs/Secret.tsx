import { useState } from 'react'
import { Button } from '../../components/Button.tsx'
import { Field, submitting } from '../../components/Field.tsx'
import { LockedKeychain, Problem } from '../../components/states.tsx'
import { call } from '../../data/api.ts'
import { askAgain, useAction, useCall } from '../../data/queries.ts'

const refresh = (): void => askAgain('serviceSecret', 'previewTask', 'serviceLacks')

/** What is typed here goes to the keychain alone: it is no part of the draft, which is kept and saved. */
export function Secret({ url, variable, label }: { url: string; variable: string; label: string }) {
  const secret = { url, variable }
  const { value, error } = useCall('serviceSecret', secret, { delayMs: 400 })
  const [key, setKey] = useState('')
  const action = useAction()
  if (!value)
    return error ? <Problem>{error}</Problem> : <output className="muted">Asking the keychain…</output>
  if (value === 'environment')
    return (
      <p className="muted prose">
        The secret comes from the variable <code>{variable}</code>, which is set. The model never sees it.
      </p>
    )
  if (value === 'absent')
    return (
      <p className="muted prose">
        This machine has no keychain to keep the secret in. Start Nightdesk with the environment variable{' '}
        <code>{variable}</code> set to it. The background service reads it from <code>service.env</code>,
        which Settings shows. The model never sees it.
      </p>
    )
  if (value === 'locked') return <LockedKeychain onRetry={refresh} />

  const { host } = new URL(url)
  const save = (): void =>
    action.run(async () => {
      await call('saveServiceSecret', { ...secret, key })
      setKey('')
      refresh()
    })
  const forget = (): void => action.run(() => call('forgetServiceSecret', secret).then(refresh))
  return (
    <form className="stack" onSubmit={submitting(save)}>
      <Field
        label={label}
        type="password"
        value={key}
        hint={
          value === 'saved'
            ? `One is saved for ${host}. A new one replaces it, for every task that uses it.`
            : `It goes to this computer’s keychain, for ${host} only. The model never sees it.`
        }
        onChange={setKey}
        beside={
          <>
            <Button type="submit" disabled={action.busy || key.trim() === ''}>
              Save secret
            </Button>
            {value === 'saved' && (
              <Button disabled={action.busy} onClick={forget}>
                Forget secret
              </Button>
            )}
          </>
        }
      />
      <Problem>{action.error}</Problem>
    </form>
  )
}
