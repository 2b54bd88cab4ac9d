import { ChevronDown, ChevronRight } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { type DescribedChange, type FileChange, UNKEPT_WORDS, identityOf } from '../../../shared/log/files.ts'
import { formatCount } from '../../../shared/text/format.ts'
import type { Tone } from '../../components/Badge.tsx'
import { Exact, Well } from '../../components/Exact.tsx'
import { VirtualList } from '../../components/VirtualList.tsx'
import { ComparisonView } from './ComparisonView.tsx'
import './changes.css'

const ROW_ESTIMATE_PX = 35

export type ChangeWords = Record<DescribedChange['what'], string>

const DONE: ChangeWords = { added: 'Added', removed: 'Removed', changed: 'Changed', renamed: 'Renamed' }
const TONES: Record<DescribedChange['what'], Tone> = {
  added: 'green',
  removed: 'red',
  changed: 'blue',
  renamed: 'violet',
}

/** Why no copy of either side was kept, if that is so. */
export function whyUnkept({ before, after }: FileChange): string | undefined {
  const unkept = [before, after].find((entry) => entry?.kind === 'unkept')
  return unkept && UNKEPT_WORDS[unkept.why]
}

function Name({ change }: { change: DescribedChange }) {
  const { from, path, before, after } = change
  const why = whyUnkept(change)
  return (
    <span className="prose">
      <code>
        <Exact>{`${from ? `${from} → ` : ''}${path}${(after ?? before)?.kind === 'folder' ? '/' : ''}`}</Exact>
      </code>
      {why && <span className="toned" data-tone="amber">{` No copy is kept: ${why}`}</span>}
    </span>
  )
}

interface ChangeListProps<Change> {
  label: string
  changes: Change[]
  words?: ChangeWords
  /** A control at the end of a row. */
  renderAction?: (change: Change) => ReactNode
}

/** Each row opens to compare its two sides. A lone change starts open. */
export function ChangeList<Change extends DescribedChange>({
  label,
  changes,
  words = DONE,
  renderAction,
}: ChangeListProps<Change>) {
  const [chosen, setChosen] = useState<ReadonlyMap<string, boolean>>(new Map())
  function renderRow(change: Change) {
    const key = `${identityOf(change.after)} ${change.path}`
    const isOpen = chosen.get(key) ?? (changes.length === 1 && change.what !== 'renamed')
    return (
      <>
        <div className="row">
          <button
            type="button"
            className="change-toggle"
            aria-expanded={isOpen}
            onClick={() => setChosen(new Map(chosen).set(key, !isOpen))}
          >
            {isOpen ? <ChevronDown /> : <ChevronRight />}
            <span className="toned" data-tone={TONES[change.what]}>
              {words[change.what]}
            </span>{' '}
            <Name change={change} />
          </button>
          {renderAction?.(change)}
        </div>
        {isOpen && (
          <div className="comparison">
            <ComparisonView change={change} />
          </div>
        )}
      </>
    )
  }
  return (
    <VirtualList
      className="change-list"
      label={label}
      entries={changes}
      rowEstimatePx={ROW_ESTIMATE_PX}
      render={renderRow}
    />
  )
}

const MOST_SHOWN = 500

export function PathNotes({ notes }: { notes: { path: string; why: string }[] }) {
  const lines = notes.slice(0, MOST_SHOWN).map(({ path, why }) => `${path}: ${why}`)
  return (
    <Well className="path-notes">
      <Exact>{lines.join('\n')}</Exact>
      {notes.length > MOST_SHOWN && `\nand ${formatCount(notes.length - MOST_SHOWN)} more`}
    </Well>
  )
}
