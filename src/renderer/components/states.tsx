import { CircleAlert, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from './Button.tsx'
import { Long } from './rationed.tsx'

export function Problem({ children }: { children: string | null | undefined }) {
  if (!children) return null
  return (
    <p className="notice" data-tone="red" role="alert">
      <CircleAlert /> {children}
    </p>
  )
}

export function Warning({ children }: { children: string }) {
  return (
    <p className="notice" data-tone="amber">
      <TriangleAlert /> <Long>{children}</Long>
    </p>
  )
}

/** A warning that must not be read past. */
export function Caution({ children }: { children: string }) {
  return (
    <div className="caution" role="note">
      <Warning>{children}</Warning>
    </div>
  )
}

export function LockedKeychain({ onRetry }: { onRetry: () => void }) {
  return (
    <div className="row wrap">
      <Warning>The keychain is locked, or does not answer. Unlock it, then ask it again.</Warning>
      <Button className="push" onClick={onRetry}>
        Ask again
      </Button>
    </div>
  )
}

export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children}
    </div>
  )
}

/** Stands in for something that is loading, or that failed to. */
export function Pending({ error, retry }: { error: string | undefined; retry: () => void }) {
  if (!error) return <output className="empty loading">Loading…</output>
  return (
    <Empty title="This could not be loaded">
      <Problem>{error}</Problem>
      <Button onClick={retry}>Try again</Button>
    </Empty>
  )
}
