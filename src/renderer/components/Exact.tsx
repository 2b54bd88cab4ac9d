import type { ReactNode } from 'react'
import { INVISIBLE, showInvisible } from '../../shared/format.ts'

const INVISIBLE_RUN = new RegExp(`((?:${INVISIBLE.source}){1,100})`, 'u')

/** Past this many, invisible characters are still spelled out but no longer highlighted. */
const MOST_HIGHLIGHTS = 500

/** Text with nothing hidden: invisible and direction-changing characters appear by their code points. */
export function Exact({ children }: { children: string }) {
  const parts = children.split(INVISIBLE_RUN)
  if (parts.length > MOST_HIGHLIGHTS * 2) return showInvisible(children)
  return parts.map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <mark key={index} className="invisible">
        {showInvisible(part)}
      </mark>
    ),
  )
}

/** A box for long text. It takes the focus so that a keyboard can scroll it. */
export function Well({ className = '', children }: { className?: string; children: ReactNode }) {
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex
    <div className={`well mono ${className}`} tabIndex={0}>
      {children}
    </div>
  )
}

export function ExactBlock({ children }: { children: string }) {
  return (
    <Well>
      <Exact>{children}</Exact>
    </Well>
  )
}
