import { expect, test } from 'vitest'
import { nextOpen, queueOf } from '../../src/renderer/review/queue.ts'
import { openLedger } from '../../src/shared/log/ledger.ts'
import { countConcerns, countValues, tallyInWords } from '../../src/shared/views/item-values.ts'

const done = (state) => ({
  status: 'done',
  values: { total: '1.00' },
  checked: [{ field: 'total', text: '1.00', state }],
})

function night() {
  const items = {
    left: {},
    found: done('found'),
    unchecked: done('not_checked'),
    unknown: { status: 'unknown' },
    missing: done('not_found'),
    disputed: { ...done('found'), secondRead: { values: { total: '2.00' } } },
    flagged: done('found'),
  }
  const ledger = openLedger({ files: '*' }, Object.keys(items))
  for (const item of ledger.items) Object.assign(item, items[item.name])
  return { ledger, flags: [{ kind: 'doubtful_item', step: 1, text: '', item: 'flagged' }], ending: {} }
}

const names = (queue) => queue.map(({ item }) => item.name)

test('doubts come first, and settling one moves nothing', () => {
  const state = night()
  const queue = queueOf(state)
  expect(names(queue)).toEqual(['missing', 'disputed', 'flagged', 'unknown', 'unchecked', 'found', 'left'])
  state.ledger.byName.get('missing').isAccepted = true
  expect(names(queueOf(state, queue))).toEqual(names(queue))
})

test('a doubt that was skipped comes before the rest', () => {
  const state = night()
  const queue = queueOf(state)
  expect(nextOpen(queue, queue[3]).item.name).toBe('missing')
  for (const { item } of queue.slice(0, 3)) item.isAccepted = true
  expect(nextOpen(queueOf(state, queue), queue[3]).item.name).toBe('unchecked')
})

test('every state is counted and said', () => {
  const { ledger, flags } = night()
  expect(tallyInWords({ values: countValues(ledger), to_review: countConcerns(ledger, flags) })).toEqual([
    ['Values', '2 found, 1 not found, 1 disputed, 1 not checked.'],
    ['To review', '3 doubtful, 1 unknown and 1 unchecked items.'],
  ])
})
