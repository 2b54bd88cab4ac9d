import { type Range, defaultRangeExtractor, useVirtualizer } from '@tanstack/react-virtual'
import { ArrowDown } from 'lucide-react'
import { type UIEvent, useLayoutEffect, useMemo, useRef, useState } from 'react'
import { Button } from '../../components/Button.tsx'
import { SIDE_LOOP } from '../../../shared/log/loop-state.ts'
import { deliveryOf } from '../../../shared/views/delivery.ts'
import { Exact } from '../../components/Exact.tsx'
import { Empty } from '../../components/states.tsx'
import type { Feed } from '../feed.ts'
import { EVERYTHING, byItem, itemIn, labelOf, rowsUnder } from '../filter/filter.ts'
import { FlagsUnder } from '../flags/FlagNote.tsx'
import type { Review } from '../flags/review.ts'
import type { Playhead } from '../playhead.ts'
import { DraftLine, EventLine, NoteLine, StepLine } from './rows.tsx'
import { isNote, itemOf, stepRowOf } from './transcript.ts'
import './transcript.css'

const ROW_ESTIMATE_PX = 56
/** Within this of the end counts as being at it. */
const TAIL_PX = 24

/** Centred on `place`, unless that is in it already. */
function reaching(range: Range, place: number): Range {
  if (place >= range.startIndex && place <= range.endIndex) return range
  const half = Math.ceil((range.endIndex - range.startIndex) / 2)
  return { ...range, startIndex: place - half, endIndex: place + half }
}

interface TranscriptProps {
  feed: Feed
  playhead: Playhead
  review: Review
  /** Key the view by it. */
  filter: string
  /** The steps that it leaves. */
  steps: number[] | null
  onFilter: (filter: string) => void
}

export function TranscriptView({ feed, playhead, review, filter, steps, onFilter }: TranscriptProps) {
  const { record, drafts } = feed
  const { state } = record
  const item = itemIn(filter)
  const rows = useMemo(() => rowsUnder(feed.record, filter, steps), [feed, filter, steps])
  const streaming = drafts
    .filter(({ loop, thinking, text, output }) => (!steps || loop === item) && (thinking || text || output))
    .toSorted((one, other) => one.loop.localeCompare(other.loop))
  const scroller = useRef<HTMLDivElement>(null)
  const lastTop = useRef(0)
  // Which return to live the reader scrolled away from; the next one follows the tail again.
  const [leftAt, setLeftAt] = useState<number | null>(null)
  const isLive = playhead.step === null
  const following = isLive && leftAt !== playhead.returns
  const count = rows.length + streaming.length
  const chosenRow = stepRowOf(record, playhead.step ?? 0)
  const chosenPlace = chosenRow ? rows.indexOf(chosenRow) : -1
  // A filter may leave the playhead's step out, and the view then goes to where it would be.
  const nearPlace = chosenRow
    ? Math.max(
        0,
        rows.findLastIndex(({ seq }) => seq <= chosenRow.seq),
      )
    : -1
  const scrolledTo = useRef(-1)

  // oxlint-disable-next-line react/incompatible-library -- Only matters to the React Compiler, which is not used.
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_ESTIMATE_PX,
    overscan: 3,
    // A scroll is reported a frame late, and until then the rows to draw are those where it is going.
    rangeExtractor: (range) =>
      defaultRangeExtractor(
        nearPlace < 0 || nearPlace === scrolledTo.current ? range : reaching(range, nearPlace),
      ),
    useFlushSync: false,
  })
  const height = virtualizer.getTotalSize()
  const viewportHeight = virtualizer.scrollRect?.height
  const lastSeq = playhead.step === null ? Infinity : (state.steps[playhead.step - 1]?.lastSeq ?? 0)

  useLayoutEffect(() => {
    if (following && viewportHeight) scroller.current?.scrollTo({ top: height })
  }, [following, height, viewportHeight])

  useLayoutEffect(() => {
    if (nearPlace < 0) return
    const { startIndex = 0, endIndex = -1 } = virtualizer.range ?? {}
    const isNear = nearPlace >= startIndex && nearPlace <= endIndex
    virtualizer.scrollToIndex(nearPlace, { align: isNear ? 'auto' : 'center' })
  }, [nearPlace, virtualizer])

  function onScroll({
    currentTarget: { scrollTop, scrollHeight, clientHeight },
  }: UIEvent<HTMLElement>): void {
    const atTail = scrollHeight - scrollTop - clientHeight < TAIL_PX
    if (atTail && scrollTop > lastTop.current) setLeftAt(null)
    else if (!atTail && scrollTop < lastTop.current) setLeftAt(playhead.returns)
    lastTop.current = scrollTop
    scrolledTo.current = nearPlace
  }

  return (
    <div className="transcript-tab">
      {steps && count === 0 && (
        <Empty title={state.ending || feed.saved ? 'No such step' : 'No such step yet'}>
          <p>
            Nothing in this run comes under “<Exact>{labelOf(filter)}</Exact>”.
          </p>
          <Button onClick={() => onFilter(EVERYTHING)}>Show the whole run</Button>
        </Empty>
      )}
      <div
        ref={scroller}
        className="virtual-list transcript"
        onScroll={onScroll}
        onWheel={({ deltaY, currentTarget }) =>
          deltaY < 0 && currentTarget.scrollTop > 0 && setLeftAt(playhead.returns)
        }
      >
        <ol className="transcript-rows" style={{ height }}>
          {virtualizer.getVirtualItems().map(({ index, start }) => {
            const row = rows[index]
            const draft = streaming[index - rows.length]
            const later = (row?.seq ?? Number.MAX_VALUE) > lastSeq
            const owner = !item && (row ? itemOf(row) : draft?.loop)
            return (
              <li
                key={index}
                ref={virtualizer.measureElement}
                className="line"
                data-index={index}
                data-later={later}
                aria-current={index === chosenPlace ? 'step' : undefined}
                aria-posinset={index + 1}
                aria-setsize={count}
                style={{ top: start }}
              >
                {owner && (
                  <button
                    type="button"
                    className="line-item truncate"
                    title={`Show only this ${owner.startsWith(SIDE_LOOP) ? 'conversation' : 'item'}`}
                    onClick={() => onFilter(byItem(owner))}
                  >
                    <Exact>{owner.startsWith(SIDE_LOOP) ? 'Side conversation' : owner}</Exact>
                  </button>
                )}
                {row?.type === 'step' && (
                  <StepLine row={row} ended={state.ending !== null} later={later} onChoose={playhead.goTo} />
                )}
                {row?.type === 'step' && <FlagsUnder step={row.reply.step} review={review} />}
                {row && isNote(row) && (
                  <NoteLine row={row} delivery={deliveryOf(state, row, later ? undefined : playhead.shown)} />
                )}
                {row && row.type !== 'step' && !isNote(row) && <EventLine row={row} />}
                {draft && <DraftLine draft={draft} />}
              </li>
            )
          })}
        </ol>
      </div>
      {isLive && !following && !state.ending && !feed.saved && (
        <Button className="transcript-follow" onClick={playhead.goLive}>
          <ArrowDown /> Follow the run
        </Button>
      )}
    </div>
  )
}
