import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { SourceTracer } from '../../src/main/evidence/source-tracer.ts'
import { BUILT_IN_TOOLS } from '../../src/main/tools/built-in.ts'

const traits = Object.fromEntries(BUILT_IN_TOOLS.map((tool) => [tool.name, tool.traits]))

/** The values without a source, when a model reads `read` from the file `from`, and then writes `to`. */
function doubted(read, to, content = '', from = 'in.txt') {
  const step = (n, name, input) => ({
    type: 'reply.received',
    step: n,
    content: [{ type: 'call', name, input }],
  })
  const events = [
    { type: 'run.started', task: { prompt: '' }, system: '', traits },
    { type: 'loop.started', opening: '' },
    step(1, 'read_file', { path: from }),
    { type: 'call.finished', step: 1, call: 0, outcome: 'ok', text: read },
    step(2, 'write_file', { path: to, content }),
    { type: 'files.changed', inStep: 2, changes: [{ path: to, before: null, after: { kind: 'file' } }] },
  ].map((event, seq) => ({ ...event, seq }))
  const tracer = new SourceTracer({
    eventAt: (seq) => events[seq],
    textOfFile: () => '',
    firstTree: () => new Map(),
  })
  for (const event of events) tracer.follow(event)
  return tracer.trace(undefined, 0).flatMap((value) => (value.from ? [] : [value.text]))
}

const inEachKindOfFile = (read, value) => [
  doubted(read, 'out.txt', `It is ${value}.`),
  doubted(read, 'out.json', JSON.stringify({ value })),
  doubted(read, 'out.csv', `name,value\na,"${value}"\n`),
  doubted(read, 'out.csv', `name;value\na;${value}\n`),
  ...(value.includes('/') ? [] : [doubted(read, `a_${value}.pdf`)]),
]

const SAME = [
  ['41.5', '41,5', '41.50', '041.5'],
  ['1204', '1,204', '1.204', '1 204', '1\u202f204', "1'204", '1204.00'],
  ['1234567.89', '1,234,567.89', '1.234.567,89', '12,34,567.89', '1 234 567,89'],
  ['0.75', '0,75', '0.750'],
  [
    '2026-03-16',
    '16/03/2026',
    '3/16/2026',
    '16.3.26',
    '16. 3. 2026',
    '20260316',
    '16 March 2026',
    'March 16th, 2026',
    '16-Mar-26',
    '16MAR2026',
    '16. März 2026',
    '16 de marzo de 2026',
    '2026年3月16日',
  ],
]

test.each(SAME)('each spelling of %s is a source for the others', (...spellings) => {
  for (const read of spellings)
    for (const value of spellings)
      expect([read, value, inEachKindOfFile(`Seen: ${read}, signed`, value).flat()]).toEqual([
        read,
        value,
        [],
      ])
})

test.each([
  ['.75 kg', '0.75'],
  ['４３．８', '43.8'],
  ['٤٣٫٨', '43.8'],
  ['€43.80', '43.8'],
  ['Net.....43.8', '43.8'],
  ['No.438', '438'],
  ['43€80', '43.8'],
  ['43·80', '43.8'],
  ...[
    "Mar 16 '26",
    'Mar 16, 26',
    'Mar-16-26',
    'MARCH  16,  2026',
    '16\u00a0March\u00a02026',
    '16 / 03 / 2026',
    '16‑03‑2026',
    '2026. 03. 16.',
    '16. Mrz 2026',
    '16 MAERZ 2026',
  ].map((read) => [read, '2026-03-16']),
  ['16 AOUT 2026', '2026-08-16'],
  ['2026-03-16', '16 March'],
  ['16 March, of the year 2026', '2026-03-16'],
  ['2026: on 16 March 12 boxes came', '2026-03-16'],
  ['16 March 2026 2:45 pm', '2026-03-16T14:45:00Z'],
  ['16 March 2026 14:45', '20260316_1445'],
  ['November 2026', '2026-11'],
  ['passed: 12, total: 40', '12 out of 40'],
  ['a,12,43.8,17', '43.8'],
  ['[12,438]', '438'],
])('%j is a source for %j', (read, value) => expect(inEachKindOfFile(read, value).flat()).toEqual([]))

test.each([
  ['143.8', '43.8'],
  ['143,8', '43,8'],
  ['43.85', '43.8'],
  ['438', '43.8'],
  ['43 and 8', '43.8'],
  ['43 and 8', '43,8'],
  ['43.8', '43'],
  ['1,204', '204'],
  ['1\u00a0204', '204'],
  ['ref 120325', '25'],
  ['16 March 2026', '2026-03-17'],
  ['16 March 2025 and 2026', '2026-03-16'],
  ['1.43.8', '43.8'],
  ['March 16, 26 boxes', '2026-03-16'],
])('%j is no source for %j', (read, value) => {
  for (const found of inEachKindOfFile(read, value)) expect(found).toEqual([value])
})

test('a name may spell the point otherwise, or have no extension', () => {
  for (const name of ['a_41_5kg.pdf', 'a_41-5kg.pdf', 'a_41p5.pdf', 'a_41.5kg'])
    expect([doubted('41,5', name), doubted('141,5', name).length > 0]).toEqual([[], true])
})

test('cells are told from decimals', () => {
  expect(doubted('12 and 438', 'out.csv', 'a,b\n12,438\n12,439\n')).toEqual(['439'])
  expect(doubted('a;b\nx;43,8', 'out.txt', '43.8 or 43', 'in.csv')).toEqual(['43'])
  expect(doubted('a,b\nx,"net 43,8 kg"', 'out.txt', '43.8 or 43', 'in.csv')).toEqual(['43'])
})

test('row numbers and lone digits pass, unless they have a unit; source code is left alone', () => {
  const rows = Array.from({ length: 40 }, (_, i) => `${i + 1},x`).join('\n')
  expect(doubted('', 'out.csv', `${rows}\n77,7 kg`)).toEqual(['77', '7'])
  for (const path of ['a2048.py', 'package.json', '.github/x.yml'])
    expect(doubted('', path, '43.8')).toEqual([])
})

test('whatever is copied has a source', async () => {
  const piece = fc.constantFrom(...'0123456789012.,-/ :\n"'.split(''), 'March', '2026', 'kg')
  const copied = fc.property(
    fc.array(piece, { maxLength: 20, size: 'max' }),
    fc.constantFrom('txt', 'csv'),
    (pieces, kind) => {
      expect(doubted(pieces.join(''), `out.${kind}`, pieces.join(''), `in.${kind}`)).toEqual([])
    },
  )
  await fc.assert(copied, { seed: 7, numRuns: 1000 })
})

test.each(['1', '0', '1,', '1.', '1 ', '1-', '1:', '"1', 'a', '1 May '])(
  'a long run of %j is got through',
  (unit) => {
    const text = unit.repeat(60_000 / unit.length)
    expect(doubted(text, 'out.csv', `${text}\n43.8`, 'in.csv')).toContain('43.8')
  },
)
