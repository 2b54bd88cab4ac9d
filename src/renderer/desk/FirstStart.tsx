import type { ReactNode } from 'react'
import { DEFAULT_PROVIDER } from '../../shared/task/providers.ts'
import { Examples } from '../components/Examples.tsx'
import { Screen, Section } from '../components/layout.tsx'
import { useCall } from '../data/queries.ts'
import { providerRoute } from '../data/route.ts'

const STARTS = [
  {
    provider: 'ollama',
    title: 'Ollama',
    tag: 'No key',
    description: 'A model that Ollama runs on this computer. It costs nothing.',
    action: 'Use Ollama',
  },
  {
    provider: 'llama.cpp',
    title: 'llama.cpp',
    tag: 'No key',
    description: 'A model that llama-server runs on this computer. It costs nothing.',
    action: 'Use llama.cpp',
  },
  {
    provider: DEFAULT_PROVIDER,
    title: 'A hosted model',
    tag: 'Paid',
    description: 'Anthropic, OpenAI or OpenRouter with your key, or a server of your own.',
    action: 'Give a key',
  },
]

export function FirstStart({ actions }: { actions: ReactNode }) {
  const usual = useCall('settings', { withKey: false }).value?.settings.new_tasks
  return (
    <Screen
      title="Nothing has run yet"
      subtitle="Give an agent a folder and a job. Nightdesk keeps the limits and the record."
      actions={actions}
    >
      <Section title="Choose a model">
        <p className="muted prose">
          {usual ? (
            <>
              New tasks start with <code>{usual.model}</code> on {usual.provider}.{' '}
              <a href="#/new">Give it a job</a>, or choose another.
            </>
          ) : (
            'Your own jobs need a model. Pick where it runs, then choose one and test it.'
          )}
        </p>
        <ul className="examples">
          {STARTS.map(({ provider, title, tag, description, action }) => (
            <li key={provider} className="panel padded stack">
              <div className="row">
                <h3>{title}</h3>
                <span className="tag">{tag}</span>
              </div>
              <p className="muted">{description}</p>
              <a className="button" href={`#${providerRoute(provider)}`}>
                {action}
              </a>
            </li>
          ))}
        </ul>
      </Section>
      <Section title="Try an example">
        <p className="muted">
          These need no key and cost nothing. Each works on a copy of its own folder, with scripted replies
          and the real tools, guards and log.
        </p>
        <Examples />
      </Section>
    </Screen>
  )
}
