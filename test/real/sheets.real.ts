// Edited workbooks open in LibreOffice with nothing lost, and it comes to the values that we showed.
// WORKBOOKS names a folder of more workbooks to try.
import { execFile } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { SaxesParser } from 'saxes'
import { expect, test } from 'vitest'
import { isOnPath } from '../../bin/launcher/programs.js'
import { openArchive } from '../../src/main/documents/archive.ts'
import { openWorkbook } from '../../src/main/documents/workbook/workbook.ts'
import { columnLetters, parseAddress } from '../../src/shared/text/cells.ts'
import { cellsOf, edit, f, NONE, partsOf } from '../sheets/books.ts'
import { CASES, INPUTS } from '../sheets/formulas.ts'
import { scratch, write } from '../support/scene.ts'
import { cached } from './install.ts'

const run = promisify(execFile)
const beside = (name: string) => path.join(import.meta.dirname, name)
const ALWAYS_RECALCULATE = `<oor:items xmlns:oor="http://openoffice.org/2001/registry"><item oor:path="/org.openoffice.Office.Calc/Formula/Load"><prop oor:name="OOXMLRecalcMode"><value>0</value></prop></item></oor:items>`
/** The parts that an edit may change. */
const EDITED = /worksheets\/[^/]+$|workbook\.xml|styles\.xml|tables\/|calcChain|Content_Types/i
const FEATURES =
  /<(?:\w+:)?(chartSpace|pivotTableDefinition|table|comment|dataValidation|cfRule|mergeCell|hyperlink|pic|definedName)[ >]/g

/** Opens each, calculates all of it again, and saves it as .xlsx. A file that it finds damaged is not saved. */
async function throughLibreOffice(files: Record<string, Uint8Array>): Promise<Buffer[]> {
  if (!isOnPath('soffice')) throw new Error('Install LibreOffice Calc, so that soffice is on the PATH.')
  const cwd = scratch()
  write(cwd, { ...files, 'profile/user/registrymodifications.xcu': ALWAYS_RECALCULATE })
  const profile = `-env:UserInstallation=${pathToFileURL(path.join(cwd, 'profile')).href}`
  await run(
    'soffice',
    [profile, '--headless', '--convert-to', 'xlsx', '--outdir', 'out', ...Object.keys(files)],
    { cwd },
  )
  return Object.keys(files).map((name) =>
    fs.readFileSync(path.join(cwd, 'out', `${path.parse(name).name}.xlsx`)),
  )
}

async function byXlsxWriter(name: string): Promise<Buffer> {
  const library = await cached('xlsxwriter-3.2.5', async (staging) => {
    await run('python3', ['-m', 'venv', staging])
    await run(path.join(staging, 'bin/pip'), ['install', '--target', staging, 'xlsxwriter==3.2.5'])
  })
  const folder = scratch()
  await run('python3', [beside('workbooks.py'), folder], { env: { ...process.env, PYTHONPATH: library } })
  return fs.readFileSync(path.join(folder, name))
}

const featuresOf = async (bytes: Uint8Array) =>
  Array.from(
    Object.values(await partsOf(bytes))
      .join('')
      .matchAll(FEATURES),
    ([, name]) => name,
  ).toSorted()

/** LibreOffice holds TRUE as 1, and saves 15 digits. */
const isAlike = (ours: unknown, theirs: unknown) =>
  typeof ours === 'string'
    ? ours === (theirs ?? '')
    : Math.abs(Number(ours) - Number(theirs)) <= 1e-11 * Math.max(1, Math.abs(Number(ours)))

/** Resolves to the cells that were compared, and to those that LibreOffice has otherwise. */
async function checked(before: Uint8Array, after: Uint8Array) {
  const [old, now] = [await partsOf(before), await partsOf(after)]
  for (const [name, text] of Object.entries(old)) if (!EDITED.test(name)) expect(now[name], name).toBe(text)
  for (const [name, text] of Object.entries(now))
    if (text !== old[name]) new SaxesParser({ xmlns: true }).write(text).close()
  const [savedBefore, savedAfter] = await throughLibreOffice({ 'before.xlsx': before, 'after.xlsx': after })
  const features = await featuresOf(savedAfter)
  expect(features).toEqual(await featuresOf(savedBefore))
  const [was, ours, theirs] = await Promise.all([before, after, savedAfter].map(cellsOf))
  const shown = Object.keys(ours.values).filter(
    (key) => key.includes('!') && ![NONE, was.values[key]].includes(ours.values[key]),
  )
  const differing = shown
    .filter((key) => !isAlike(ours.values[key], theirs.values[key]))
    .map((key) => `${key} ${ours.formulas[key]}: ${JSON.stringify([ours.values[key], theirs.values[key]])}`)
  return { shown, differing, features, theirs: theirs.values }
}

test('a table with totals, a chart, styles and names', async () => {
  const before = await byXlsxWriter('orders.xlsx')
  const cells = {
    B2: 7,
    A5: 'cod',
    B5: 3,
    C5: 1.15,
    A6: 'ling <&>',
    B6: 1,
    C6: 2,
    E1: 'landed',
    E2: { date: '2026-03-04' },
  }
  const first = await edit(before, cells)
  const { bytes, values } = await edit(first.bytes, { A1: f('MAX(Orders[kg]*2)') }, 'New one')
  expect(values).toMatchObject({ D7: 36.95, 'Sum up!A3': 11, 'Sum up!C1': 14, 'New one!A1': 14 })
  const { differing, features } = await checked(before, bytes)
  expect(differing).toEqual([])
  expect(features).toEqual(
    expect.arrayContaining(['chartSpace', 'table', 'comment', 'cfRule', 'dataValidation']),
  )
})

test('a pivot table, in a workbook that LibreOffice saved', async () => {
  const [before] = await throughLibreOffice({ 'pivot.fods': fs.readFileSync(beside('pivot.fods')) })
  const { bytes, note } = await edit(before, { B2: 70 })
  expect(note).toMatch(/C2 = 72.*Pivot tables keep/s)
  expect(await checked(before, bytes)).toMatchObject({ differing: [], features: ['pivotTableDefinition'] })
})

test('dates that count from 1904', async () => {
  const before = await byXlsxWriter('mac.xlsx')
  const { bytes, values } = await edit(before, { A1: { date: '2026-01-31' } })
  expect(values).toMatchObject({ B1: '2026-02-28', C1: 7 })
  expect((await checked(before, bytes)).differing).toEqual([])
})

const inputs = (rows: unknown[][]) =>
  Object.fromEntries(
    rows.flatMap((row, y) => row.map((value, x) => [`${columnLetters(x + 1)}${y + 1}`, value])),
  )

async function calculated(rows: unknown[][], formulas: string[]) {
  const before = (await edit(undefined, inputs(rows))).bytes
  const cells = Object.fromEntries(formulas.map((formula, at) => [`K${at + 20}`, f(formula)]))
  return checked(before, (await edit(before, cells)).bytes)
}

test('a wide range of functions', async () => {
  // LibreOffice has had these two only since 24.8.
  const formulas = CASES.map(([formula]) => formula).filter((formula) => !/XLOOKUP|LET\(/.test(formula))
  const { shown, differing } = await calculated(INPUTS, formulas)
  expect([shown.length, differing]).toEqual([formulas.length, []])
})

test('the same functions over many numbers', async () => {
  let seed = 1
  const random = (most: number) => (seed = (seed * 48_271) % 2_147_483_647) % most
  const rows = Array.from({ length: 150 }, () => [
    (random(200_000) - 50_000) / 1000,
    random(12) + 1,
    40_000 + random(8000) + random(1440) / 1440,
    ['cod', 'Hake', 'ling'][random(3)],
  ])
  const patterns =
    `ROUND(A#*B#,2) ROUNDUP(A#*B#,1) ROUNDDOWN(A#*B#,2) ROUND(A#,-1) INT(A#*B#) MOD(A#,B#) CEILING(ABS(A#),0.05)
    FLOOR(ABS(A#),0.1) MROUND(ABS(A#),B#) TEXT(A#*B#+999,"#,##0.00") TEXT(C#,"yyyy-mm-dd") MINUTE(C#) WEEKDAY(C#,2) EDATE(C#,B#)
    EOMONTH(C#,-B#) DATEDIF(40000,C#,"m") NETWORKDAYS(44000,C#) WORKDAY(C#,B#-6) PMT(B#/1200,B#*12,A#,5,1) PV(B#/100,B#,A#)
    FV(B#/100,B#,A#,9,1) IPMT(0.01,B#,12,A#,0,1) PPMT(0.01,B#,12,A#) NPV(0.1,A$1:A#) STDEV.P(A$1:A#) MEDIAN(A$1:A#)
    PERCENTILE(A$1:A#,B#/13) SMALL(A$1:A$150,B#) RANK(A#,A$1:A$150) SUMIFS(A:A,D:D,D#,B:B,"<"&B#) COUNTIF(D$1:D#,"<>"&D#)
    VLOOKUP(B#,B:D,3,FALSE) A#/B#^2&D#`.split(/\s+/)
  const formulas = rows.flatMap((_, at) =>
    patterns.map((pattern) => pattern.replace(/(?<=[A-D])#/g, String(at + 1))),
  )
  const { shown, differing } = await calculated(rows, formulas)
  expect(differing).toEqual([])
  expect(shown.length).toBeGreaterThan(formulas.length * 0.98)
})

const { WORKBOOKS = '' } = process.env
const others = WORKBOOKS ? fs.globSync('**/*.xls[xm]', { cwd: WORKBOOKS }) : []

test.for(others)('%s, with its numbers changed and cells added to each sheet', async (name) => {
  const before = fs.readFileSync(path.join(WORKBOOKS, name))
  const { values, formulas } = await cellsOf(before)
  let bytes: Uint8Array = before
  for (const { name: sheet, type } of (await openWorkbook(await openArchive(before))).sheets) {
    if (type !== 'worksheet') continue
    const keys = Object.keys(values).filter((key) => key.startsWith(`${sheet}!`))
    const addressIn = (key: string) => key.slice(sheet.length + 1)
    const row = Math.max(0, ...keys.map((key) => parseAddress(addressIn(key)).row)) + 50
    const added = {
      [`A${row}`]: 'né <&>',
      [`B${row}`]: { date: '2026-03-04' },
      [`C${row}`]: f(`LEN(A${row})+B${row}`),
    }
    bytes = (await edit(bytes, added, sheet)).bytes
    for (const key of keys
      .filter((each) => typeof values[each] === 'number' && !formulas[each])
      .slice(0, 3)) {
      const changed = await edit(bytes, { [addressIn(key)]: Number(values[key]) + 100 }, sheet).catch(
        (error) => {
          expect(error.message).toMatch(/pivot table|locked|merged|one formula fills|table's total/)
        },
      )
      if (changed) bytes = changed.bytes
    }
  }
  const { shown, differing } = await checked(before, bytes)
  expect(differing).toEqual([])
  expect(shown.length).toBeGreaterThan(1)
})
