// Files and calls far past their limits, given to the tools and the checks.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import { Transformer } from '@napi-rs/image'
import { describe, expect } from 'vitest'
import { corner, docx, fixture, pdf, zipOf } from '../documents/samples.ts'
import { ITEMS, record } from '../fields/job.ts'
import { book, data, f } from '../sheets/books.ts'
import { call, scene, times } from '../support/scene.ts'
import { folderWith } from '../workspace/folder.ts'
import { capped, expectStated, raiseCap, refusalOf, test } from './capped.ts'

const many = (text) => text.repeat(400_000)
const TOOLS = 'reference/tools'

/** `content` and, up to `size`, a hole that takes no room on the disk. */
function folderHolding(name, content, size?) {
  const folder = folderWith({ [name]: content })
  if (size) fs.truncateSync(folder.at(name), size)
  const standing = () => [
    folder.names(),
    ...['ino', 'size', 'mtimeMs'].map((key) => fs.statSync(folder.at(name))[key]),
  ]
  const before = standing()
  return { ...folder, expectUntouched: () => expect(standing()).toEqual(before) }
}

test.each([
  ['search_files', { pattern: many('a') }, '1,000'],
  ['search_files', { pattern: 'a', context: 1e9 }, '50'],
  ['list_files', { glob: many('*') }, '500'],
  ['read_file', { path: many('a/') }, '4,096 bytes'],
  ['write_file', { path: 'a'.repeat(4000), content: '' }, '255 bytes'],
  ['write_file', { path: 'new', content: 'a'.repeat(48e6) }, '16 MB'],
  ['edit_file', { path: 'file', old: ';', new: ',', all: true }, '100,000'],
  ['edit_file', { path: 'file', old: 'x', new: 'y'.repeat(1e6), all: true }, '16 MB'],
  ['wait', { seconds: 1e9 }, '3,600'],
  ['remember', { note: many('a') }, '1,000'],
  ['ask_operator', { question: many('a') }, '1,000'],
  ['ask_operator', { question: 'a', choices: [many('a')] }, '100'],
  ['ask_operator', { question: 'a', choices: times(100_000, String) }, '6'],
])('%s refuses input past its limit (%#)', async (tool, input, figure) => {
  const folder = folderHolding('file', 'x'.repeat(90_000) + ';'.repeat(15e6))
  expectStated(await refusalOf('tool', folder.root, tool, input), figure, TOOLS)
  folder.expectUntouched()
})

test('a pattern that would compile to too much is refused', async () => {
  const input = { pattern: '(a{1,900}b{1,900}c{1,900})'.repeat(30) }
  expect(await refusalOf('tool', folderWith().root, 'search_files', input)).toMatch(
    /too (large|complex)|simpl/i,
  )
})

test.each([
  ['edit_file', { path: 'a.txt', old: 'a', new: 'b' }, '16 MB', () => many('a')],
  ['write_file', { path: 'a.txt', content: 'b' }, '16 MB', () => many('a')],
  ['edit_sheet', { path: 'a.xlsx', cells: { A1: 1 } }, '16 MB', () => book({ S: '' })],
  ['read_file', { path: 'a.pdf' }, '100 MB', () => pdf([])],
  ['read_file', { path: 'a.png' }, '100 MB', () => corner().pngSync()],
  ['copy_file', { from: 'a.pdf', to: 'b.pdf', pages: '1' }, '100 MB', () => pdf([])],
])('%s refuses a file of 5 GB unread: %j', async (tool, input, figure, make) => {
  const folder = folderHolding(input.path ?? input.from, await make(), 5e9)
  expectStated(await refusalOf('tool', folder.root, tool, input), figure, TOOLS)
  folder.expectUntouched()
})

describe('text', () => {
  test('of one line, and larger than the cap, is read in parts and searched', async () => {
    const { root, at } = folderWith()
    for (const piece of times(62, () => 'word '.repeat(2e6))) fs.appendFileSync(at('a'), piece)
    fs.appendFileSync(at('a'), '\nneedle\n')
    expect((await capped('tool', root, 'read_file', { path: 'a' })).length).toBeLessThan(24_500)
    expect(await capped('tool', root, 'search_files', { pattern: 'needle' })).toMatch(/^a:2: needle/)
  })

  test('just within the limit is edited in as many places as may be', async () => {
    const line = `${'word '.repeat(31)}old\n`
    const { root, text } = folderWith({ a: line.repeat(100_000) })
    await capped('tool', root, 'edit_file', { path: 'a', old: 'old', new: 'new', all: true })
    expect(text('a') === line.replace('old', 'new').repeat(100_000)).toBe(true)
  })

  test('of 4 million short lines is edited', async () => {
    const { root, text } = folderWith({ a: `old${'\n1'.repeat(4e6)}` })
    await capped('tool', root, 'edit_file', { path: 'a', old: 'old', new: 'new' })
    expect(text('a') === `new${'\n1'.repeat(4e6)}`).toBe(true)
  })
})

function tiffOfPages(count) {
  const file = Buffer.alloc(8 + 6 * count)
  file.write('II*\0')
  for (let page = 0; page < count; page++) file.writeUInt32LE(8 + 6 * page, 4 + 6 * page)
  return file
}

function altered(original, alter) {
  const bytes = Buffer.from(original)
  alter(bytes)
  return bytes
}

describe('a document', () => {
  test.each([
    ['10,000 pages', () => tiffOfPages(1e6)],
    [
      '120 million',
      () => altered(corner().pngSync(), (png) => [16, 20].map((at) => png.writeUInt32BE(60_000, at))),
    ],
    [
      '300 MB',
      async () =>
        altered(await docx(''), (zip) => zip.writeUInt32LE(2e9, zip.lastIndexOf('PK\x01\x02') + 24)),
    ],
    ['200 deep', () => docx('<w:p>'.repeat(1e6))],
    ['10,000 files', () => zipOf(Object.fromEntries(times(10_010, (n) => [`part${n}`, ''])))],
  ])('past %s is refused', async (figure, make) => {
    const { root } = folderWith({ file: await make() })
    expectStated(await refusalOf('tool', root, 'read_file', { path: 'file' }), figure, TOOLS)
  })

  test('whose tag claims gigabytes is damaged', async () => {
    const file = altered(fixture('three-pages.tif'), (tiff) =>
      tiff.writeUInt32LE(2e9, tiff.readUInt32LE(4) + 6),
    )
    expect(await refusalOf('tool', folderWith({ file }).root, 'read_file', { path: 'file' })).toMatch(
      /damaged/,
    )
  })

  test('with too much text to search is named', async () => {
    const file = await docx(`<w:p><w:r><w:t>${'word '.repeat(20_000)}</w:t></w:r></w:p>`.repeat(520))
    const found = await capped('tool', folderWith({ 'a.docx': file }).root, 'search_files', {
      pattern: 'needle',
    })
    expectStated(found, '50,000,000 characters', TOOLS)
  })

  test('of a thousand pages gives 50 at once', async () => {
    const { root } = folderWith({
      'a.pdf': pdf(times(1000, (n) => [`The text of page ${n}`.padEnd(220, ' and more')])),
    })
    expect(await capped('tool', root, 'read_file', { path: 'a.pdf', limit: 1000 })).toMatch(/offset=51\b/)
  })
})

test.each([
  ['10,000', { cells: Object.fromEntries(times(200_000, (n) => [`A${n}`, n])) }],
  ['32,767 characters', { cells: { A1: many('x') } }],
  ['8,192 characters', { cells: { A1: f(`${many('1+')}1`) } }],
  ['255 characters', { cells: { A1: f(`"${'x'.repeat(8000)}"`) } }],
  ['64 deep', { cells: { A1: f(`${'N('.repeat(500)}1${')'.repeat(500)}`) } }],
  ['31 characters', { cells: { A1: 1 }, sheet: 'x'.repeat(1000) }],
])('edit_sheet refuses more than %s', async (figure, input) => {
  const folder = folderHolding('a.xlsx', await book({ S: data([[1]]) }))
  const message = await refusalOf('tool', folder.root, 'edit_sheet', { path: 'a.xlsx', ...input })
  expectStated(message, figure, 'reference/spreadsheets')
  folder.expectUntouched()
})

describe('a file that is checked', () => {
  async function checked(name, content, check, size?) {
    const s = await scene({
      files: { given: content },
      beside: { 'schema.json': '{"type":"array"}' },
      task: { done_when: { files: name, ...check }, limits: { steps: 2 } },
      script: [call('copy_file', { from: 'given', to: name })],
    })
    if (size) fs.truncateSync(`${s.folder}/given`, size)
    const { ok, run } = await capped('run', s.taskFile)
    return { ok, said: JSON.stringify(s.events(run).filter(({ type }) => type.startsWith('check'))) }
  }
  const [SCHEMA, COLUMNS] = [{ schema: 'schema.json' }, { columns: ['a'] }]

  test.each([
    ['16 MB', 'a.json', () => '[]', SCHEMA, 4e7],
    ['5,000,000 JSON values', 'a.json', () => `[${'{},'.repeat(5e6)}0]`, SCHEMA],
    ['1,000 deep', 'a.jsonl', () => '['.repeat(4e6) + ']'.repeat(4e6), COLUMNS],
    ['500,000 rows', 'a.csv', () => `a${'\n'.repeat(15e6)}`, COLUMNS],
    ['4,000,000 cells', 'a.csv', () => `a${','.repeat(15e6)}`, COLUMNS],
  ])('fails past %s', async (figure, name, make, check, size = 0) => {
    const { ok, said } = await checked(name, make(), check, size)
    expect(ok).toBe(false)
    expectStated(said, figure, TOOLS)
  })

  test.each([
    ['a.jsonl', () => `{"a":${' '.repeat(15e6)}1}\n`],
    ['a.csv', () => `a,b,c,d\n${'1234567,1234567,1234567,1234567\n'.repeat(499_000)}`],
  ])('passes as %s just within its limits', async (name, make) => {
    raiseCap(800)
    expect((await checked(name, make(), COLUMNS)).ok).toBe(true)
  })
})

describe('a run', () => {
  const shell = (command, more = {}) => ({ ...call('run_command', { command, ...more }), outputTokens: 9 })
  const WITH_SHELL = { permissions: { allow: 'run_command' }, limits: { context: 900_000 } }

  test.each([
    ['100,000 bytes', TOOLS, [shell(`touch made #${many('a')}`)]],
    ['16 deep', TOOLS, [shell(`touch made ${'$('.repeat(5000)}${')'.repeat(5000)}`)]],
    [
      '5',
      'background',
      [
        ...times(5, (n) => shell(`sleep 30${n}`, { background: true })),
        shell('touch made', { background: true }),
      ],
    ],
  ])('starts no command past the limit of %s', async (figure, page, script) => {
    const s = await scene({ task: WITH_SHELL, script })
    await capped('run', s.taskFile)
    expectStated(s.resultsOf(script.length)[0].text, figure, page)
    expect(s.exists('made')).toBe(false)
  })

  test('leaves a file of 5 GB out of its snapshots, and undo leaves it alone', async () => {
    const s = await scene({ task: WITH_SHELL, script: [shell('truncate -s 5G film; touch made')] })
    const { run } = await capped('run', s.taskFile)
    await capped('client', 'call', 'undo', { run, unseen: true })
    expect([s.exists('made'), fs.statSync(`${s.folder}/film`).size]).toEqual([false, 5 * 2 ** 30])
  })

  test('keeps a file just under 250 MB, and undo puts it back', async () => {
    const s = await scene({ files: { film: 'start' }, task: WITH_SHELL, script: [shell('rm film')] })
    fs.truncateSync(`${s.folder}/film`, 249e6)
    const { run } = await capped('run', s.taskFile)
    expect(s.exists('film')).toBe(false)
    await capped('client', 'call', 'undo', { run, unseen: true })
    expect(fs.statSync(`${s.folder}/film`).size).toBe(249e6)
  })

  test('compares no text of over 5 MB, and cuts a long diff', async () => {
    const files = { long: 'a\n'.repeat(5e7), changed: `a ${'word '.repeat(19)}\n`.repeat(50_000) }
    const s = await scene({
      files,
      task: WITH_SHELL,
      script: [shell('echo b >> long; sed -i s/a/b/ changed')],
    })
    const { run } = await capped('run', s.taskFile)
    const said = JSON.stringify(await capped('client', 'call', 'diff', { run }))
    expectStated(said, '5 MB', 'guides/branch')
    expect([said.includes('The diff goes on'), said.length < 700_000]).toEqual([true, true])
  })

  test('that was shown a hundred large pictures has 20 MB of them in its HTML', async () => {
    const noise = createHash('shake256', { outputLength: 4 * 700 * 700 }).digest()
    const picture = Transformer.fromRgbaPixels(noise, 700, 700).pngSync()
    const names = times(25, (step) => times(4, (n) => `${step}-${n}.png`))
    const s = await scene({
      files: Object.fromEntries(names.flat().map((name) => [name, picture])),
      task: { limits: { tokens: '1000M', usd: 9999 } },
      script: names.map((paths) => ({ calls: paths.map((path) => ['read_file', { path }]) })),
    })
    const { run } = await capped('run', s.taskFile)
    const { text } = await capped('client', 'call', 'exportRun', { run, format: 'html' })
    expectStated(/A picture is left out.*/.exec(text)[0], '20 MB', 'record')
    expect(text.length).toBeLessThan(28e6)
  })

  test('starts no command beside an append_only file that is too large to put back', async () => {
    const s = await scene({
      files: { log: 'a' },
      task: { ...WITH_SHELL, append_only: 'log' },
      script: [shell('touch made')],
    })
    fs.truncateSync(`${s.folder}/log`, 5e9)
    expectStated((await capped('run', s.taskFile)).detail, '250 MB', 'boundary')
    expect(s.exists('made')).toBe(false)
  })

  test('reads only the start of its advice, and of no file that it looks at unasked', async () => {
    const names = ['AGENTS.md', '.gitignore', 'package.json', 'Makefile', 'pyproject.toml']
    const files = Object.fromEntries(names.map((name) => [name, many('word\n')]))
    const s = await scene({
      files,
      task: { ...WITH_SHELL, done_when: { command: 'true || npm test || make' } },
      script: [shell('touch made')],
    })
    for (const name of names) fs.truncateSync(`${s.folder}/${name}`, 1e9)
    await capped('client', 'call', 'folderFacts', { folder: s.folder })
    await capped('client', 'call', 'presets', { folder: s.folder })
    expect((await capped('run', s.taskFile)).ok).toBe(true)
    expect(s.api.turns[0].raw.match(/word/g).length).toBeLessThan(4100)
  })

  test.each([
    ['500 characters', record('a.txt', many('a'), 1)],
    ['15 digits', record('a.txt', 'a', '1'.repeat(400))],
  ])('records no value of over %s', async (figure, reply) => {
    const s = await scene({
      files: { 'a.txt': 'a' },
      task: { items: ITEMS, limits: { context: 900_000, steps: 2 } },
      script: [{ ...reply, outputTokens: 9 }],
    })
    await capped('run', s.taskFile)
    expectStated(s.resultsOf(1)[0].text, figure, 'reference/fields')
    expect(fs.readdirSync(s.folder)).toEqual(['a.txt'])
  })

  test('takes no more than 100,000 items', async () => {
    const s = await scene({
      files: { 0: '', 1: '' },
      task: { items: { files: '*', produces: 'out/{stem}' } },
    })
    // A link is quicker to make than a file, and a file can have 65,000.
    for (let n = 2; n <= 100_100; n++) fs.linkSync(`${s.folder}/${n % 2}`, `${s.folder}/${n}`)
    expectStated(await refusalOf('run', s.taskFile), '100,000', 'guides/rename-scans')
  })

  test("takes a program's result of up to 2,000,000 characters, and description of 4,000", async () => {
    const s = await scene({
      task: { permissions: { allow: 'give' } },
      script: ({ n }) => (n % 2 ? call('give') : undefined),
    })
    for (const length of [1e8, 2e6]) await capped('runWithTool', s.taskFile, { length })
    expectStated(s.resultsOf(1)[0].text, '2,000,000 characters', 'library')
    expect(s.resultsOf(3)[0].isError).toBe(false)
    expectStated(await refusalOf('runWithTool', s.taskFile, { description: many('a') }), '4,000', 'library')
  })
})
