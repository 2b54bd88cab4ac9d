import { readFileSync, writeFileSync } from 'node:fs'
import { type Page, expect } from '@playwright/test'
import { expectAccessible } from './axe.ts'
import { test, visit } from './fixture.ts'
import { expectStanding } from './journey.ts'

const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true })

/** Step 4 invents the weight of b.txt. */
function weigh(app) {
  const names = { 'a.txt': 'done_2026-03-06_41.5kg.txt', 'b.txt': 'done_2026-03-07_43.8kg.txt' }
  return app.start({
    name: 'scales',
    files: {
      'a.txt': 'Date 6 March 2026\nNet 41,5 kg\n',
      'b.txt': 'Date 7 March 2026\nGross 143.8 kg\nNet\n',
    },
    task: { items: { files: '*.txt', renamed_to: '^done_' } },
    replies: Object.entries(names).flatMap(([from, to]) => [
      { calls: [['read_file', { path: from }]] },
      { calls: [['move_file', { from, to }]] },
    ]),
  })
}

async function exported(page: Page, label: string): Promise<Buffer> {
  const download = page.waitForEvent('download')
  await page.getByRole('button', { name: label }).click()
  return readFileSync(await (await download).path())
}

test('a doubtful success asks for a look until it is seen', async ({ page, app }) => {
  await weigh(app)
  await expect(page.getByRole('article')).toContainText(/Verified.*43\.8 was not found in b\.txt/)
  await expectAccessible(page, 'One thing needs you')
  await page.getByRole('link', { name: 'Open step 4' }).click()
  const evidence = region(page, 'Evidence')
  await expect(evidence.getByRole('listitem')).toHaveText(['2026-03-07 Found', '43.8 Not found'])
  await expect(region(page, 'The ending')).toContainText('Value with no source')
  await page.getByRole('button', { name: 'Details' }).click()
  await expectAccessible(page, '3 found, 1 not found')
  await evidence.getByRole('link', { name: 'Review this item' }).click()
  await expect(region(page, 'Scan')).toContainText('Gross 143.8')
  await page.keyboard.press('PageDown')
  await expect(region(page, 'Scan').getByRole('mark')).toHaveText(['6 March 2026', '41,5'])
  await region(page, 'Item').getByRole('link', { name: 'step 2' }).click()
  await expect(page.getByRole('tab', { name: 'Step 2' })).toBeVisible()
  await page.keyboard.press('f')
  await expect(page.getByRole('tab', { name: 'Step 4' })).toBeVisible()
  await page.keyboard.press('m')
  await expect(page.getByRole('tabpanel', { name: 'Transcript' })).toContainText('no source (seen)')
  await page.getByRole('tab', { name: 'Flags 1' }).click()
  await expectAccessible(page, '1 of 1 seen')
  await visit(page, '/')
  await page.reload()
  await expect(page.getByRole('heading', { name: 'Nothing needs you' })).toBeVisible()
})

test('one key finds the careless docket', async ({ page }) => {
  test.slow()
  await page.getByRole('button', { name: 'Start dockets-careless' }).click()
  await expect(page.getByRole('button', { name: 'Next flag' })).toBeVisible({ timeout: 80_000 })
  await page.getByRole('button', { name: 'Stop' }).click()
  await expectStanding(page, 'Stopped')
  await page.keyboard.press('f')
  await expect(region(page, 'Evidence')).toContainText(/061.*Disputed/s)
})

test('a value from a picture is shown beside the picture', async ({ page, app }) => {
  const dot =
    'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='
  writeFileSync(app.write('photos/a.png', ''), dot, 'base64')
  const run = await app.start({
    name: 'photos',
    files: {},
    task: { items: { files: '*.png', renamed_to: '^done_' } },
    replies: [
      { calls: [['read_file', { path: 'a.png' }]] },
      { calls: [['move_file', { from: 'a.png', to: 'done_41.5kg.png' }]] },
    ],
  })
  await visit(page, `/runs/${run}?step=2`)
  await page.getByRole('tab', { name: 'What the model saw' }).click()
  await expect(region(page, 'Inspector').getByRole('img', { name: 'Picture 1 of message 3' })).toBeVisible()
  await page.keyboard.press('s')
  await expect(region(page, 'Scan').getByRole('img', { name: 'Page 1 of a.png' })).toBeVisible()
  await expect(region(page, 'Item')).toContainText(/41\.5Not checked.*OCR/)
})

test('shows what the model saw before and after a compaction', async ({ page, app }) => {
  const notes = Array.from({ length: 30 }, (_, n) => [`${n}.txt`, `note-${n}. `.repeat(300)])
  const run = await app.start({
    name: 'notes',
    files: Object.fromEntries(notes),
    task: { limits: { context: 24_000 } },
    replies: notes.map(([path]) => ({ calls: [['read_file', { path }]] })),
  })
  await visit(page, `/runs/${run}`)
  await expectStanding(page, 'Unchecked')
  await page.getByRole('button', { name: 'Next compaction' }).click()
  await page.getByRole('tab', { name: 'What the model saw' }).click()
  const request = page.getByRole('tabpanel', { name: 'What the model saw' })
  await request.getByRole('searchbox').fill('note-0.')
  await expect(request.getByRole('status')).toHaveText(/^0 of/)
  await request.getByRole('radio', { name: 'Before compaction' }).click()
  await expect(request.getByRole('status')).toHaveText(/^1 of/)
  await request.getByRole('searchbox').clear()
  await request.getByRole('button', { name: 'Oldest' }).click()
  await request.getByText('1. To the model', { exact: true }).click()
  await request.getByText(/^\d+ tools$/).click()
  await expectAccessible(page, 'inputSchema')
  await expect(request).toContainText('Do the job.')
})

test('exports a run, and replays its log with nothing that acts', async ({ page, app }) => {
  await visit(page, `/runs/${await weigh(app)}`)
  await expectStanding(page, 'Verified')
  await page.getByRole('button', { name: 'More actions' }).click()
  await page.getByRole('button', { name: 'Export…' }).click()
  await expectAccessible(page, 'Export this run')
  expect(String(await exported(page, 'The run as HTML'))).toMatch(/<html.*43\.8/s)
  expect(String(await exported(page, 'Items as CSV'))).toMatch(/^\uFEFF.*done_2026-03-06_41\.5kg/s)
  const log = String(await exported(page, 'The log'))

  const open = async (text: string) =>
    visit(page, `/runs/${(await app.call('openLog', { path: app.write('log.jsonl', text) })).run}`)
  await open(log)
  await expectAccessible(page, 'The chain holds')
  await page.keyboard.press('f')
  await expect(page).toHaveURL(/saved-.*step=4/)
  await region(page, 'Evidence').getByRole('link', { name: 'Review this item' }).click()
  await expect(region(page, 'Scan')).toContainText('Gross 143.8')
  await expect(region(page, 'Item')).toContainText('This is a saved log')
  await page.goBack()
  await page.getByRole('tab', { name: /^Changes/ }).click()
  await region(page, 'Record')
    .getByRole('button', { name: /Renamed a\.txt/ })
    .click()
  await expect(region(page, 'Record')).toContainText('not in the log')
  await expect(
    page.getByRole('button', { name: /Undo|Put back|Fork|Resume|Stop|Delete|Mark|Export/ }),
  ).toHaveCount(0)

  await open(log.replace('Gross 143.8', 'Net 43.8'))
  await expectAccessible(page, 'The chain is broken at event')
  await expect(page.locator('.page-header')).not.toContainText('Verified')
})
