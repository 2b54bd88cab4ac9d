import { Button } from '../components/Button.tsx'
import { Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { refreshDesk } from '../data/desk.ts'
import { useAction } from '../data/queries.ts'

export function DismissButton({ run, disabled }: { run: string; disabled: boolean }) {
  const action = useAction()
  const dismiss = (): void => action.run(() => call('dismiss', { run }).then(refreshDesk))
  return (
    <>
      <Button className="push quiet" disabled={disabled || action.busy} onClick={dismiss}>
        Dismiss
      </Button>
      <Problem>{action.error}</Problem>
    </>
  )
}
