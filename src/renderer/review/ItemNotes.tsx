import { useMemo } from 'react'
import { reviewChanges } from '../../shared/log/ignored.ts'
import { openFlags } from '../../shared/log/corrections.ts'
import { FLAG_TITLES } from '../../shared/log/flags.ts'
import type { Item } from '../../shared/log/ledger.ts'
import type { RunState } from '../../shared/log/state.ts'
import { ITEM_GONE, valuesOf } from '../../shared/views/item-values.ts'
import { Exact, ExactCode } from '../components/Exact.tsx'
import { Warning } from '../components/states.tsx'
import { Some } from '../components/rationed.tsx'
import { ComparisonView } from '../run/changes/ComparisonView.tsx'

interface Props {
  state: RunState
  item: Item
}

/** What is wrong with the item as a whole. A flag about a value is left to that value. */
export function ItemNotes({ state, item }: Props) {
  const { name, path, status, why, duplicateOf, setAside } = item
  const isToldByValue = valuesOf(item).some((value) => ['not_found', 'disputed'].includes(value.state))
  const flags = openFlags(state).filter(
    (flag) =>
      flag.item === name && !(isToldByValue && ['unsupported_value', 'readers_disagree'].includes(flag.kind)),
  )
  const reason = duplicateOf ? `It has the same content as ${duplicateOf}.` : why
  return (
    <>
      {path === null && <Warning>{ITEM_GONE}</Warning>}
      {(status === 'unknown' || duplicateOf) && (
        <p className="caution prose">
          <strong>{duplicateOf ? 'Duplicate.' : 'Reported unknown:'}</strong> <Exact>{reason ?? ''}</Exact>
        </p>
      )}
      {setAside && <Warning>{`Set aside: ${setAside.detail}`}</Warning>}
      <Some of={flags}>
        {({ kind, text }, index) => <Warning key={index}>{`${FLAG_TITLES[kind]}. ${text}`}</Warning>}
      </Some>
    </>
  )
}

/** The file that a `produces` job made of the item. */
export function Output({ state: { changes }, item: { output } }: Props) {
  const change = useMemo(
    () => reviewChanges(changes).changes.find(({ path }) => path.normalize() === output),
    [changes, output],
  )
  if (!change) return null
  return (
    <section className="stack" aria-label="Output">
      <h3 className="caption">
        It produced <ExactCode>{change.path}</ExactCode>
      </h3>
      <ComparisonView change={change} />
      <p className="muted">To correct it, edit that file.</p>
    </section>
  )
}
