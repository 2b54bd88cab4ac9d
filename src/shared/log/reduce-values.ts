// The part of the reducer that follows what is known of the items' values, and flags the doubtful ones.
import { clip } from '../text/format.ts'
import { someOf } from '../views/account.ts'
import { followAcceptance } from './corrections.ts'
import type { EventOf } from './events.ts'
import { identityOf } from './files.ts'
import type { Item } from './ledger.ts'
import { flagDisputes } from './second-reads.ts'
import { type Flag, dropFlags, raiseFlag } from './marks.ts'
import type { RunState } from './state.ts'
import type { Round, ValueCheck } from './values.ts'

export function takeChecks(state: RunState, { item: name, ofStep, values }: EventOf<'values.checked'>): void {
  const item = name === undefined ? undefined : state.ledger?.byName.get(name)
  if (!item) {
    const missing = values.filter((value) => value.state === 'not_found')
    if (missing.length === 0) return
    const text = `${listed(missing)} not found in what the model read, or by OCR in its pictures.`
    raiseFlag(state, 'unsupported_value', ofStep, text)
    return
  }
  const round = { ofStep, values: values.map((value) => ({ ...value })) }
  item.rounds = [...(item.rounds ?? []).filter((earlier) => earlier.ofStep !== ofStep), round]
  settle(state, new Map([[item, round]]))
}

/** Files have changed outside any step: each item goes back to its latest values that still stand. */
export function followChecks(state: RunState, { by, inStep, changes }: EventOf<'files.changed'>): void {
  if (inStep || !state.ledger) return
  const now = new Map(changes.map(({ path, after }) => [path, identityOf(after)]))
  const touched = state.ledger.items.filter(({ rounds, path: present }) =>
    rounds?.some(({ values }) =>
      values.some(({ path = present }) => by === 'undo' || !path || now.has(path)),
    ),
  )
  if (by === 'undo') {
    // A file that is as some step left it has lost what later steps wrote.
    const writtenAt = new Map<string, number>()
    for (const { path, after, by: writer, step } of state.changes)
      if (writer === 'run' && now.get(path) === identityOf(after)) writtenAt.set(path, step)
    for (const value of touched.flatMap(({ rounds = [] }) => rounds.flatMap(({ values }) => values)))
      if (value.path && now.has(value.path))
        value.isUndone = (value.step ?? 0) > (writtenAt.get(value.path) ?? 0)
  }
  settleAfresh(state, touched, by === 'undo')
}

export function followCorrection(state: RunState, event: EventOf<'item.corrected'>): void {
  const item = state.ledger?.byName.get(event.item)
  if (item) settleAfresh(state, [item], false)
}

/** A round with no values says nothing about whether an undo has gone past it. */
function settleAfresh(state: RunState, items: Item[], isUndo: boolean): void {
  const rounds = items.flatMap((item) => {
    const isWhole = ({ values }: Round): boolean =>
      values.length > 0 ? values.every((value) => stands(state, item, value)) : !isUndo
    const round = item.rounds?.findLast(isWhole) ?? item.rounds?.at(-1)
    return round ? [[item, round] as const] : []
  })
  settle(state, new Map(rounds))
  for (const item of items) flagDisputes(state, item)
}

function stands({ written }: RunState, item: Item, value: Round['values'][number]): boolean {
  if (value.field !== undefined) return item.values?.[value.field] === value.text
  return !value.isUndone && (!value.path || written.has(value.path.normalize()))
}

/** Words are often right without being printed: a logo, a short form, a category. A reference has digits. */
function isWorthAFlag({ ledger }: RunState, { field, text, state }: ValueCheck): boolean {
  const isWords = field !== undefined && ledger?.rules.fields?.[field] === 'text' && !/\d{3}/.test(text)
  return state === 'not_found' && !isWords
}

function settle(state: RunState, rounds: Map<Item, Round>): void {
  const doubted = [...rounds.keys()].filter(({ checked }) => checked?.some((v) => v.state === 'not_found'))
  const names = new Set<Flag['item']>(doubted.map(({ name }) => name))
  const isStale = ({ kind, item }: Flag): boolean => kind === 'unsupported_value' && names.has(item)
  if (names.size > 0) dropFlags(state, isStale)
  for (const [item, { ofStep, values }] of rounds) {
    const standing = values.filter((value) => stands(state, item, value))
    // A weight that is in both the name and the row is one value.
    const distinct = Map.groupBy(standing, ({ field, text }) => `${field} ${text}`)
    item.checked = [...distinct.values()].flatMap(
      (same) => same.find((v) => v.state !== 'found') ?? same[0] ?? [],
    )
    followAcceptance(item)
    const missing = standing.filter((value) => isWorthAFlag(state, value))
    for (const [step, wrong] of Map.groupBy(missing, (value) => value.step ?? ofStep)) {
      const place = wrong[0]?.path ? ` (written to ${clip(wrong[0].path, 120)})` : ''
      const text = `${listed(wrong)} not found in ${clip(item.name, 120)}${place}.`
      raiseFlag(state, 'unsupported_value', step, text, item.name)
    }
  }
}

function listed(values: ValueCheck[]): string {
  const texts = new Set(values.map(({ field, text }) => clip(text, 60) + (field ? ` (${field})` : '')))
  return `${someOf([...texts], 5)} ${texts.size > 1 ? 'were' : 'was'}`
}
