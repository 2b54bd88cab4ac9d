import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { expect, test } from 'vitest'
import { HEAD_BYTES } from '../../src/main/workspace/file-kind.ts'
import { failure, toolsOn } from './toolbox.ts'

const numbered = (count: number) => Array.from({ length: count }, (_, n) => `línea ${n + 1}\n`).join('')

async function readAll(box: ReturnType<typeof toolsOn>, path: string) {
  let whole = ''
  for (let next: object | undefined = {}; next;) {
    const page = await box.call('read_file', { path, ...next })
    expect(Buffer.byteLength(page)).toBeLessThan(24_200)
    const note = /(?:\n\[Line \d+ is cut|\[Lines \d).*offset=(\d+)(?:, column=(\d+))?\.\]$/.exec(page)
    whole += page.slice(0, note?.index)
    next = note ? { offset: Number(note[1]), column: Number(note[2] ?? 1) } : undefined
  }
  return whole
}

test.each([
  ['many lines', numbered(30_000), 'utf8'],
  ['very long lines', `a\n${'é🦪x'.repeat(50_000)}\n\n${'y'.repeat(24_000)}\nend`, 'utf8'],
  ['UTF-16', `\ufeff${numbered(15_000)}`, 'utf16le'],
  ['a first accent far into the file', `${'plain\n'.repeat(50_000)}René`, 'latin1'],
] as const)(
  'following the notes reads all of a file with %s',
  async (_kind, text, encoding) => {
    const box = toolsOn({ a: Buffer.from(text.replaceAll('\n', '\r\n'), encoding) })
    expect((await readAll(box, 'a')) === text.replace('\ufeff', '')).toBe(true)
  },
  30_000,
)

test.each([HEAD_BYTES - 1, HEAD_BYTES, HEAD_BYTES + 1])(
  'a file of %i bytes is read to its end',
  async (size) => {
    const text = `${'line\n'.repeat(size).slice(0, size - 3)}end`
    expect((await readAll(toolsOn({ a: text }), 'a')) === text).toBe(true)
  },
)

test('offset and limit count lines from 1', async () => {
  const { call } = toolsOn({ a: '1\r2\r3\r', empty: '' })
  expect(await call('read_file', { path: 'a', offset: 2, limit: 1 })).toMatch(/^2\n\[.*offset=3/)
  expect(await call('read_file', { path: 'a', offset: 3, limit: 1 })).toBe('3\n')
  expect(await call('read_file', { path: 'empty' })).toMatch(/empty/)
  await expect(call('read_file', { path: 'a', offset: 4 })).rejects.toMatchObject(failure(/has 3 lines/))
})

test.each([
  ['pipe', /pipe is a pipe/],
  ['scan.bin', /scan\.bin is not a text file/],
  ['sub', /sub is a folder/],
  ['none', /^Cannot read none: there is no such file/],
  ['é'.repeat(200), /too long/],
  [7, /Bad input for read_file \(path:/],
])('reading %s fails clearly', async (path, message) => {
  const box = toolsOn({ 'scan.bin': Buffer.of(0, 255, 13, 10), 'sub/a': '' })
  execFileSync('mkfifo', [box.at('pipe')])
  await expect(box.call('read_file', { path })).rejects.toMatchObject(failure(message))
})

function office() {
  const box = toolsOn({
    'scan-10.JPG': Buffer.of(0, 1, 2),
    'scan-2.jpg': Buffer.of(0, 1, 2),
    'may/a.txt': 'x\r\nDue: 310\r\n',
    'may/b.csv': Buffer.from('René;Due', 'latin1'),
    'node_modules/p/i.js': 'Due',
    '../private.txt': 'Due',
  })
  fs.symlinkSync(box.outside, box.at('door'))
  return box
}

test('a listing is in natural order, and enters neither links nor dependencies', async () => {
  expect((await office().call('list_files', {})).split('\n')).toEqual([
    'door [link]',
    'may/',
    'may/a.txt',
    'may/b.csv',
    expect.stringMatching(/^node_modules\/ \[not listed/),
    'scan-2.jpg',
    'scan-10.JPG',
  ])
})

test.each([
  [{ glob: '*.jpg' }, 'scan-2.jpg\nscan-10.JPG'],
  [{ glob: '**/*.{txt,csv}' }, 'may/a.txt\nmay/b.csv'],
  [{ glob: 'may/[!a].???', path: 'may' }, 'may/b.csv'],
  [{ glob: 'p/*', path: 'node_modules' }, 'node_modules/p/i.js'],
  [{ glob: 'node_modules/**/*.js' }, 'node_modules/p/i.js'],
  [{ path: 'may', offset: 2 }, 'may/b.csv'],
])('listing %j', async (input, listed) => {
  expect(await office().call('list_files', input)).toBe(listed)
})

test('a search decodes text, and says what it left out', async () => {
  const box = office()
  execFileSync('mkfifo', [box.at('pipe')])
  expect(await box.call('search_files', { pattern: 'Due(: \\d+)?$' })).toBe(
    'may/a.txt:2: Due: 310\nmay/b.csv:1: René;Due\n[Not searched: 3 binary or unreadable entries.]',
  )
})

test.each([
  ['list_files', {}],
  ['search_files', { pattern: 'x' }],
])('the pages of %s hold every entry once', async (tool, input) => {
  const { call } = toolsOn(
    Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`${n}-${'n'.repeat(200)}`, 'x'])),
  )
  const seen = []
  for (let offset = 1; offset;) {
    const page = await call(tool, { ...input, offset })
    seen.push(...page.match(/^\d+/gm)!.map(Number))
    offset = Number(/offset=(\d+)/.exec(page)?.[1])
  }
  expect(seen).toEqual([...Array(300).keys()])
})

test('patterns and globs that would backtrack for hours finish', async () => {
  const { call } = toolsOn({ ['a'.repeat(200)]: `${'a'.repeat(300_000)}!needle` })
  expect(await call('search_files', { pattern: '(a+)+b' })).toMatch(/No matches/)
  expect(await call('search_files', { pattern: 'needle' })).toMatch(/:1: …a+!needle$/)
  expect(await call('list_files', { glob: `${'*a'.repeat(40)}b` })).toMatch(/No files/)
  await expect(call('search_files', { pattern: '(' })).rejects.toMatchObject(failure(/not valid/))
  await expect(call('list_files', { glob: '{a' })).rejects.toMatchObject(failure(/not valid/))
}, 30_000)

test.each([
  ['list_files', {}],
  ['search_files', { pattern: 'x' }],
  ['read_file', { path: 'may/a.txt' }],
])('%s stops when the run does', async (tool, input) => {
  const stop = new AbortController()
  const action = await office().prepare(tool, input)
  const running = action.run({ signal: stop.signal })
  stop.abort(new Error('stopped'))
  await expect(running).rejects.toThrow('stopped')
})

test('a listing goes as deep as asked, and gives sizes and dates', async () => {
  const box = toolsOn({ 'a/b/c/d': '', 'a/e': 'x'.repeat(1500) })
  fs.utimesSync(box.at('a/e'), 0, new Date(2026, 2, 5, 22, 7))
  expect(await box.call('list_files', { depth: 1 })).toBe('a/')
  expect(await box.call('list_files', { path: 'a', depth: 2, details: true })).toBe(
    'a/b/\na/b/c/\na/e\t[1.5 kB, modified 2026-03-05 22:07]',
  )
})

test.each([
  [{ pattern: 'x', context: 1 }, 'a:2- 2\na:3: x\na:4- 4\na:5: x\na:6- 6\na:8- 8\na:9: x', ['a']],
  [{ pattern: 'x', ignore_case: true, offset: 4 }, 'b:1: X', ['b']],
  [{ pattern: '[xX]', names_only: true }, 'a\nb', []],
  [{ pattern: 'none' }, '[No matches.]', []],
])('searching %j', async (input, text, paths) => {
  const box = toolsOn({ a: '1\n2\nx\n4\nx\n6\n7\n8\nx\n', b: 'X' })
  expect(await box.run('search_files', input)).toEqual({ text, shown: paths.map((path) => ({ path })) })
})

test('a picture that was read is reported as shown', async () => {
  const gif = Buffer.from('R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7', 'base64')
  expect((await toolsOn({ 'a.gif': gif }).read('./a.gif')).shown).toEqual([{ path: 'a.gif' }])
}, 30_000)

test.each(['12 kg', '12\\skg', '12\u00a0kg'])('a search for %j finds a no-break space', async (pattern) => {
  const { call } = toolsOn({ 'a.txt': 'Oats: 12\u00a0kg\n' })
  expect(await call('search_files', { pattern })).toBe('a.txt:1: Oats: 12\u00a0kg')
})
