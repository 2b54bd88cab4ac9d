// Items and calls far past what the checking of values looks at. What it leaves out must never count as found.
import { PDFDocument } from '@cantoo/pdf-lib'
import { createCanvas } from '@napi-rs/canvas'
import { describe, expect } from 'vitest'
import { drawReceipt, weightsIn } from '../support/ocr.ts'
import { call, scene, scratch, times } from '../support/scene.ts'
import { capped, expectStated, raiseCap, test } from './capped.ts'

/** Renames the one item after a total of 41.50. */
async function renamed(name, content, env = {}) {
  const s = await scene({
    files: { [name]: content },
    env,
    task: { items: { files: 'a.*', renamed_to: '^m' } },
    script: [call('move_file', { from: name, to: name.replace('a.', 'm_41.50.') })],
  })
  return capped('run', s.taskFile)
}
const NOT_CHECKED = { found: 0, not_found: 0, not_checked: 1 }

test("a value past the first 1 MB of an item's text is not checked", async () => {
  const { values, detail } = await renamed('a.txt', `${'word\n'.repeat(4e6)}Total 41.50`)
  expect(values).toMatchObject(NOT_CHECKED)
  expectStated(detail, '1 MB', 'checking')
})

test('of 20,000 values in an output, 100 are kept, and the doubtful one is among them', async () => {
  const amounts = times(20_000, (n) => `${1000 + n}.25`).join('\n')
  const s = await scene({
    files: { 'a.txt': amounts },
    task: { items: { files: 'a.txt', produces: '{stem}.csv' }, limits: { context: 900_000 } },
    script: [{ ...call('write_file', { path: 'a.csv', content: `${amounts}\n77.77\n` }), outputTokens: 9 }],
  })
  const { values, flags } = await capped('run', s.taskFile)
  expectStated(`${values.found + values.not_found} values`, '100 values', 'checking')
  expect(flags[0]).toMatchObject({ kind: 'unsupported_value', text: expect.stringContaining('77.77') })
})

test('a command that makes 5,000 files and a large table has what it typed first examined', async () => {
  const command = 'echo 43.8 > a.csv; seq 5000 | sed s/^/n/ | xargs touch; seq 3000000 > z.csv'
  const s = await scene({
    task: { permissions: { allow: 'run_command' } },
    script: [call('run_command', { command })],
  })
  const { flags } = await capped('run', s.taskFile)
  expect(flags).toMatchObject([{ kind: 'unsupported_value', text: expect.stringContaining('43.8') }])
})

describe('OCR', () => {
  function scanned(name, content) {
    raiseCap(1000)
    return renamed(name, content, { NIGHTDESK_OCR_MODELS: weightsIn(scratch()) })
  }

  test('reads 20 pages of a thousand, and a value on the last is not checked', async () => {
    const pdf = await PDFDocument.create()
    const draw = (line) => pdf.embedPng(drawReceipt([line]).toBuffer('image/png'))
    const [other, last] = [await draw('Terms'), await draw('Total 41.50')]
    for (const picture of [...times(999, () => other), last])
      pdf.addPage([picture.width, picture.height]).drawImage(picture)
    const { values, detail } = await scanned('a.pdf', Buffer.from(await pdf.save()))
    expect(values).toMatchObject(NOT_CHECKED)
    expectStated(detail, '20 scanned pages', 'checking')
  })

  test('leaves a till roll of 2,000 lines unread', async () => {
    const page = createCanvas(64, 40_000)
    const pen = Object.assign(page.getContext('2d'), { fillStyle: 'white', font: '14px Receipt' })
    pen.fillRect(0, 0, page.width, page.height)
    pen.fillStyle = 'black'
    for (let y = 20; y < page.height; y += 20) pen.fillText('41.50', 10, y)
    const { values, detail } = await scanned('a.png', page.toBuffer('image/png'))
    expect(values).toMatchObject(NOT_CHECKED)
    expectStated(detail, '1,500 stretches', 'setup')
  })
})
