import { expect, test } from 'vitest'
import { book, data, edit, f, NONE } from './books.ts'
import { CASES, DOUBTS, INPUTS } from './formulas.ts'

const resultsOf = async (formulas: string[]) => {
  const cells = Object.fromEntries(formulas.map((formula, at) => [`K${at * 5 + 20}`, f(formula)]))
  const { values } = await edit(book({ S: data(INPUTS) }), cells)
  return Object.keys(cells).map((address, at) => [formulas[at], values[address]])
}

test('functions give what Excel gives', async () => {
  expect(await resultsOf(CASES.map(([formula]) => formula))).toEqual(
    CASES.map(([formula, value]) => [formula, typeof value === 'number' ? expect.closeTo(value, 8) : value]),
  )
})

test('what Excel might work out otherwise is not calculated', async () => {
  expect(await resultsOf(DOUBTS)).toEqual(DOUBTS.map((formula) => [formula, NONE]))
})

test('an edit reaches across sheets, names and spans of sheets, and no further', async () => {
  const bytes = book(
    {
      Jan: data([[1, f('A1*2', 2), f('MYSTERY(A2)', 7), f('A2+1', 99)], [3]]),
      Feb: data([[10]]),
      'All of it': data([
        [f('SUM(Jan:Feb!A1)', 11), f('Twice+1', 3), f('Jan!B1+Jan!C1', 9), f('SUMIF(Jan!A2:A3,3,Jan!A1)', 1)],
      ]),
    },
    { tail: '<definedNames><definedName name="Twice">Jan!$B$1</definedName></definedNames>' },
  )
  const { values, note } = await edit(bytes, { A1: 5 })
  expect(values).toMatchObject({ B1: 10, C1: 7, D1: 99 })
  expect(['A1', 'B1', 'C1', 'D1'].map((cell) => values[`All of it!${cell}`])).toEqual([15, 11, 17, 5])
  expect(note).toContain('Recalculated: B1 = 10, All of it!A1 = 15')
})

test.each(['MYSTERY(A1)', 'INDIRECT("A"&1)', 'OFFSET(A2,-1,0)', 'Left', 'A1+TODAY()', 'A1 ~ 2', 'Double(1)'])(
  '%s loses its value, and so does what reads it',
  async (formula) => {
    const tail = `<definedNames><definedName name="Left">S!XFD1</definedName><definedName name="Double">_xlfn.LAMBDA(_xlpm.x,S!$A$1*2)</definedName></definedNames>`
    const { values, note } = await edit(
      book({ S: data([[1, f(formula, 1), f('IFERROR(B1,0)', 1)]]) }, { tail }),
      { A1: 2 },
    )
    expect([values.B1, values.C1]).toEqual([NONE, NONE])
    expect(note).toMatch(/Not calculated .*: B1, C1/)
  },
)

test('a value that the file lacks, or that is a placeholder or a day old, is not built on', async () => {
  const row = [1, f('A1*2'), f('A1*3', 0), f('TODAY()', 46_000), f('D1+1', 46_001)]
  const bytes = book({ S: data([row]) }, { tail: '<calcPr fullCalcOnLoad="1"/>' })
  expect((await edit(bytes, { A2: f('B1+C1'), B2: f('E1') })).values).toMatchObject({
    A2: 5,
    B2: NONE,
    E1: 46_001,
  })
})

test('cells that a spill may come to fill are not known', async () => {
  const sheet = `<sheetData><row r="1"><c r="A1"><v>1</v></c><c r="B1" cm="1"><f t="array" ref="B1">_xlfn.SEQUENCE(A1)</f><v>1</v></c><c r="C1"><f>SUM(B2:B9)</f><v>0</v></c></row></sheetData>`
  expect((await edit(book({ S: sheet }), { A1: 3 })).values).toMatchObject({ B1: NONE, C1: NONE })
})

test('a range in an ordinary formula of the file stands for the cell in its own row', async () => {
  const bytes = book({
    S: data([
      [1, f('A1:A2*2', 2)],
      [2, f('A1:A2*2', 4), f('SUM(A1:A2*2)', 4)],
    ]),
  })
  expect((await edit(bytes, { A2: 5 })).values).toMatchObject({ B1: 2, B2: 10, C2: NONE })
})

test('new errors and circular references are told', async () => {
  const bytes = book({ S: data([[1, f('1/A1', 1), f('A1+S!#REF!', 1), f('IFERROR(E1,0)', 0)]]) })
  const { note, values } = await edit(bytes, { A1: 0, E1: f('D1+1') })
  expect(note).toContain('new errors: B1 = #DIV/0!, C1 = #REF!')
  expect(note).toMatch(/circular reference.*: E1, D1/)
  expect(values).toMatchObject({ B1: '#DIV/0!', D1: NONE, E1: NONE })
})

test('a long chain is followed in either direction, and told briefly', async () => {
  const rows = Array.from({ length: 1000 }, (_, at) => [
    f(`A${at + 2}+1`, 0),
    f(at ? `B${at}+1` : 'A1001', 0),
  ])
  const { values, note } = await edit(book({ S: data(rows) }), { A1001: 1 })
  expect(values).toMatchObject({ A1: 1001, B1000: 1000 })
  expect(note.length).toBeLessThan(500)
  expect((await edit(book({ S: data(rows) }), { A1001: f('A1') })).values).toMatchObject({
    A1: NONE,
    A500: NONE,
  })
})
