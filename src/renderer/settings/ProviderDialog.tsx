import { useState } from 'react'
import {
  type ProtocolName,
  type ProviderView,
  providerNameSchema,
  providerSettingsSchema,
} from '../../shared/task/providers.ts'
import { isSameData } from '../../shared/task/merge.ts'
import { Button } from '../components/Button.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { Choices, Field, submitting } from '../components/Field.tsx'
import { Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { useAction } from '../data/queries.ts'
import { refreshSettings } from './saving.ts'

export const PROTOCOL_LABELS: Record<ProtocolName, string> = {
  anthropic: 'Anthropic Messages',
  openai: 'Chat Completions',
  responses: 'OpenAI Responses',
  ollama: 'Ollama',
}

const VARIABLE = /^\$\{\w+\}$/

interface ProviderDialogProps {
  /** Left out to add one. */
  provider?: ProviderView
  /** The names that a new one cannot have. */
  taken?: string[]
  onAdded?: (name: string) => void
  onClose: () => void
}

function keyHint(provider: ProviderView | undefined): string {
  if (provider?.key === 'settings' && !provider.saved?.key)
    return 'The settings file has a key written out, which stays unless you change the address or name a variable here.'
  return 'Optional. The environment variable that holds the key, as ${NAME}. Leave it empty to use the keychain, or no key.'
}

export function ProviderDialog({ provider, taken = [], onAdded, onClose }: ProviderDialogProps) {
  const [saved] = useState(provider?.saved)
  const isBuiltIn = provider?.isBuiltIn ?? false
  const [shown] = useState({
    name: provider?.name ?? '',
    api: saved?.api ?? (isBuiltIn ? '' : 'openai'),
    url: saved?.url ?? '',
    key: saved?.key ?? '',
    window: String(saved?.window ?? ''),
  })
  const [typed, setTyped] = useState(shown)
  const [problems, setProblems] = useState<Record<string, string | undefined>>({})
  const action = useAction()

  const field = (part: keyof typeof typed) => ({
    value: typed[part],
    problem: problems[part],
    onChange(text: string) {
      setTyped({ ...typed, [part]: text })
      setProblems({ ...problems, [part]: undefined })
    },
  })

  function save(): void {
    const { name = '', ...draft } = Object.fromEntries(
      Object.entries(typed).flatMap(([part, text]) => (text.trim() ? [[part, text.trim()]] : [])),
    )
    const entry = providerSettingsSchema.safeParse(draft)
    const found = new Map(entry.error?.issues.map(({ path, message }) => [String(path[0]), message]))
    const nameIssue = providerNameSchema.safeParse(name).error?.issues[0]
    if (nameIssue) found.set('name', nameIssue.message)
    if (taken.includes(name)) found.set('name', 'is already listed')
    if (!isBuiltIn && !draft.url) found.set('url', 'must be given')
    // A key that was pasted here would be written to the settings file as plain text.
    if (draft.key && !VARIABLE.test(draft.key))
      found.set('key', 'must name a variable, such as ${OFFICE_KEY}, and not be the key itself')
    setProblems(Object.fromEntries(found))
    if (!entry.success || found.size > 0) return
    action.run(async () => {
      await call('saveProvider', { name, draft: entry.data, base: saved ?? null })
      onClose()
      refreshSettings()
      onAdded?.(name)
    })
  }

  return (
    <Dialog
      title={provider ? `Change ${provider.name}` : 'Add a provider'}
      isEdited={!isSameData(typed, shown)}
      onClose={onClose}
    >
      <form className="stack" onSubmit={submitting(save)}>
        {!provider && (
          <Field {...field('name')} label="Name" hint="Tasks name it by this, such as office." first />
        )}
        <Field
          {...field('url')}
          label="Address"
          placeholder={isBuiltIn && !saved?.url ? provider?.url : undefined}
          hint={
            provider?.urlVariable
              ? `Leave it empty to go by ${provider.urlVariable}.`
              : isBuiltIn
                ? 'Leave it empty for the usual one. A key in the keychain stays with the server that it was saved for.'
                : 'Such as http://gpu.example:8000, with or without /v1.'
          }
          first={provider && true}
        />
        {!isBuiltIn && (
          <div className="stack field">
            <span>Protocol</span>
            <Choices
              label="Protocol"
              value={typed.api}
              options={PROTOCOL_LABELS}
              onChange={(api) => setTyped({ ...typed, api })}
            />
            <p className="muted">
              Most servers that call themselves OpenAI-compatible speak Chat Completions.
            </p>
          </div>
        )}
        <Field {...field('key')} label="Key variable" hint={keyHint(provider)} />
        <Field
          {...field('window')}
          label="Window, in tokens"
          hint={
            [typed.name, typed.api].includes('ollama')
              ? 'Optional. Ollama is asked for this window. A larger one takes more memory.'
              : 'Optional. How much its models can read at once, if the server does not say.'
          }
        />
        <Problem>{action.error}</Problem>
        <div className="row">
          <Button type="submit" primary disabled={action.busy}>
            Save provider
          </Button>
          <Button onClick={onClose}>Cancel</Button>
        </div>
      </form>
    </Dialog>
  )
}
