import type { ReactNode } from 'react'
import type { Preview } from '../../shared/api/preview.ts'
import type { Briefing } from '../../shared/api/tasks.ts'
import { Exact, ExactText } from '../components/Exact.tsx'
import { Caution } from '../components/states.tsx'

function Part({
  title,
  lines = [],
  children,
}: {
  title: string
  lines?: (string | undefined)[]
  children?: ReactNode
}) {
  const said = [...new Set(lines.flatMap((line) => line ?? []))]
  if (said.length === 0 && !children) return null
  return (
    <div>
      <h3 className="caption">{title}</h3>
      {said.map((line) => (
        <ExactText key={line} className="prose">
          {line}
        </ExactText>
      ))}
      {children}
    </div>
  )
}

/** The briefing needs a task that can start. The preview needs only one that can be read. */
export function PreviewView({ preview, briefing }: { preview?: Preview | null; briefing?: Briefing | null }) {
  const { sample, table, starts } = preview ?? {}
  return (
    <>
      {[...(preview?.obstacles ?? []), ...(briefing?.warnings ?? [])].map((warning) => (
        <Caution key={warning}>{warning}</Caution>
      ))}
      <Part title="What it has to do" lines={[...(preview?.files ?? []), briefing?.items]} />
      {sample && (
        <Part title="A name, with made-up values">
          <p className="prose">
            <Exact>{sample.from}</Exact> becomes{' '}
            <strong>
              <Exact>{sample.to}</Exact>
            </strong>
          </p>
        </Part>
      )}
      {table && (
        <Part title={table.isNew ? `A new table, ${table.name}` : `More rows in ${table.name}`}>
          <ul className="headings" aria-label="Headings">
            {table.headings.map((heading, place) => (
              <li key={place}>
                <Exact>{heading}</Exact>
              </li>
            ))}
          </ul>
        </Part>
      )}
      {starts && <Part title={`The next starts, in ${starts.zone} time`} lines={starts.times} />}
      <Part title="The most that it can cost" lines={briefing ? [briefing.cost, preview?.ceiling] : []} />
      <Part title="What will be checked" lines={preview?.checked} />
      <Part title="What will not be checked" lines={preview?.unchecked} />
      <Part title="What it can reach" lines={briefing?.reach} />
      {briefing && (
        <Part
          title="What will ask you first"
          lines={briefing.asks.length > 0 ? briefing.asks : ['Nothing.']}
        />
      )}
    </>
  )
}
