import { Check, Flag, Image } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { formatCount } from '../../../shared/text/format.ts'
import type { Reading, Source, WrittenValue } from '../../../shared/views/evidence.ts'
import { Button } from '../../components/Button.tsx'
import { Exact, ExactCode } from '../../components/Exact.tsx'
import { StepLink } from '../../components/StepLink.tsx'
import { PictureList } from '../Pictures.tsx'
import './evidence.css'

const GROUPS_AT_ONCE = 20
const LOOKS = {
  text: { tone: 'green', Icon: Check },
  pictures: { tone: 'blue', Icon: Image },
  none: { tone: 'amber', Icon: Flag },
}

/** Values that came from the same pictures, or that have no source, are shown together. Those without come first. */
function groupValues(values: WrittenValue[]): { source: WrittenValue['source']; texts: string[] }[] {
  const sorted = values.toSorted((a, b) => Number(!!a.source) - Number(!!b.source))
  const groups = Map.groupBy(sorted, ({ source }) => JSON.stringify(source))
  return [...groups.values()].map((group) => ({
    source: group[0]?.source ?? null,
    texts: [...new Set(group.map(({ text }) => text))],
  }))
}

function Where({ run, reading: { label, step } }: { run: string; reading: Reading }) {
  return (
    <span className="muted">
      <Exact>{label}</Exact>
      {step !== undefined && (
        <>
          , <StepLink run={run} step={step} />
        </>
      )}
    </span>
  )
}

function SourceView({ run, source }: { run: string; source: Source }) {
  if (source.kind === 'text')
    return (
      <>
        <Where run={run} reading={source} />
        <p className="source-line mono prose">
          <Exact>{source.before.replace(/^.*\n/s, '')}</Exact>
          <mark>
            <Exact>{source.match}</Exact>
          </mark>
          <Exact>{source.after.replace(/\r?\n.*/s, '')}</Exact>
        </p>
      </>
    )
  return (
    <>
      in no text, so compare with the picture.
      {source.readings.map((reading, index) => (
        <div key={index}>
          <Where run={run} reading={reading} />
          <PictureList pictures={reading.pictures} subject={reading.label} size="full" />
        </div>
      ))}
    </>
  )
}

interface ValueListProps {
  run: string
  values: WrittenValue[]
  /** Shown under the values that have no source. */
  doubt?: ReactNode
}

export function ValueList({ run, values, doubt }: ValueListProps) {
  const [shown, setShown] = useState(GROUPS_AT_ONCE)
  const groups = groupValues(values)
  return (
    <>
      <ul className="values stack" aria-label="Values written">
        {groups.slice(0, shown).map(({ source, texts }, index) => {
          const { tone, Icon } = LOOKS[source?.kind ?? 'none']
          return (
            <li key={index} data-tone={tone}>
              <Icon className="toned" />
              <div>
                <ExactCode className="value">{texts.join('  ')}</ExactCode>{' '}
                {source ? (
                  <SourceView run={run} source={source} />
                ) : (
                  <>
                    <strong className="toned">No source. It may be calculated, or made up.</strong>
                    {doubt}
                  </>
                )}
              </div>
            </li>
          )
        })}
      </ul>
      {groups.length > shown && (
        <Button onClick={() => setShown(shown + GROUPS_AT_ONCE)}>
          Show more ({formatCount(groups.length - shown)} left)
        </Button>
      )}
    </>
  )
}
