import { ChevronFirst, ChevronLast, ChevronLeft, ChevronRight } from 'lucide-react'
import { useDeferredValue, useMemo, useState } from 'react'
import type { EventOf } from '../../../shared/log/events.ts'
import { formatCount, plural } from '../../../shared/text/format.ts'
import { IconButton } from '../../components/Button.tsx'
import { Dialog } from '../../components/Dialog.tsx'
import { Exact, Well } from '../../components/Exact.tsx'
import { Pending } from '../../components/states.tsx'
import { useCall } from '../../data/queries.ts'
import { useIsSaved } from '../../sharing/saved.ts'
import { partsOf } from './parts.ts'

/** Only one part is drawn at a time, since laying out megabytes would freeze the console. */
const PART_LENGTH = 20_000

const reveal = (mark: HTMLElement | null): void => mark?.scrollIntoView({ block: 'center' })

/** Scrolls to the first match. Key it by that and by the part. */
function Part({ body, wanted }: { body: string; wanted: RegExp | null }) {
  const { index = body.length, 0: match = '' } = wanted?.exec(body) ?? {}
  return (
    <Well>
      <Exact>{body.slice(0, index)}</Exact>
      {match && (
        <mark ref={reveal}>
          <Exact>{match}</Exact>
        </mark>
      )}
      <Exact>{body.slice(index + match.length)}</Exact>
    </Well>
  )
}

export function Parts({ text }: { text: string }) {
  const [search, setSearch] = useState('')
  const [asked, setAsked] = useState(0)
  const typed = useDeferredValue(search)
  const wanted = useMemo(
    () => (typed ? new RegExp(typed.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i') : null),
    [typed],
  )
  const parts = useMemo(() => partsOf(text, PART_LENGTH).map((body, index) => ({ body, index })), [text])
  const found = useMemo(
    () => (wanted ? parts.filter(({ body }) => wanted.test(body)) : parts),
    [parts, wanted],
  )
  const last = found.length - 1
  const place = Math.max(0, Math.min(asked, last))
  const part = found[place]
  const moves = [
    { label: 'First part', Icon: ChevronFirst, to: 0 },
    { label: 'Previous part', Icon: ChevronLeft, to: place - 1 },
    { label: 'Next part', Icon: ChevronRight, to: place + 1 },
    { label: 'Last part', Icon: ChevronLast, to: last },
  ]
  return (
    <>
      <div className="row wrap whole-output">
        {moves.map(({ label, Icon, to }) => (
          <IconButton key={label} label={label} Icon={Icon} onClick={() => setAsked(to)} />
        ))}
        <input
          className="input"
          type="search"
          aria-label="Show only parts that contain"
          placeholder="Show only parts that contain…"
          value={search}
          onChange={(event) => {
            setSearch(event.target.value)
            setAsked(0)
          }}
        />
      </div>
      <output className="muted">
        {part && `Part ${formatCount(part.index + 1)} of ${formatCount(parts.length)}. `}
        {wanted ? `Found in ${plural(found.length, 'part')}.` : `${plural(text.length, 'character')} in all.`}
      </output>
      <div className="whole-part">
        <Part key={`${part?.index} ${typed}`} body={part?.body ?? ''} wanted={wanted} />
      </div>
    </>
  )
}

export function WholeOutput({
  run,
  result,
  onClose,
}: {
  run: string
  result: EventOf<'call.finished'>
  onClose: () => void
}) {
  const { value, error, reload } = useCall(useIsSaved() ? 'savedOutput' : 'output', { run, seq: result.seq })
  const problem = value === null ? 'The log has no such result.' : error
  return (
    <Dialog title={`The whole result, from step ${formatCount(result.step)}`} onClose={onClose}>
      {typeof value === 'string' ? <Parts text={value} /> : <Pending error={problem} retry={reload} />}
    </Dialog>
  )
}
