import { PDFDocument } from '@cantoo/pdf-lib'
import { expect, test, vi } from 'vitest'
import { STOPPED } from '../../src/main/runs/operator.ts'
import { resumeRun } from '../../src/main/runs/resume.ts'
import { jobFrom, startRun } from '../../src/main/runs/start.ts'
import { drawReceipt, weightsIn } from '../support/ocr.ts'
import { call, say, scene, scratch, until } from '../support/scene.ts'

const read = (path) => call('read_file', { path })
const move = (from, to) => call('move_file', { from, to })
const doubts = ({ flags }) => flags.filter(({ kind }) => kind === 'unsupported_value').map(({ step }) => step)
const receipt = (lines) => drawReceipt(lines).toBuffer('image/png')
const installOcr = () => vi.stubEnv('NIGHTDESK_OCR_MODELS', weightsIn(scratch()))

const files = {
  'a.png': receipt(['Tea 41.50', 'Total 41.50']),
  'b.png': receipt(['Total 12.00']),
  'c.png': receipt(['']),
}
const script = ['a', 'b', 'c'].flatMap((name) => [
  read(`${name}.png`),
  move(`${name}.png`, `m${name}_41.50.png`),
])
const task = { items: { files: '*.png', renamed_to: '^m' } }

test('without OCR the ending says so; a resume with it checks each picture, and the scan boxes the total', async () => {
  const s = await scene({ files, task: { ...task, limits: { steps: 6 } }, script: [...script, say()] })
  const first = await s.run()
  const { run } = first
  expect([doubts(first), first.values?.not_checked]).toEqual([[], 3])
  expect(first.detail).toMatch(/3 values were not checked\..*nightdesk ocr install/)
  expect(await s.call('scan', { run, item: 'a.png' })).toMatchObject({ kind: 'picture', pages: 1, marks: [] })

  installOcr()
  const second = await (await resumeRun(s.host, run, { limits: { steps: 9 } })).done
  expect([doubts(second), second.values]).toMatchObject([[4], { found: 1, not_found: 1, not_checked: 1 }])
  expect(second.detail).toContain('1 value was not checked. OCR found no text in it.')
  expect(await s.call('evidence', { run, step: 2 })).toMatchObject([{ source: { kind: 'pictures' } }])
  expect(await s.call('evidence', { run, step: 4 })).toMatchObject([{ source: null }])
  // The second line's middle is 90 of 140 pixels down.
  const box = [expect.closeTo(0.22, 1), expect.closeTo(0.55, 1), expect.closeTo(0.15, 1), expect.any(Number)]
  expect(await s.call('scan', { run, item: 'ma_41.50.png' })).toMatchObject({
    marks: [{ text: '41.50', page: 1, box }],
  })
})

test('the loop does not wait for OCR, and neither does a stop', async () => {
  const s = await scene({ files, task, script: [...script, say()] })
  installOcr()
  const live = await s.start()
  await until(() => live.journal.state.steps.length === 7)
  live.halt(STOPPED)
  const { values, detail } = await live.done
  expect(values?.not_checked).toBeGreaterThan(1)
  expect(detail).toContain('Resuming the run finishes it.')
})

test('a trial of the first items waits for their values to be checked', async () => {
  const s = await scene({
    files,
    task: { items: { ...task.items, separately: true } },
    script: script.slice(0, 2),
  })
  installOcr()
  const { reason, values } = await (await startRun(s.host, { ...jobFrom(s.taskFile), tryFirst: 1 })).done
  expect([reason, values]).toMatchObject(['stopped', { found: 1, not_checked: 0 }])
})

test('without items, any picture that was read is a source for what OCR finds in it', async () => {
  const s = await scene({
    files,
    script: [read('a.png'), read('b.png'), move('b.png', '41.50.png'), move('a.png', '43.80.png'), say()],
  })
  installOcr()
  expect(doubts(await s.run())).toEqual([4])
})

test("a PDF's own text and its scanned page are both searched, and each mark has its page", async () => {
  const pdf = await PDFDocument.create()
  pdf.addPage([300, 100]).drawText('Date 04/03/2026', { x: 20, y: 40, size: 18 })
  pdf.addPage([480, 90]).drawImage(await pdf.embedPng(files['b.png']))
  const s = await scene({
    files: { 'a.pdf': await pdf.save() },
    task: { items: { files: '*.pdf', renamed_to: '^m' } },
    script: [read('a.pdf'), move('a.pdf', 'm_2026-03-04_12.00.pdf'), say()],
  })
  installOcr()
  const { run, values } = await s.run()
  expect(values).toMatchObject({ found: 2, not_found: 0, not_checked: 0 })
  const marks = [
    { text: '2026-03-04', page: 1 },
    { text: '12.00', page: 2 },
  ]
  expect(await s.call('scan', { run, item: 'a.pdf', page: 2 })).toMatchObject({ page: 2, pages: 2, marks })
})
