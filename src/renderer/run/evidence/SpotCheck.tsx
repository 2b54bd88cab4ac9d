import { useMemo, useState } from 'react'
import type { Item, Ledger } from '../../../shared/log/ledger.ts'
import { formatCount, plural } from '../../../shared/text/format.ts'
import { Button } from '../../components/Button.tsx'
import { Dialog } from '../../components/Dialog.tsx'
import { ExactBlock } from '../../components/Exact.tsx'
import { Caution, Empty } from '../../components/states.tsx'
import { changesAsOf } from '../changes/as-of.ts'
import { ComparisonView } from '../changes/ComparisonView.tsx'
import type { RunRecord } from '../record.ts'
import { useKeys } from '../use-keys.ts'
import { Evidence, ReadViews } from './Evidence.tsx'
import { readsBehind } from './reads.ts'

const SAMPLE_SIZE = 10

type FinishedItem = Item & { step: number }

/** Leaves out what was already in order at the start, which is not the model's work. */
const finishedItems = (ledger: Ledger | null): FinishedItem[] =>
  (ledger?.items ?? []).filter((item): item is FinishedItem => item.status === 'done' && !!item.step)

/** Copies, since the ledger changes its items in place. */
function sampleOf(items: FinishedItem[], size: number): FinishedItem[] {
  return items
    .map((item) => ({ item, lot: Math.random() }))
    .toSorted((a, b) => a.lot - b.lot)
    .slice(0, size)
    .map(({ item }) => structuredClone(item))
}

function Sides({ record, item }: { record: RunRecord; item: FinishedItem }) {
  const path = item.output ?? item.path ?? item.name
  const reads = readsBehind(record, item.step, path)
  const change = useMemo(
    () =>
      changesAsOf(record.state.changes, null).changes.find(
        (each) => each.path.normalize() === path.normalize(),
      ),
    [record, path],
  )
  return (
    <>
      <section className="stack" aria-label="Source">
        <h3 className="caption">What the model read</h3>
        <ReadViews run={record.state.start.run} reads={reads} />
        {reads.length === 0 && (
          <Caution>{`It had not opened ${item.name} by then. A command or another tool may have read it.`}</Caution>
        )}
      </section>
      <section className="stack" aria-label="Result">
        <h3 className="caption">What it made of it</h3>
        <ExactBlock>{path}</ExactBlock>
        {change && change.what !== 'renamed' && <ComparisonView change={change} />}
        <Evidence record={record} step={item.step} only={path} />
      </section>
    </>
  )
}

interface SpotCheckProps {
  record: RunRecord
  onOpenStep: (step: number) => void
  onClose: () => void
}

export function SpotCheck({ record, onOpenStep, onClose }: SpotCheckProps) {
  const finished = finishedItems(record.state.ledger)
  const draw = () => ({ sample: sampleOf(finished, SAMPLE_SIZE), place: 0 })
  const [{ sample, place }, setWalk] = useState(draw)
  const item = sample[place]
  const move = (by: number) => sample[place + by] && (() => setWalk({ sample, place: place + by }))

  function openStep(): void {
    if (item) onOpenStep(item.step)
    onClose()
  }

  const actions = [
    { key: 'arrowleft', cap: '←', label: 'Previous', act: move(-1) },
    { key: 'arrowright', cap: '→', label: 'Next', act: move(1) },
    { key: 'o', cap: 'O', label: 'Open its step', act: item && openStep },
    { key: 'n', cap: 'N', label: 'New sample', act: () => setWalk(draw()) },
  ]
  useKeys('dialog', Object.fromEntries(actions.map(({ key, act }) => [key, act])))

  return (
    <Dialog title="Spot check" onClose={onClose}>
      <div className="row wrap">
        <output className="muted spot-place">
          {item &&
            `${formatCount(place + 1)} of ${formatCount(sample.length)}, drawn at random from ${plural(finished.length, 'finished item')}`}
        </output>
        {actions.map(({ key, cap, label, act }) => (
          <Button key={key} disabled={!act} onClick={act}>
            {label} <kbd aria-hidden>{cap}</kbd>
          </Button>
        ))}
      </div>
      {item ? (
        // A step's link moves the playhead behind the dialog, so the dialog gets out of the way.
        <div
          className="spot-sides"
          role="presentation"
          onClick={({ target }) => target instanceof HTMLAnchorElement && setTimeout(onClose)}
        >
          <Sides key={item.name} record={record} item={item} />
        </div>
      ) : (
        <Empty title="No item is finished yet" />
      )}
    </Dialog>
  )
}
