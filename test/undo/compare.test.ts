import { expect, onTestFinished, test } from 'vitest'
import {
  MAX_COMPARED_TEXT_BYTES,
  MAX_DIFF_CHARACTERS,
  compare,
  pictureAddress,
} from '../../src/main/review/compare.ts'
import { BlobWriter } from '../../src/main/store/blob-writer.ts'
import { openStore } from '../../src/main/store/store.ts'
import { call, say, scene, scratch, times } from '../support/scene.ts'

const PICTURE = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==',
  'base64',
)

function compared(before, after, mode = 0o644) {
  const store = openStore(scratch())
  onTestFinished(() => store.close())
  const writer = new BlobWriter(store.blobs, 'run')
  const entry = (content, fileMode) =>
    content === null
      ? null
      : {
          kind: 'file',
          hash: writer.add(Buffer.from(content)),
          size: content.length,
          mode: fileMode,
          mtimeMs: 0,
        }
  const change = { path: 'a', before: entry(before, 0o644), after: entry(after, mode) }
  writer.flush()
  return compare(store, change)
}

test.each([
  ['latin1', ''],
  ['utf16le', '\ufeff'],
])('text in %s is compared as text', async (encoding, bom) => {
  const saved = (weight) => Buffer.from(`${bom}name;kg\r\nSeán Ó Dúill;${weight}\r\n`, encoding)
  expect((await compared(saved(4), saved(5))).diff).toContain('-Seán Ó Dúill;4\n+Seán Ó Dúill;5\n')
})

test.each([
  ['a\nb\n', 'a\r\nb\r\n', 0o644, 'Only the line ends (LF → CRLF) changed.'],
  ['a\n', '\ufeffa\n', 0o644, 'Only the encoding (utf-8 → utf-8 with a BOM) changed.'],
  ['a\n', 'a\n', 0o755, 'Only the mode (644 → 755) changed.'],
  [null, '', 0o644, 'An empty file.'],
])('a change that no diff would show is put in words: %j to %j', async (before, after, mode, text) => {
  expect(await compared(before, after, mode)).toEqual({ kind: 'other', text })
})

test('a long diff is cut short, and a huge or binary file is only described', async () => {
  const { diff } = await compared(null, 'a line\n'.repeat(200_000))
  expect(diff.slice(MAX_DIFF_CHARACTERS)).toMatch(/^\n\\ The diff goes on[^\n]*\n$/)
  expect((await compared('a', 'a'.repeat(MAX_COMPARED_TEXT_BYTES + 1))).text).toContain('over 5 MB')
  expect((await compared('a', Buffer.from([0, 1, 2, 3, 4]))).text).toContain('not text')
})

test('pictures are shown as pictures, and a damaged one is described', async () => {
  expect(await compared(null, PICTURE)).toEqual({
    kind: 'pictures',
    before: null,
    after: expect.stringMatching(/^data:image\//),
  })
  expect((await compared(PICTURE, PICTURE.subarray(0, 20))).kind).toBe('other')
})

test('a run may look at more pictures than one request can hold, and each stays in its record', async () => {
  const files = Object.fromEntries(times(120, (n) => [`${n}.png`, PICTURE]))
  const readTen = (step) => ({
    calls: times(10, (n) => call('read_file', { path: `${step * 10 + n}.png` }).calls[0]),
  })
  const s = await scene({
    files,
    task: { limits: { usd: 100, context: 900_000 } },
    script: ({ n }) => (n <= 12 ? readTen(n - 1) : say()),
  })
  const { run, reason } = await s.run()
  expect(reason).toBe('answered')
  expect(
    Math.max(...s.api.turns.map(({ raw }) => raw.split('"type":"image"').length - 1)),
  ).toBeLessThanOrEqual(100)
  expect(s.resultsOf(12).map(({ text }) => text.includes('[image]'))).toEqual(times(10, () => true))
  const pictures = s.events(run).flatMap((event) => event.pictures ?? [])
  expect(pictures).toHaveLength(120)
  expect(pictureAddress(s.host.store, pictures[0].hash)).toMatch(/^data:image\/(png|jpeg);base64,/)
})
