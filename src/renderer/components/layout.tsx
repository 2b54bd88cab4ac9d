import type { ReactNode } from 'react'
import { Long } from './rationed.tsx'
import './components.css'

interface ScreenProps {
  title: string
  /** Shown beside the title. */
  labels?: ReactNode
  subtitle?: ReactNode
  actions?: ReactNode
  className?: string
  children?: ReactNode
}

export function Screen({ title, labels, subtitle, actions, className = '', children }: ScreenProps) {
  return (
    <div className={`stack screen-body ${className}`}>
      <header className="page-header">
        <div>
          <div className="row">
            <h1 className="truncate" title={title}>
              <Long>{title}</Long>
            </h1>
            {labels}
          </div>
          {subtitle && <p className="muted truncate">{subtitle}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </div>
  )
}

export function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section className="stack">
      <h2 className="caption">{title}</h2>
      {children}
    </section>
  )
}

export function Panel({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section className="panel padded stack" aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  )
}

export function Facts({
  facts,
  className = 'facts',
}: {
  facts: Record<string, ReactNode>
  className?: string
}) {
  return (
    <dl className={className}>
      {Object.entries(facts).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  )
}
