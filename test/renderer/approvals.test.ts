import { expect, test } from 'vitest'
import { steadyOrder } from '../../src/renderer/approvals/steady.ts'
import { closeUp, diffBlocks, withoutFileNames } from '../../src/renderer/components/diff.ts'

const itemsOf = (ids: string) => ids.split('').map((id) => ({ id }))

test.each([
  { arrivals: false, departures: false, order: 'b c' },
  { arrivals: false, departures: true, order: '(a) b c' },
  { arrivals: true, departures: true, order: '(a) b' },
])('a steady list reads "$order" once a has left and c has come', ({ order, ...hold }) => {
  const slots = steadyOrder(itemsOf('ab'), itemsOf('cb'), hold)
  expect(slots.map(({ item, gone }) => (gone ? `(${item.id})` : item.id)).join(' ')).toBe(order)
})

test('a diff loses the lines that name its file only where the title names it', () => {
  const hunk = '@@ -1 +1 @@\n--- old\n+++ new\n'
  const diff = `--- a/x.csv\n+++ b/x.csv\n${hunk}`
  expect(withoutFileNames(diff, 'Change 1 line of x.csv')).toBe(hunk)
  expect(withoutFileNames(diff, 'Change 1 line of y.csv')).toBe(diff)
})

test('a changed line that looks like a file header is still shown as a change', () => {
  expect(diffBlocks('--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n same\r\n--- old\n+++ new\n')).toEqual([
    { kind: 'header', text: '--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n' },
    { kind: 'context', text: ' same\r\n' },
    { kind: 'removed', text: '--- old\n' },
    { kind: 'added', text: '+++ new\n' },
  ])
})

test('a card leaves out only unchanged lines at the edges of a hunk', () => {
  const diff =
    '@@ -4,9 +4,9 @@\n a\n b\n-c\n d\n e\n+f\r@@ -1 +1 @@\n g\n h\n@@ -40,1 +40,2 @@\n+i\n+j\n k\n l\n'
  expect(
    closeUp(diffBlocks(diff))
      .map(({ text }) => text)
      .join(''),
  ).toBe('From line 5\n b\n-c\n d\n e\n+f\r@@ -1 +1 @@\n g\nFrom line 40\n+i\n+j\n k\n')
})
