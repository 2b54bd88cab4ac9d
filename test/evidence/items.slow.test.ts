import { expect, test } from 'vitest'
import { summaryOf } from '../../src/shared/views/summary.ts'
import { call, say, scene, times } from '../support/scene.ts'

const read = (path) => call('read_file', { path })
const write = (path, content) => call('write_file', { path, content })
const append = (content) => call('write_file', { path: 'ledger.csv', content, append: true })
const move = (from, to) => call('move_file', { from, to })
const sh = (command) => call('run_command', { command })
const record = (item, values) => call('record_item', { item, values })
const doubts = ({ flags }) =>
  flags.filter(({ kind }) => kind === 'unsupported_value').map(({ item, step }) => `${item} ${step}`)

const FILES = { 'scan-040.txt': 'Net 41,5 kg', 'scan-061.txt': 'Net 26.8 kg' }
const [A, B] = Object.keys(FILES)
const RENAMED = { files: 'scan-*', renamed_to: '^m_' }
const FIRST = [read(A), move(A, 'm_41.5kg.txt'), read(B)]
const job = (script, task = {}, files = {}) =>
  scene({
    files: { ...FILES, ...files },
    task: { items: RENAMED, permissions: { allow: ['run_command'] }, ...task },
    script: [...script, say()],
  })

test.each([
  ['its own weight', 'm_26.8kg', []],
  ['its old number', 'm_061_26.8kg', []],
  ['a rate from a file that is no item', 'm_17.25', []],
  ['a weight that the task gives', 'm_99.5kg', []],
  ['the weight of the item before', 'm_b_41.5kg', [`${B} 5`]],
  ['its old number as a weight', 'm_61kg', [`${B} 5`]],
  ['its old number as a bare weight', 'm_61', [`${B} 5`]],
  ['its old number as a total', 'm_61.00', [`${B} 5`]],
  ["another item's number", 'm_40', [`${B} 5`]],
])('a name with %s', async (_name, to, flagged) => {
  const script = [read('rates.md'), ...FIRST, move(B, `${to}.txt`)]
  const s = await job(script, { prompt: 'Use 99.5 kg for pallets.' }, { 'rates.md': 'Rate 17.25' })
  expect(doubts(await s.run())).toEqual(flagged)
})

test.each([
  ['a listing', call('list_files')],
  ['ls', sh('ls')],
  ['a search', call('search_files', { pattern: 'Net' })],
  ['a command over all the items', sh('cat *.txt')],
  ['a command that prints it', sh('cat m_41.5kg.txt')],
  ['the ledger read back', read('ledger.csv')],
  ['the ledger printed', sh('cat ledger.csv')],
])("%s does not make another item's weight a source", async (_name, look) => {
  const [readA, moveA, readB] = FIRST
  const s = await job([readA, moveA, append('m,41.5\n'), readB, look, move(B, 'm_b_41.5kg.txt')])
  expect(doubts(await s.run())).toEqual([`${B} 6`])
})

test.each([
  ['a search', [call('search_files', { pattern: 'Rate' })]],
  ['the middle of a long output', [sh('cat rates.md'), call('read_output', { id: '4-0', offset: 20_000 })]],
])('a file that is no item is a source through %s', async (_name, looks) => {
  const filler = 'nothing to see\n'.repeat(20_000)
  const s = await job(
    [...FIRST, ...looks, move(B, 'm_17.25.txt')],
    {},
    { 'rates.md': `${filler}Rate 17.25\n${filler}` },
  )
  expect(doubts(await s.run())).toEqual([])
})

test.each([
  ['x_41.5kg', 'm_41.5kg', { not_found: 1 }],
  ['x_41.50', 'm_41.50', { not_found: 1 }],
  ['x_20260109', 'm_2026-01-09', { not_found: 0, not_checked: 1 }],
  ['x_20260109', 'm_2026', { not_found: 0, not_checked: 0 }],
  ['x_v1.2', 'm_v1.2', { not_found: 0, not_checked: 0 }],
])('%s renamed to %s has %j', async (from, to, counts) => {
  const s = await scene({
    files: { [`${from}.txt`]: 'Net 26.8 kg' },
    task: { items: { files: '*.txt', renamed_to: '^m_' } },
    script: [move(`${from}.txt`, `${to}.txt`), say()],
  })
  expect((await s.run()).values).toMatchObject(counts)
})

test('what a program works out is a source for the item in hand', async () => {
  const s = await job([...FIRST, sh('expr 268 \\* 3'), move(B, 'm_804.txt')])
  expect(doubts(await s.run())).toEqual([])
})

test('a command that renames many flags only the wrong one, and so does a script', async () => {
  const renames = `mv ${A} m_41.5kg.txt; mv ${B} m_b_41.5kg.txt`
  for (const script of [
    [read(A), sh(renames)],
    [write('go.sh', renames), sh('sh go.sh')],
  ])
    expect(doubts(await (await job(script)).run())).toEqual([`${B} 2`])
})

test('an output answers to its item, and a right one replaces the flag', async () => {
  const items = { files: 'scan-*', produces: 'out/{stem}.json' }
  const outputs = [A, B].flatMap((name) => [
    read(name),
    write(`out/${name.replace('txt', 'json')}`, `{\n"file": "${name}",\n"kg": 41.5\n}`),
  ])
  expect(doubts(await (await job(outputs, { items })).run())).toEqual([`${B} 4`])
  const mended = [...outputs, call('edit_file', { path: 'out/scan-061.json', old: '41.5', new: '26.8' })]
  expect(doubts(await (await job(mended, { items })).run())).toEqual([])
})

test.each([
  ['appended for the item in hand', [append('m,41.5\n')], [`${B} 4`]],
  ['written together', [write('ledger.csv', `file,kg\n${A},41.5\n${B},41.5\n`)], [`${B} 4`]],
  [
    'in JSON',
    [
      write(
        'all.json',
        JSON.stringify(
          [A, B].map((file) => ({ file, kg: 41.5 })),
          null,
          2,
        ),
      ),
    ],
    [`${B} 4`],
  ],
  ['written again rightly', [append('m,41.5\n'), write('ledger.csv', 'm,26.8\n')], []],
  [
    'set in a workbook',
    [call('edit_sheet', { path: 'l.xlsx', cells: { A1: A, B1: 41.5, A2: B, B2: 41.5 } })],
    [`${B} 4`],
  ],
])('rows %s', async (_name, rows, flagged) => {
  const s = await job([...FIRST, ...rows, move(B, 'm_26.8kg.txt')])
  expect(doubts(await s.run())).toEqual(flagged)
})

test("a row that repeats the one before is the later item's", async () => {
  const row = append('m,41.5\n')
  const s = await job([read(A), row, move(A, 'm_a.txt'), read(B), row, move(B, 'm_b.txt')])
  expect(doubts(await s.run())).toEqual([`${B} 5`])
})

test('a copy answers to its item, and is no source for another', async () => {
  const s = await job([
    ...FIRST,
    sh(`cp ${B} x_41.5kg.md; cp m_41.5kg.txt y.md`),
    read('y.md'),
    move(B, 'm_b_41.5kg.txt'),
  ])
  expect(doubts(await s.run())).toEqual([`${B} 4`, `${B} 6`])
})

test('a flag follows its name through a later rename and each undo', async () => {
  const s = await job([...FIRST, move(B, 'm_b_41.5kg.txt'), move('m_b_41.5kg.txt', 'm_26.8kg.txt')])
  const { run, ...summary } = await s.run()
  expect(doubts(summary)).toEqual([])
  expect(await s.call('evidence', { run, step: 4 })).toMatchObject([{ text: '41.5', source: null }])
  expect(await s.call('evidence', { run, step: 2 })).toMatchObject([{ source: { step: 1, match: '41,5' } }])
  const after = async (toStep) => {
    await s.call('undo', { run, toStep, unseen: true })
    return doubts(s.host.reader.state(run))
  }
  expect([await after(4), await after(0)]).toEqual([[`${B} 4`], []])
})

test('an undo keeps the flags of the rows that it keeps', async () => {
  const s = await job([
    read(A),
    append('a,43.8\n'),
    move(A, 'm_a.txt'),
    read(B),
    append('b,41.5\n'),
    move(B, 'm_b.txt'),
  ])
  const { run, ...summary } = await s.run()
  expect(doubts(summary)).toEqual([`${A} 2`, `${B} 5`])
  await s.call('undo', { run, toStep: 3, unseen: true })
  expect(doubts(s.host.reader.state(run))).toEqual([`${A} 2`])
})

test('fields are looked for in the item alone, and the scan marks them', async () => {
  const text = 'MORAN & SONS\n12/03/2026 12:05\nQty 12  41,50\nTotal 41,50'
  const values = { supplier: 'Moran & Sons', date: '2026-03-12', total: '41.50' }
  const s = await scene({
    files: { 'a.txt': text, 'b.txt': `${text}.`, 'c.txt': `${text}!`, 'ledger.csv': 'file,total\nx,12.00\n' },
    task: {
      prompt: 'A total is such as 9.99.',
      items: {
        files: '*.txt',
        fields: { supplier: 'text', date: 'date', total: 'money' },
        rename: '{total}',
        table: 'ledger.csv',
        separately: false,
      },
    },
    script: [
      read('ledger.csv'),
      record('a.txt', values),
      record('b.txt', { ...values, total: '12.00' }),
      record('c.txt', { ...values, supplier: 'Keane', total: '9.99' }),
    ],
  })
  const summary = await s.run()
  expect(doubts(summary)).toEqual(['b.txt 3'])
  expect(summary.values).toMatchObject({ found: 6, not_found: 2, not_checked: 1 })
  expect(await s.call('scan', { run: summary.run, item: 'a.txt' })).toEqual({
    kind: 'text',
    text,
    marks: [
      { field: 'supplier', text: 'Moran & Sons', at: 0, length: 12 },
      { field: 'date', text: '2026-03-12', at: 13, length: 10 },
      { field: 'total', text: '41.50', at: text.lastIndexOf('41,50'), length: 5 },
    ],
  })
})

test.each([
  [RENAMED, move(B, 'm_b_41.5kg.txt'), { name: 'm_26.8kg.txt' }],
  [{ files: B, fields: { kg: 'number' }, rename: '{kg}' }, record(B, { kg: 41.5 }), { kg: '26.8' }],
])('a correction ends the doubt, and taking it back restores it', async (items, step, values) => {
  const s = await job([step], { items: { ...items, files: B } })
  const { run } = await s.run()
  const standing = () => {
    const summary = summaryOf(s.host.reader.state(run))
    return [doubts(summary), summary.values?.not_found]
  }
  await s.call('correct', { run, item: B, values })
  expect(standing()).toEqual([[], 0])
  await s.call('undoCorrection', { run, item: B })
  expect(standing()).toEqual([[`${B} 1`], 1])
})

test('an item has one check for each time that it is written', async () => {
  const names = times(40, (n) => `scan-${n}.txt`)
  const s = await scene({
    files: Object.fromEntries(names.map((name, n) => [name, `${n}.5 kg`])),
    task: { items: RENAMED },
    script: [...names.map((name, n) => move(name, `m_${n}.5kg.txt`)), say()],
  })
  const { run, values } = await s.run()
  expect([values?.found, s.events(run).filter(({ type }) => type === 'values.checked').length]).toEqual([
    40, 40,
  ])
})
