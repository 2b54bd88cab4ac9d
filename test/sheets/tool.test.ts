import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { decide } from '../../src/main/runs/control.ts'
import { noteShown } from '../../src/shared/log/shown.ts'
import { call, KEY, say, scene, until } from '../support/scene.ts'
import { failure, toolsOn } from '../tools/toolbox.ts'
import { book, cellsOf, data, edit, f } from './books.ts'

const BOOK = await book({ Ledger: data([['cod', 40, f('B1*2', 80)], [KEY]]) })
const EDIT = { path: 'book.xlsx', cells: { B1: 70 } }

async function night(task = {}, input: object = EDIT) {
  const s = await scene({ files: { 'book.xlsx': BOOK }, task, script: [call('edit_sheet', input), say()] })
  const file = path.join(s.folder, 'book.xlsx')
  return { ...s, file, isUntouched: () => fs.readFileSync(file).equals(BOOK) }
}

test('it edits and creates workbooks, and leaves a hard link as it was', async () => {
  const t = toolsOn({ 'book.xlsx': BOOK })
  fs.linkSync(t.at('book.xlsx'), path.join(t.outside, 'link'))
  expect(await t.call('edit_sheet', EDIT)).toMatch(/^Changed book.xlsx.*C1 = 140.*hard link/s)
  expect(fs.readFileSync(path.join(t.outside, 'link'))).toEqual(BOOK)
  expect(await t.call('edit_sheet', { ...EDIT, path: 'out/new.xlsm' })).toMatch(/^Created out\/new.xlsm/)
  expect((await cellsOf(t.bytes('out/new.xlsm'))).values['Sheet1!B1']).toBe(70)
})

test('edits at once all arrive', async () => {
  const t = toolsOn({ 'book.xlsx': BOOK })
  await Promise.all(['D1', 'D2'].map((cell) => t.call('edit_sheet', { ...EDIT, cells: { [cell]: 1 } })))
  expect((await cellsOf(t.bytes('book.xlsx'))).values).toMatchObject({ D1: 1, D2: 1 })
})

test.each([
  [{ path: 'a.csv' }, /Use edit_file/],
  [{ path: 'a.xls' }, /save this one as .xlsx/],
  [{ path: 'a.ods' }, /save this one as .xlsx/],
  [{ path: 'text.xlsx' }, /not a workbook/],
  [{ path: 'cut.xlsx' }, /damaged/],
  [{ path: 'excel.xlsx' }, /open in Excel/],
  [{ path: 'calc.xlsx' }, /open in LibreOffice/],
  [{ cells: {} }, /names no cell/],
  [{ cells: { A1: [1] } }, /cells.A1: must be a number/],
  [
    { cells: Object.fromEntries(Array.from({ length: 10_001 }, (_, at) => [`A${at + 1}`, 1])) },
    /at most 10,000/,
  ],
])('it refuses, and says why (%#)', async (input, message) => {
  const files = { 'excel.xlsx': BOOK, '~$excel.xlsx': '', 'calc.xlsx': BOOK, '.~lock.calc.xlsx#': '' }
  const t = toolsOn({ ...files, 'text.xlsx': 'a,b', 'cut.xlsx': BOOK.subarray(0, 200) })
  await expect(t.call('edit_sheet', { ...EDIT, ...input })).rejects.toMatchObject(failure(message))
})

test('the text tools point to it', async () => {
  const t = toolsOn({ 'book.xlsx': BOOK })
  for (const [tool, input] of [
    ['write_file', { path: 'book.xlsx', content: 'a' }],
    ['write_file', { path: 'new.xlsx', content: 'a' }],
    ['edit_file', { path: 'book.xlsx', old: 'a', new: 'b' }],
  ] as const)
    await expect(t.call(tool, input)).rejects.toMatchObject(failure(/Use edit_sheet/))
})

test.each([
  ...['edit_sheet', 'edit_file', 'write_file', 'read_file'].flatMap((tool) => [
    { permissions: { allow: ['edit_sheet(**)'], deny: [tool] } },
    { permissions: { deny: [`${tool}(*.xlsx)`] } },
  ]),
  { protect: ['book.xlsx'] },
  { append_only: ['book.xlsx'] },
])('%j keeps it from the workbook', async (task) => {
  const s = await night(task)
  await s.run()
  expect([s.resultsOf(1)[0].isError, s.isUntouched()]).toEqual([true, true])
})

test('a marker is not saved over a secret', async () => {
  const s = await night({}, { ...EDIT, cells: { A2: '[REDACTED:secret]' } })
  await s.run()
  expect([s.resultsOf(1)[0].text, s.isUntouched()]).toEqual([
    expect.stringContaining('over a real secret'),
    true,
  ])
})

test.each(['write_file', 'edit_file(*.xlsx)'])(
  'under ask: %s, a save since the approval asks again',
  async (rule) => {
    const s = await night({ permissions: { ask: [rule] } })
    const { done } = await s.start()
    const first = await s.approval()
    expect(first.preview.text).toMatch(/B1.*40 → 70/)
    fs.writeFileSync(s.file, (await edit(BOOK, { F9: 'mine' })).bytes)
    decide(s.host, first.id, 'approve')
    const second = await until(() => s.host.reader.approvals().find(({ id }) => id !== first.id))
    decide(s.host, second.id, 'approve')
    await done
    expect((await cellsOf(fs.readFileSync(s.file))).values).toMatchObject({ B1: 70, C1: 140, F9: 'mine' })
  },
)

/** A conversation of its own, as each item has. */
function itemOn(t: ReturnType<typeof toolsOn>) {
  const context = { shown: new Map(), step: 0, signal: new AbortController().signal, resultBytes: 9000 }
  const use = async (tool: string, input = {}) => {
    context.step++
    const { text, shown } = await (await t.prepare(tool, { path: 'book.xlsx', ...input })).run(context)
    noteShown(context.shown, shown)
    return text
  }
  return { read: () => use('read_file'), set: (cells: object) => use('edit_sheet', { cells }) }
}

test("an item does not write over another's new row, and need not read again for its own cells", async () => {
  const t = toolsOn({ 'book.xlsx': BOOK })
  const [one, other] = [itemOn(t), itemOn(t)]
  await Promise.all([one.read(), other.read()])
  await one.set({ A3: 'hake' })
  expect(await one.set({ A3: 'ling' })).toContain('Replaced: A3 (was "hake")')
  await other.set({ B1: 41 })
  await expect(other.set({ A3: 'sole' })).rejects.toMatchObject(failure(/now in Ledger!A3. Read it again/))
  await other.read()
  await other.set({ A3: 'sole' })
})

test('after a save by a person, only empty cells are written without reading again', async () => {
  const t = toolsOn({ 'book.xlsx': BOOK })
  const item = itemOn(t)
  await item.read()
  fs.writeFileSync(t.at('book.xlsx'), (await edit(BOOK, { A3: 'mine' })).bytes)
  await item.set({ A4: 'hake' })
  await expect(item.set({ A3: 'sole' })).rejects.toMatchObject(failure(/changed since you last saw it/))
})
