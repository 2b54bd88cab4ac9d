import { ChevronRight, TriangleAlert } from 'lucide-react'
import { useEffect, useRef, useState } from 'react'
import type { KeychainState, ProviderView } from '../../shared/task/providers.ts'
import { formatCount } from '../../shared/text/format.ts'
import { Label } from '../components/Badge.tsx'
import { Button } from '../components/Button.tsx'
import { ConfirmDialog } from '../components/Dialog.tsx'
import { Warning } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { PROTOCOL_LABELS, ProviderDialog } from './ProviderDialog.tsx'
import { ProviderKey, keyStatus } from './ProviderKey.tsx'
import { ProviderModel } from './ProviderModel.tsx'
import { refreshSettings } from './saving.ts'

const LOCAL_STARTS = new Map([
  [
    'ollama',
    <>
      Start Ollama, and fetch a model that can call tools with <code>ollama pull</code>. Then list its models
      below.
    </>,
  ],
  [
    'llama.cpp',
    <>
      Start <code>llama-server --jinja -m MODEL.gguf</code> with a model that can call tools. Then list its
      models below.
    </>,
  ],
])

interface ProviderProps {
  provider: ProviderView
}

function RemoveDialog({ provider, onClose }: ProviderProps & { onClose: () => void }) {
  const { name, isBuiltIn } = provider
  const verb = isBuiltIn ? 'Reset' : 'Remove'

  async function remove(): Promise<void> {
    await call('removeProvider', { name })
    onClose()
    refreshSettings()
  }

  return (
    <ConfirmDialog title={`${verb} ${name}?`} verb={`${verb} the provider`} job={remove} onClose={onClose}>
      <p>
        Its entry is taken out of the settings file.{' '}
        {isBuiltIn
          ? 'Tasks that name it will use its usual address and key.'
          : 'Tasks that name it cannot start or resume until it is added again.'}
      </p>
    </ConfirmDialog>
  )
}

function Address({ provider }: ProviderProps) {
  const { url, urlVariable, api, isBuiltIn, saved } = provider
  const [dialog, setDialog] = useState<'change' | 'remove' | null>(null)
  const close = (): void => setDialog(null)
  return (
    <div className="row wrap spread">
      <p>
        Requests go to <code>{url}</code>
        <span className="muted">
          {urlVariable && ` · set by ${urlVariable}`}
          {!isBuiltIn && ` · ${PROTOCOL_LABELS[api]}`}
          {saved?.window && ` · a window of ${formatCount(saved.window)} tokens`}
        </span>
      </p>
      <div className="row">
        <Button onClick={() => setDialog('change')}>Change…</Button>
        {(saved || !isBuiltIn) && (
          <Button onClick={() => setDialog('remove')}>{isBuiltIn ? 'Reset…' : 'Remove…'}</Button>
        )}
      </div>
      {dialog === 'change' && <ProviderDialog provider={provider} onClose={close} />}
      {dialog === 'remove' && <RemoveDialog provider={provider} onClose={close} />}
    </div>
  )
}

interface ProviderRowProps extends ProviderProps {
  keychain: KeychainState | null
  /** The models that the settings give a price. */
  priced: string[]
  /** Set if new tasks start on this provider. */
  usualModel: string | undefined
  /** A link led to it, so it opens and comes into view. */
  isWanted: boolean
}

export function ProviderRow({ provider, keychain, priced, usualModel, isWanted }: ProviderRowProps) {
  const { name, url, api, problem } = provider
  const row = useRef<HTMLDetailsElement>(null)
  const [open, setOpen] = useState(isWanted)
  const localStart = LOCAL_STARTS.get(name)

  useEffect(() => {
    if (!isWanted || !row.current) return
    row.current.open = true
    row.current.scrollIntoView()
    row.current.querySelector('summary')?.focus()
  }, [isWanted])

  return (
    <details
      ref={row}
      className="provider"
      aria-label={name}
      open={open}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary className="row">
        <ChevronRight />
        <span className="row">
          <strong className="truncate">{name}</strong>
          {usualModel !== undefined && <span className="tag">New tasks</span>}
        </span>
        <code className="muted truncate">{url}</code>
        {problem ? (
          <Label tone="amber" Icon={TriangleAlert} label="Cannot be used" />
        ) : (
          <span className="muted">{keyStatus(provider, keychain)}</span>
        )}
      </summary>
      {open && (
        <div className="stack">
          {problem && <Warning>{problem}</Warning>}
          <Address provider={provider} />
          {localStart && <p className="muted">{localStart}</p>}
          <ProviderKey provider={provider} keychain={keychain} />
          {/* What another server listed, or how its test went, says nothing of this one. */}
          <ProviderModel key={`${api} ${url}`} provider={provider} priced={priced} usualModel={usualModel} />
        </div>
      )}
    </details>
  )
}
