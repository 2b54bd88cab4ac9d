import { ArrowLeft, Keyboard, Undo2 } from 'lucide-react'
import { useEffect, useRef, useState } from 'react'
import type { Item } from '../../shared/log/ledger.ts'
import type { ItemRules } from '../../shared/task/checks.ts'
import { formatCount } from '../../shared/text/format.ts'
import { Button } from '../components/Button.tsx'
import { Empty, Pending, Problem } from '../components/states.tsx'
import { COMMAND } from '../components/window.ts'
import { Long } from '../components/rationed.tsx'
import { call } from '../data/api.ts'
import { overlay } from '../data/overlay.ts'
import { queries, useAction } from '../data/queries.ts'
import { replaceRoute, reviewRoute, runRoute } from '../data/route.ts'
import { type Feed, useFeed } from '../run/feed.ts'
import { IsSaved } from '../sharing/saved.ts'
import { MissingFolder } from '../run/MissingFolder.tsx'
import { Finished } from './Finished.tsx'
import { ItemPane } from './ItemPane.tsx'
import { keepFocus, useChords } from './keys.ts'
import { type Entry, isOpen, isUrgent, nextOpen, queueOf } from './queue.ts'
import { QueueList } from './QueueList.tsx'
import { scanQuery } from './scans.ts'
import { useTypedValues } from './typed.ts'
import './review.css'

function whyLocked({ saved, record: { state } }: Feed): string | undefined {
  if (saved) return 'This is a saved log, which has no folder to correct.'
  if (state.start.trialOf) return 'This was a trial on a copy, so there is nothing to correct.'
  return state.ending
    ? undefined
    : 'The run is still working in this folder. You can correct its items once it has ended.'
}

function Progress({ label, entries }: { label: string; entries: Entry[] }) {
  const done = entries.filter((entry) => !isOpen(entry)).length
  if (entries.length === 0) return null
  return (
    <label className="row review-progress">
      {`${label}: ${formatCount(done)} of ${formatCount(entries.length)}`}
      <progress value={done} max={entries.length} />
    </label>
  )
}

interface ReviewProps {
  run: string
  feed: Feed
  rules: ItemRules
  /** The item that the route names. */
  wanted: string | null
  error: string | undefined
}

function Review({ run, feed, rules, wanted, error }: ReviewProps) {
  const { state } = feed.record
  const [sorted, setSorted] = useState(() => ({ feed, queue: queueOf(state) }))
  if (sorted.feed !== feed) setSorted({ feed, queue: queueOf(state, sorted.queue) })
  const { queue } = sorted
  const typed = useTypedValues(run)
  const [opening] = useState(() => (queue.find(isOpen) ?? queue[0])?.item.name)
  const [finishedAt, setFinishedAt] = useState<string>()
  /** What was settled in this sitting, oldest first. */
  const [history, setHistory] = useState<{ item: Item; isCorrection: boolean }[]>([])
  const [isSaving, setIsSaving] = useState(false)
  const undoing = useAction()
  const locked = whyLocked(feed)
  const isBusy = isSaving || undoing.busy
  const place = Math.max(
    0,
    queue.findIndex(({ item }) => item.name === (wanted ?? opening)),
  )
  const entry = queue[place]
  const isFinished = finishedAt === entry?.item.name
  const next = entry && nextOpen(queue, entry)
  const coming = feed.saved ? undefined : (locked ? queue[place + 1] : next)?.item

  useEffect(() => {
    if (coming) void queries.prefetchQuery(scanQuery(run, coming))
  }, [run, coming])

  const shown = useRef<string>(undefined)
  useEffect(() => {
    shown.current = entry?.item.name
    return () => void (shown.current = undefined)
  }, [entry])

  function open({ item }: { item: Item }): void {
    setFinishedAt(undefined)
    replaceRoute(reviewRoute(run, item.name))
  }
  const refresh = () => queries.refetchQueries({ queryKey: ['feed', run] })

  async function accept(settled: Entry): Promise<void> {
    const { item } = settled
    const values = typed.now(item.name)
    const before = item.recordings?.length
    setIsSaving(true)
    try {
      if (Object.keys(values).length > 0) await call('correct', { run, item: item.name, values })
      await call('acceptItem', { run, item: item.name, isAccepted: true })
      await refresh()
    } finally {
      setIsSaving(false)
    }
    setHistory((all) => [...all, { item, isCorrection: item.recordings?.length !== before }])
    // What was typed during the save stays, and so does its item.
    if (JSON.stringify(typed.now(item.name)) !== JSON.stringify(values)) return
    typed.set(item.name, {})
    // So does an item that was chosen meanwhile.
    if (shown.current !== item.name) return
    if (next && (isUrgent(next) || !isUrgent(settled))) open(next)
    else setFinishedAt(item.name)
  }

  const takeBack = (item: Item, isCorrection: boolean): void =>
    undoing.run(async () => {
      if (isCorrection) await call('undoCorrection', { run, item: item.name })
      await call('acceptItem', { run, item: item.name, isAccepted: false })
      await refresh()
      setHistory((all) => all.filter((done) => done !== all.findLast((each) => each.item === item)))
      open({ item })
    })

  const last = history.at(-1)
  const undo = last && !isBusy && !locked ? () => takeBack(last.item, last.isCorrection) : undefined
  const stepTo = (to: Entry | undefined) => to && (() => open(to))
  const [back, on] = [stepTo(isFinished ? entry : queue[place - 1]), stepTo(queue[place + 1])]
  const isTyping = entry && typed.all.has(entry.item.name)
  useChords({ PageUp: back, PageDown: on, 'Command+z': !isTyping && (({ repeat }) => repeat || undo?.()) })

  return (
    <div className="review">
      <header className="row">
        <a
          className="button icon"
          href={`#${runRoute(run)}`}
          aria-label="Back to the run"
          title="Back to the run"
        >
          <ArrowLeft />
        </a>
        <h1 className="truncate">
          Review: <Long>{state.start.task.name}</Long>
        </h1>
        <Problem>{error ?? undoing.error}</Problem>
        <span className="push" />
        <Progress label="Doubtful or unknown" entries={queue.filter(isUrgent)} />
        <Progress label="All" entries={queue.filter(({ group }) => group !== 'left')} />
        <Button
          disabled={!undo}
          title={last && `Take back ${last.item.name} (${COMMAND} Z)`}
          onMouseDown={keepFocus}
          onClick={undo}
        >
          <Undo2 /> Undo
        </Button>
        <Button onMouseDown={keepFocus} onClick={() => overlay.set('shortcuts')}>
          <Keyboard /> Keys
        </Button>
      </header>
      <MissingFolder run={run} folder={state.start.task.folder} />
      <QueueList queue={queue} current={isFinished ? undefined : entry} typed={typed} onChoose={open} />
      {isFinished || !entry ? (
        <Finished queue={queue} unsaved={typed.all.size} onContinue={open} />
      ) : (
        <ItemPane
          key={entry.item.name}
          record={feed.record}
          rules={rules}
          entry={entry}
          typed={typed.all.get(entry.item.name) ?? {}}
          locked={locked}
          isBusy={isBusy}
          onType={(values) => typed.set(entry.item.name, values)}
          onAccept={() => accept(entry)}
          onSkip={on}
          onTakeBack={
            entry.item.corrected?.length || entry.item.isAccepted
              ? () => takeBack(entry.item, Boolean(entry.item.corrected?.length))
              : undefined
          }
        />
      )}
    </div>
  )
}

export function ReviewScreen({ run, item }: { run: string; item: string | null }) {
  const { value: feed, error, retry } = useFeed(run)
  const ledger = feed?.record.state.ledger
  if (feed && ledger?.items.length)
    return (
      <IsSaved value={feed.saved !== undefined}>
        <Review run={run} feed={feed} rules={ledger.rules} wanted={item} error={error} />
      </IsSaved>
    )
  return (
    <>
      {feed ? <Empty title="This run has no items to review" /> : <Pending error={error} retry={retry} />}
      {(feed ?? error) && (
        <p className="empty">
          <a href="#/">Back to the Desk</a>
        </p>
      )}
    </>
  )
}
