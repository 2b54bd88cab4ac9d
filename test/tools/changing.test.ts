import fs from 'node:fs'
import { applyPatch } from 'diff'
import * as fc from 'fast-check'
import iconv from 'iconv-lite'
import { expect, test } from 'vitest'
import { BoundaryCrossing } from '../../src/main/engine/tool.ts'
import { failure, toolsOn } from './toolbox.ts'

const latin1 = (text: string) => Buffer.from(text, 'latin1')

test('an edit changes only the bytes meant, whatever the encoding and line ends', async () => {
  const box = toolsOn()
  const word = fc.constantFrom('René', 'Zoë;4', ' ', '£5', '$&', 'Seán Ó')
  const end = fc.constantFrom('\n', '\r\n', '\r')
  const lines = fc.array(fc.tuple(word, end), { maxLength: 5 }).map((all) => all.flat().join(''))
  const form = fc.constantFrom(
    ['utf8', ''],
    ['utf8', '\ufeff'],
    ['utf16le', '\ufeff'],
    ['utf16be', '\ufeff'],
    ['win1252', ''],
  )
  await fc.assert(
    fc.asyncProperty(form, lines, lines, end, word, async ([encoding, bom], head, tail, lineEnd, added) => {
      const file = (middle: string) =>
        iconv.encode(`${bom}Café${head}<${middle}>${lineEnd}end${tail}`, encoding)
      fs.writeFileSync(box.at('a'), file(`one${lineEnd}two`))
      await box.call('edit_file', { path: 'a', old: `${head}<one\ntwo>`, new: `${head}<1\n${added}\n2>` })
      expect(box.bytes('a')).toEqual(file(`1${lineEnd}${added}${lineEnd}2`))
    }),
    { seed: 4, numRuns: 150 },
  )
}, 60_000)

test.each([
  [
    'bytes that do not decode',
    latin1('\xc3\xa9\xc3\xa9\xc3\xa9 \xff a \xe2\x82'),
    'a',
    'b',
    latin1('\xc3\xa9\xc3\xa9\xc3\xa9 \xff b \xe2\x82'),
  ],
  ['half-shared emoji', 'x😀y', '😀', '😁', 'x😁y'],
  ['decomposed accents', 'Rene\u0301;4', 'René;4', 'René;5', 'Rene\u0301;5'],
  ['a last line without an end', 'a\r\nb', 'b', 'b\nc', 'a\r\nb\r\nc'],
  ['a removed line', 'a\r\nb\nc\r\n', 'b\n', '', 'a\r\nc\r\n'],
])('an edit copes with %s', async (_kind, before, old, replacement, after) => {
  const box = toolsOn({ a: before })
  await box.call('edit_file', { path: 'a', old, new: replacement })
  expect(box.bytes('a')).toEqual(Buffer.from(after))
})

test.each([
  ['aa', 'b', /more than once/],
  ['zz', 'b', /not in a\.csv/],
  ['René', 'Łukasz', /a\.csv.*windows-1252.*Ł/],
])('replacing %s with %s changes nothing', async (old, replacement, message) => {
  const box = toolsOn({ 'a.csv': latin1('aaa René') })
  await expect(box.call('edit_file', { path: 'a.csv', old, new: replacement })).rejects.toMatchObject(
    failure(message),
  )
  expect(box.bytes('a.csv')).toEqual(latin1('aaa René'))
})

test('edits to one file at the same time are all kept', async () => {
  const box = toolsOn({ a: 'x y z' })
  await Promise.all(
    ['x', 'y', 'z'].map((old) => box.call('edit_file', { path: 'a', old, new: old.toUpperCase() })),
  )
  expect(box.text('a')).toBe('X Y Z')
})

test('a write keeps the form of a file, and makes the folders of a new one', async () => {
  const box = toolsOn({ wide: Buffer.from('\ufeffa\r\n', 'utf16le'), mixed: 'a\r\n"b\nc"\r\n' })
  await box.call('write_file', { path: 'wide', content: 'é\nb\n' })
  await box.call('write_file', { path: 'mixed', content: 'a\n"b\nc"\nd\n' })
  await box.call('write_file', { path: 'new/deep/file', content: 'é\r\n' })
  expect(box.bytes('wide')).toEqual(Buffer.from('\ufeffé\r\nb\r\n', 'utf16le'))
  expect([box.text('mixed'), box.text('new/deep/file')]).toEqual(['a\r\n"b\nc"\r\nd\r\n', 'é\r\n'])
  await expect(box.call('write_file', { path: 'wide/x', content: '' })).rejects.toMatchObject(
    failure(/wide\/x/),
  )
})

test('a folder that becomes a link after the call was prepared is not followed', async () => {
  const box = toolsOn()
  const action = await box.prepare('write_file', { path: 'out/a', content: 'x' })
  fs.symlinkSync(box.outside, box.at('out'))
  await expect(action.run({ signal: new AbortController().signal })).rejects.toBeInstanceOf(BoundaryCrossing)
  expect(box.names('..')).toEqual(['work'])
})

test('a move takes files, folders and links, and can change only case or accents', async () => {
  const box = toolsOn({ 'a.txt': '1', 'sub/b': '2', 'e\u0301': '3' })
  fs.symlinkSync(box.outside, box.at('door'))
  for (const [from, to] of [
    ['a.txt', 'A.txt'],
    ['sub', 'new/sub'],
    ['door', 'gate'],
    ['e\u0301', 'é'],
  ]) {
    await box.call('move_file', { from, to })
  }
  expect([box.names(), box.text('new/sub/b')]).toEqual([['A.txt', 'gate', 'new', 'é'], '2'])
  expect(fs.readlinkSync(box.at('gate'))).toBe(box.outside)
})

test.each([
  ['move_file', { from: 'a', to: 'sub/b' }, /sub\/b already exists/],
  ['move_file', { from: 'a', to: 'sub' }, /add the name/],
  ['move_file', { from: 'a', to: 'a' }, /already has/],
  ['move_file', { from: 'sub', to: 'sub/in/side' }, /into itself/],
  ['move_file', { from: 'none', to: 'new/x' }, /none.*no such file/],
  ['move_file', { from: '.', to: 'x' }, /itself/],
  ['delete_file', { path: 'sub' }, /not empty/],
  ['delete_file', { path: '.' }, /itself/],
])('%s %j fails and changes nothing', async (tool, input, message) => {
  const box = toolsOn({ a: '1', 'sub/b': '2' })
  await expect(box.call(tool, input)).rejects.toMatchObject(failure(message))
  expect([box.names(), box.names('sub'), box.text('sub/b')]).toEqual([['a', 'sub'], ['b'], '2'])
})

test('deleting a link leaves what it points to', async () => {
  const box = toolsOn({ a: '1', 'sub/b': '' })
  fs.symlinkSync('a', box.at('link'))
  for (const path of ['link', 'sub/b', 'sub']) await box.call('delete_file', { path })
  expect(box.names()).toEqual(['a'])
})

test.each([
  [
    'edit_file',
    { path: 'été.csv', old: '1\nb;2', new: '3\nb;4' },
    'Change 2 lines of été.csv',
    '+++ b/été.csv\n@@ -1,2 +1,2 @@\n-a;1',
  ],
  ['write_file', { path: 'été.csv', content: 'a;1\n' }, 'Change 1 line of été.csv', '-b;2'],
  ['move_file', { from: 'été.csv', to: 'b.csv' }, 'Rename été.csv to b.csv', 'To:   b.csv'],
  ['delete_file', { path: 'été.csv' }, 'Delete été.csv', '(8 bytes)\n\nIt holds:\na;1'],
])('the preview of %s shows the action and is bound to the file', async (tool, input, title, shown) => {
  const box = toolsOn({ 'été.csv': 'a;1\nb;2\n' })
  const preview = await box.preview(tool, input)
  expect(preview).toMatchObject({ title, text: expect.stringContaining(shown) })
  expect(await box.preview(tool, input)).toEqual(preview)
  fs.appendFileSync(box.at('été.csv'), 'c')
  expect((await box.preview(tool, input)).binding).not.toBe(preview.binding)
})

test('a rewrite too large to compare still gives a whole diff', async () => {
  const lines = (word: string) => Array.from({ length: 20_000 }, (_, n) => `${word} ${n}`).join('\n')
  const { text } = await toolsOn({ a: lines('old') }).preview('write_file', {
    path: 'a',
    content: lines('new'),
  })
  expect(applyPatch(lines('old'), text) === lines('new')).toBe(true)
}, 30_000)

test('a move that a crash left with both names can be finished', async () => {
  const { root, call } = toolsOn({ 'a.txt': 'a' })
  fs.linkSync(`${root}/a.txt`, `${root}/b.txt`)
  await call('move_file', { from: 'a.txt', to: 'b.txt' })
  expect([fs.readdirSync(root), fs.readFileSync(`${root}/b.txt`, 'utf8')]).toEqual([['b.txt'], 'a'])
})

test.each([
  ['CRLF', 'a\r\n', 'b\nc\n', 'a\r\nb\r\nc\r\n'],
  ['a last line with no end', 'a\r\nb', 'c\n', 'a\r\nb\r\nc\r\n'],
  ['one line with no end', 'a', 'b\r\n', 'a\r\nb\r\n'],
  ['content that brings its own line end', 'a\nb', '\nc', 'a\nb\nc'],
  ['line ends inside cells', '"a\nb\nc"\r\n', 'd\n', '"a\nb\nc"\r\nd\r\n'],
  ['an empty file', '', 'a\n', 'a\n'],
  ['only a BOM', '\ufeff', '\ufeffa\n', '\ufeffa\n'],
  ['UTF-16', Buffer.from('\ufeffa\r', 'utf16le'), 'é\n', Buffer.from('\ufeffa\ré\r', 'utf16le')],
  ['Windows-1252', latin1('René\n'), 'Zoë\n', latin1('René\nZoë\n')],
])('an append copes with %s', async (_kind, before, content, after) => {
  const box = toolsOn({ a: before })
  await box.call('write_file', { path: 'a', content, append: true })
  expect(box.bytes('a')).toEqual(Buffer.from(after))
})

test('an append shows a diff, creates a missing file, and refuses binary files and nothing', async () => {
  const box = toolsOn({ 'ledger.csv': 'a\n', bin: Buffer.of(0, 1, 2) })
  const append = (path: string, content = 'b\n') => box.call('write_file', { path, content, append: true })
  const { text } = await box.preview('write_file', { path: 'ledger.csv', content: 'b\n', append: true })
  expect(applyPatch('a\n', text)).toBe('a\nb\n')
  expect(await append('Ledger.csv')).toMatch(/^Created Ledger\.csv\. Did you mean ledger\.csv/)
  await expect(append('bin')).rejects.toMatchObject(failure(/not a text file/))
  await expect(append('ledger.csv', '')).rejects.toMatchObject(failure(/nothing to append/))
})

test.each([
  ['overlaps', 'aaaaa', 'aa', 'b', 'bba'],
  ['a replacement that holds old', 'a a', 'a', 'aa', 'aa aa'],
  ['mixed line ends', 'x\r\ny x\nx', 'x', '1\n2', '1\r\n2\r\ny 1\n2\n1\r\n2'],
  ['both ways to store an accent', 'René Rene\u0301', 'René', 'Zoé', 'Zoé Zoe\u0301'],
  ['UTF-16', Buffer.from('\ufeffa😀a', 'utf16le'), 'a', 'é', Buffer.from('\ufeffé😀é', 'utf16le')],
  [
    'bytes that do not decode',
    latin1('\xc3\xa9\xc3\xa9\xc3\xa9\xc3\xa9 a\xffa \xe2\x82a'),
    'a',
    'bb',
    latin1('\xc3\xa9\xc3\xa9\xc3\xa9\xc3\xa9 bb\xffbb \xe2\x82bb'),
  ],
])('replacing all copes with %s', async (_kind, before, old, replacement, after) => {
  const box = toolsOn({ a: before })
  await box.call('edit_file', { path: 'a', old, new: replacement, all: true })
  expect(box.bytes('a')).toEqual(Buffer.from(after))
})

test('replacing all counts its places', async () => {
  const box = toolsOn({ a: 'é;x;;;;;\r\n'.repeat(20_000) })
  expect(await box.call('edit_file', { path: 'a', old: 'x', new: 'y', all: true })).toBe(
    'Changed 20,000 places in a.',
  )
  expect(box.text('a') === 'é;y;;;;;\r\n'.repeat(20_000)).toBe(true)
}, 30_000)

test.each([
  ['edit_file', { path: 'a', old: '1', new: '2' }],
  ['write_file', { path: 'a', content: '2' }],
])('%s says that it splits a hard link', async (tool, input) => {
  const box = toolsOn({ a: '1' })
  fs.linkSync(box.at('a'), box.at('b'))
  expect((await box.preview(tool, input)).text).toMatch(/hard link/)
  expect(await box.call(tool, input)).toMatch(/hard link.*1 other name/)
  expect([box.text('a'), box.text('b')]).toEqual(['2', '1'])
  expect(await box.call('write_file', { path: 'a', content: '3' })).not.toMatch(/link/)
})
