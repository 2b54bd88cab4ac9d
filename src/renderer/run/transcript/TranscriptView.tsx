import { useVirtualizer } from '@tanstack/react-virtual'
import { ArrowDown } from 'lucide-react'
import { type UIEvent, useLayoutEffect, useMemo, useRef, useState } from 'react'
import { Button } from '../../components/Button.tsx'
import { SIDE_LOOP } from '../../../shared/log/state.ts'
import { Exact, ExactCode } from '../../components/Exact.tsx'
import type { Feed } from '../feed.ts'
import { FlagNote } from '../flags/FlagNote.tsx'
import type { Review } from '../flags/review.ts'
import type { Playhead } from '../playhead.ts'
import { DraftLine, EventLine, StepLine } from './rows.tsx'
import { itemOf, rowsOfItem, stepRowOf } from './transcript.ts'
import './transcript.css'

const ROW_ESTIMATE_PX = 60
/** Within this of the end counts as being at it. */
const TAIL_PX = 24

interface TranscriptProps {
  feed: Feed
  playhead: Playhead
  review: Review
  /** Shows this item's own transcript alone. Key the view by it. */
  item: string | null
  onChooseItem: (item: string | null) => void
}

export function TranscriptView({ feed, playhead, review, item, onChooseItem }: TranscriptProps) {
  const { record, drafts } = feed
  const { state } = record
  const rows = useMemo(() => (item === null ? feed.record.rows : rowsOfItem(feed.record, item)), [feed, item])
  const streaming = drafts
    .filter(
      ({ loop, thinking, text, output }) => (item === null || loop === item) && (thinking || text || output),
    )
    .toSorted((one, other) => one.loop.localeCompare(other.loop))
  const scroller = useRef<HTMLDivElement>(null)
  const lastTop = useRef(0)
  // Which return to live the reader scrolled away from; the next one follows the tail again.
  const [leftAt, setLeftAt] = useState<number | null>(null)
  const isLive = playhead.step === null
  const following = isLive && leftAt !== playhead.returns
  const count = rows.length + streaming.length

  // oxlint-disable-next-line react/incompatible-library -- Only matters to the React Compiler, which is not used.
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_ESTIMATE_PX,
    overscan: 6,
    useFlushSync: false,
  })
  const height = virtualizer.getTotalSize()
  const viewportHeight = virtualizer.scrollRect?.height
  const chosenRow = stepRowOf(record, playhead.step ?? 0)
  const chosenPlace = chosenRow ? rows.indexOf(chosenRow) : -1
  const lastSeq = playhead.step === null ? Infinity : (state.steps[playhead.step - 1]?.lastSeq ?? 0)

  useLayoutEffect(() => {
    if (following && viewportHeight) scroller.current?.scrollTo({ top: height })
  }, [following, height, viewportHeight])

  useLayoutEffect(() => {
    if (chosenPlace < 0) return
    const { startIndex = 0, endIndex = -1 } = virtualizer.range ?? {}
    const isNear = chosenPlace >= startIndex && chosenPlace <= endIndex
    virtualizer.scrollToIndex(chosenPlace, { align: isNear ? 'auto' : 'center' })
  }, [chosenPlace, virtualizer])

  function onScroll({
    currentTarget: { scrollTop, scrollHeight, clientHeight },
  }: UIEvent<HTMLElement>): void {
    const atTail = scrollHeight - scrollTop - clientHeight < TAIL_PX
    if (atTail && scrollTop > lastTop.current) setLeftAt(null)
    else if (!atTail && scrollTop < lastTop.current) setLeftAt(playhead.returns)
    lastTop.current = scrollTop
  }

  return (
    <div className="transcript-tab">
      {item !== null && (
        <div className="row transcript-scope">
          <p className="truncate">
            {item.startsWith(SIDE_LOOP) ? (
              'A side conversation of the agent’s'
            ) : (
              <>
                The transcript of <ExactCode>{item}</ExactCode>
              </>
            )}
          </p>
          <Button className="push" onClick={() => onChooseItem(null)}>
            {item.startsWith(SIDE_LOOP) ? 'Show the whole run' : 'Show every item'}
          </Button>
        </div>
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
            const owner = item === null && (row ? itemOf(row) : draft?.loop)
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
                    onClick={() => onChooseItem(owner)}
                  >
                    <Exact>{owner.startsWith(SIDE_LOOP) ? 'Side conversation' : owner}</Exact>
                  </button>
                )}
                {row?.type === 'step' && (
                  <StepLine row={row} ended={state.ending !== null} later={later} onChoose={playhead.goTo} />
                )}
                {row?.type === 'step' &&
                  review
                    .at(row.reply.step)
                    .map((flag, place) => (
                      <FlagNote key={place} flag={flag} isSeen={review.isSeen(flag)} isUnderCall />
                    ))}
                {row && row.type !== 'step' && <EventLine row={row} />}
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
