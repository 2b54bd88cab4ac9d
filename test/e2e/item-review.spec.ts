import { readdirSync } from 'node:fs'
import { type Page, expect } from '@playwright/test'
import { drawReceipt, weightsIn } from '../support/ocr.ts'
import { expectAccessible } from './axe.ts'
import { test, visit } from './fixture.ts'

const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true })
const field = (page: Page, name: string) => region(page, 'Item').getByRole('textbox', { name })
const expectItem = (page: Page, name: string) =>
  expect(region(page, 'Item').getByRole('heading', { level: 2 })).toHaveText(name)

/** Enter counts only once there has been time to look. */
async function enter(page: Page) {
  await expect(page.locator('.scan-view, .review > .empty')).toBeVisible()
  await page.waitForTimeout(500)
  await page.keyboard.press('Enter')
}

/** a is right, b has a's total, c has its subtotal, and d is given up on. */
const CLERK = `
const TOTALS = { a: [12.5, 12.5], b: [12.5, 12.5], c: [30, 34.5] }
export default ({ n, prompt }) => {
  const [item, letter] = /\\b([a-d])\\.png/.exec(prompt)
  const isSecond = prompt.includes('<second-read>')
  if (n === 1 && !isSecond) return { calls: [['read_file', { path: item }]] }
  if (letter === 'd') return { calls: [['report_unknown', { item, why: 'It is torn.' }]] }
  return { calls: [['record_item', { item, values: { date: '2026-03-04', total: TOTALS[letter][+isSecond] } }]] }
}`

async function receipts(page: Page, app) {
  await app.open(page, { NIGHTDESK_OCR_MODELS: weightsIn(app.path('weights')) })
  const endings = {
    a: ['Total 12.50'],
    b: ['Total 88.20'],
    c: ['Subtotal 30.00', 'Total 34.50'],
    d: ['Total'],
  }
  for (const [name, lines] of Object.entries(endings)) {
    const gap = Array(name === 'c' ? 30 : 1).fill('')
    app.write(`shop/${name}.png`, drawReceipt(['Date 2026-03-04', ...gap, ...lines]).toBuffer('image/png'))
  }
  const items = {
    files: '*.png',
    fields: { date: 'date', total: 'money' },
    rename: '{date}_{total}',
    table: 'ledger.csv',
    second_reader: true,
    separately: true,
    parallel: 1,
  }
  const model = `script:${app.write('clerk.mjs', CLERK)}`
  return app.start({ name: 'shop', files: {}, replies: [], task: { model, items } })
}

test('doubtful receipts are put right by keyboard', async ({ page, app }) => {
  await page.setViewportSize({ width: 1280, height: 800 })
  await receipts(page, app)
  const files = () => readdirSync(app.path('shop')).toSorted()
  await expect(page.getByRole('article')).toContainText('4 found, 1 not found, 1 disputed', {
    timeout: 120_000,
  })
  await page.getByRole('link', { name: 'Review 3 items' }).click()

  await expectItem(page, 'b.png')
  await expect(field(page, 'total')).toBeFocused()
  await expect(field(page, 'total')).toHaveAccessibleDescription(/^Not found/)
  await expect(region(page, 'Scan').getByTitle('date')).toBeInViewport()
  expect((await page.locator('.scan-view').boundingBox()).height).toBeGreaterThan(650)
  await page.keyboard.type('88.2x')
  await enter(page)
  await expect(field(page, 'total')).toHaveAccessibleDescription(/is not a number/)
  await expectAccessible(page, 'Not saved')
  await page.keyboard.type('88.2')
  await page.reload()
  await expect(region(page, 'Item')).toContainText('It will be renamed to2026-03-04_88.20.png')
  await enter(page)

  await expectItem(page, 'c.png')
  expect(files()).toContain('2026-03-04_88.20.png')
  expect(app.read('shop/ledger.csv')).toContain('2026-03-04_88.20.png,2026-03-04,88.20')
  await expect(region(page, 'Scan').getByTitle('total').last()).toBeInViewport()
  await page.keyboard.press('ArrowUp')
  await expect(region(page, 'Scan').getByTitle('date')).toBeInViewport()
  await page.keyboard.press('ArrowDown')
  await expectAccessible(page, 'The second reader gave 34.50')
  await page.keyboard.press('=')
  await enter(page)

  await expectItem(page, 'd.png')
  expect(files()).toContain('2026-03-04_34.50.png')
  await page.keyboard.press('Control+z')
  await expectItem(page, 'c.png')
  await expect(field(page, 'total')).toHaveValue('30.00')
  expect(files()).toContain('2026-03-04_30.00.png')
  await enter(page)

  await page.setViewportSize({ width: 900, height: 700 })
  await expectAccessible(page, 'It is torn.')
  await page.keyboard.type('2026-03-05')
  await enter(page)
  await page.keyboard.type('7')
  await enter(page)
  await expectAccessible(page, 'The doubtful and unknown items are finished')
  expect(files()).toContain('2026-03-05_7.00.png')
  await page.getByRole('link', { name: 'Back to the Desk' }).click()
  await expect(page.getByRole('heading', { name: 'Nothing needs you' })).toBeVisible()
})

/** Every weight is wrong. */
function dockets(app, count: number, task = {}) {
  const names = Array.from({ length: count }, (_, n) => `docket-${'abcdef'[n]}`)
  return app.start({
    name: 'dockets',
    files: Object.fromEntries(names.map((name, n) => [`${name}.txt`, `6 March 2026\nNet 4${n},5 kg\n`])),
    task: { items: { files: '*.txt', renamed_to: 'kg' }, ...task },
    replies: names.flatMap((name) => [
      { calls: [['read_file', { path: `${name}.txt` }]] },
      { calls: [['move_file', { from: `${name}.txt`, to: `${name}_2026-03-06_99.5kg.txt` }]] },
    ]),
  })
}

test('a name is corrected, and a held or doubled Enter accepts one item', async ({ page, app }) => {
  const run = await dockets(app, 4)
  await expect(page.getByRole('article')).toContainText('4 doubtful')
  await page.keyboard.press('Control+k')
  await page.getByRole('option', { name: 'Review: dockets' }).click()
  await expect(region(page, 'Scan').getByRole('mark')).toHaveText('6 March 2026')
  await page.keyboard.type('40.5')
  await enter(page)
  await expectItem(page, 'docket-b.txt')
  expect(app.read('dockets/docket-a_2026-03-06_40.5kg.txt')).toContain('40,5')

  await enter(page)
  await page.keyboard.press('Enter')
  await expectItem(page, 'docket-c.txt')
  await page.waitForTimeout(1000)
  for (let times = 0; times < 10; times++) {
    await page.keyboard.down('Enter')
    await page.waitForTimeout(150)
  }
  await expectItem(page, 'docket-d.txt')
  expect((await app.call('desk', {})).runs[0]).toMatchObject({ run, to_review: { doubtful: 1 } })

  await visit(page, `/runs/${run}`)
  await expect(page.getByText('A person corrected the name of docket-a.txt.')).toBeAttached()
  await expect(page.getByText('A person accepted docket-c.txt.')).toBeVisible()
})

test('a live run can be looked at, and says why it cannot be corrected', async ({ page, app }) => {
  await visit(page, `/review/${await dockets(app, 2, { permissions: { ask: ['move_file'] } })}`)
  await expectAccessible(page, 'once it has ended')
  await expect(field(page, 'Name')).not.toBeEditable()
  await page.keyboard.press('PageDown')
  await expect(region(page, 'Scan')).toContainText('41,5')
})
