import { useState } from 'react'
import { call } from '../data/api.ts'
import { useAction } from '../data/queries.ts'
import { Button } from './Button.tsx'
import { Problem } from './states.tsx'

interface Props {
  webhook: string
  replies: string
  /** For a task, whose empty fields keep what Settings says. */
  withSettings?: boolean
}

/** Tries the addresses as they are typed, saved or not. */
export function TestPage({ webhook, replies, withSettings }: Props) {
  const action = useAction()
  const [tried, setTried] = useState<string | null>(null)
  const [hasReplied, setHasReplied] = useState(false)
  const typed = `${webhook} ${replies}`
  const isSettled = tried === typed && !action.busy
  const success = `The webhook accepted it${hasReplied ? ', and a reply came back' : ''}.`

  function send(): void {
    const addresses = { webhook: webhook.trim() || undefined, replies: replies.trim() || undefined }
    setTried(typed)
    action.run(async () => setHasReplied((await call('testPage', { ...addresses, withSettings })).replied))
  }

  return (
    <div className="row wrap">
      <Button disabled={action.busy || !typed.trim()} onClick={send}>
        Send a test page
      </Button>
      <output className="muted">{action.busy ? 'Sending…' : isSettled && !action.error && success}</output>
      <Problem>{isSettled ? action.error : null}</Problem>
    </div>
  )
}
