import { expect, test } from 'vitest'
import { changesAsOf, changesIn } from '../../src/renderer/run/changes/as-of.ts'
import type { ChangeRecord } from '../../src/shared/log/files.ts'

const file = (hash: string) => ({ kind: 'file' as const, hash, size: 1, mode: 0o644, mtimeMs: 0 })

const records: ChangeRecord[] = [
  { by: 'run', step: 1, path: 'a', before: file('1'), after: null },
  { by: 'run', step: 1, path: 'b', before: null, after: file('1') },
  { by: 'person', step: 1.5, path: 'mine', before: null, after: file('2') },
  { by: 'run', step: 2, path: 'c', before: null, after: file('3') },
  { by: 'undo', step: 2.5, path: 'c', before: file('3'), after: null },
]

test('a replay shows the changes up to its step, without a later undo', () => {
  expect(changesAsOf(records, 1)).toMatchObject({ changes: [{ from: 'a', path: 'b' }], meanwhile: [] })
  expect(changesAsOf(records, 2).changes).toMatchObject([{ path: 'b' }, { path: 'c' }])
  expect(changesIn(records, 2)).toMatchObject([{ path: 'c', what: 'added' }])
})

test('the present takes undos into account and keeps a person’s changes apart', () => {
  expect(changesAsOf(records, null)).toMatchObject({
    changes: [{ path: 'b' }],
    meanwhile: [{ path: 'mine' }],
  })
})
