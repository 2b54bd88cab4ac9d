import { useState } from 'react'
import { call } from '../data/api.ts'
import { useAction } from '../data/queries.ts'
import { Button } from './Button.tsx'
import { Problem } from './states.tsx'

/** Tries the address as it is typed, saved or not. */
export function TestPage({ webhook }: { webhook: string }) {
  const action = useAction()
  const [tried, setTried] = useState<string | null>(null)
  const isSettled = tried === webhook && !action.busy

  function send(): void {
    setTried(webhook)
    action.run(() => call('testPage', { webhook: webhook.trim() }))
  }

  return (
    <div className="row wrap">
      <Button disabled={action.busy || !webhook.trim()} onClick={send}>
        Send a test page
      </Button>
      <output className="muted">
        {action.busy ? 'Sending…' : isSettled && !action.error && 'The webhook accepted it.'}
      </output>
      <Problem>{isSettled ? action.error : null}</Problem>
    </div>
  )
}
