import { expect, test } from 'vitest'
import { numberOrText, verdictOf, withRule, withValue } from '../../src/renderer/new-run/draft.ts'

test('changing one key keeps its neighbours, and clearing the last removes their map', () => {
  const draft = { later: [1], limits: { stall: '1m' } }
  expect(withValue(draft, 'limits.usd', 2)).toEqual({ later: [1], limits: { stall: '1m', usd: 2 } })
  expect(withValue(draft, 'limits.stall', undefined)).toEqual({ later: [1] })
})

test('a tool moves between lists, and other rules stay as they were written', () => {
  const draft = {
    permissions: { allow: 'read_file', ask: ['edit_file'], deny: ['edit_file', 'delete_file'] },
  }
  expect(verdictOf(draft, 'edit_file')).toBe('deny')
  expect(withRule(draft, 'edit_file', 'ask')).toEqual({
    permissions: { allow: 'read_file', ask: ['edit_file'], deny: ['delete_file'] },
  })
})

test('only a number that reads back as typed is saved as a number', () => {
  expect(['5', '0.5', '5.', '1,000', '2M', ' ', 'Infinity'].map(numberOrText)).toEqual([
    5,
    0.5,
    '5.',
    '1,000',
    '2M',
    ' ',
    'Infinity',
  ])
})
