import { type Page, expect } from '@playwright/test'
import { expectAccessible } from './axe.ts'
import { test, visit } from './fixture.ts'
import { expectStanding } from './journey.ts'

const read = (path: string) => ({ calls: [['read_file', { path }]] })
const button = (page: Page, name: string | RegExp) => page.getByRole('button', { name })
const heightOf = async (page: Page, selector: string) =>
  (await page.locator(selector).first().boundingBox())!.height

test('a halted run with a long account leaves the transcript the room', async ({ page, app }) => {
  const name = 'Rename the March delivery dockets from the quay'
  const scans = Array.from({ length: 30 }, (_, n) => `scan-${n}.txt`)
  const replies = scans.flatMap((from) => [
    read(from),
    { calls: [['move_file', { from, to: `done-${from}` }]] },
  ])
  const run = await app.start({
    name,
    files: Object.fromEntries(scans.map((scan) => [scan, `Moran Bros, ${scan}`])),
    task: { staged: true, items: { files: '*.txt', renamed_to: '^done-' }, limits: { steps: 40 } },
    replies: [read('../secret.txt'), ...replies],
  })
  await page.setViewportSize({ width: 1280, height: 800 })
  await visit(page, `/runs/${run}?step=15`)
  await expectStanding(page, 'Halted')
  expect(await heightOf(page, '.transcript')).toBeGreaterThan(450)
  const ending = page.getByRole('region', { name: 'The ending' })
  await expect(ending).toContainText(/Left: 11 items not done.* at step 1/)
  await button(page, 'Details').click()
  await expect(ending).toContainText('19 of 30 items done')
  await button(page, 'Details').click()

  await page.keyboard.press('l')
  await page.getByRole('tab', { name: 'Changes 19' }).click()
  const before = await heightOf(page, '.changes-tab > .change-list')
  await page.getByText('What undo leaves out').click()
  expect(await heightOf(page, '.changes-tab > .change-list')).toBeGreaterThanOrEqual(before - 1)
  await expect(page.getByText('No copy is kept of')).toBeInViewport()

  for (const width of [900, 400]) {
    await page.setViewportSize({ width, height: 800 })
    for (const selector of ['.screen', 'h1'])
      expect(await page.locator(selector).evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0)
  }
})

test('a filter is kept in the route, follows a live run and leads the keys', async ({ page, app }) => {
  const write = { calls: [['write_file', { path: 'a.txt', content: 'two' }]] }
  const replies = [read('x.txt'), read('a.txt'), read('y.txt'), write, read('z.txt')]
  await visit(
    page,
    `/runs/${await app.start({ name: 'job', replies, task: { permissions: { ask: ['write_file'] } } })}`,
  )
  await expectStanding(page, 'Waiting')
  await button(page, 'Show: Everything').click()
  await expectAccessible(page, 'By tool')
  await page.getByRole('option', { name: 'Changed a file 0' }).click()
  await expectAccessible(page, 'No such step yet')
  await button(page, /^Show: /).click()
  await page.keyboard.type('fail')
  await page.keyboard.press('Enter')
  const rows = page.locator('.transcript').getByRole('listitem')
  await expect(rows).toHaveText([/x.txt/, /y.txt/])
  await page.keyboard.press('ArrowLeft')
  await page.keyboard.press('ArrowLeft')
  await expect(page).toHaveURL(/step=1&show=failed/)
  await page.reload()
  await expect(rows).toHaveCount(2)
  await page.keyboard.press('ArrowRight')
  await expect(page.getByText('Replaying step 3,')).toBeVisible()

  const stop = (await button(page, /^Stop/).boundingBox())!
  await button(page, /^Review/).click()
  await page.getByRole('dialog').getByRole('button', { name: 'Approve' }).click()
  await expect(rows).toHaveText([/x.txt/, /y.txt/, /z.txt/])
  await expectStanding(page, 'Unchecked')
  const isControl = ({ x, y, width, height }) =>
    Boolean(document.elementFromPoint(x + width / 2, y + height / 2)?.closest('a, button'))
  expect(await page.evaluate(isControl, stop)).toBe(false)
})

test('a row says in full that a limit is near, and Back keeps a limit that was typed', async ({
  page,
  app,
}) => {
  const replies = Array.from({ length: 8 }, (_, n) => ({
    calls: [['write_file', { path: `${n}.txt`, content: '' }]],
  }))
  const run = await app.start({ name: 'job', replies, task: { limits: { steps: 10 } } })
  await page.setViewportSize({ width: 1280, height: 800 })
  await visit(page, '/runs')
  await expect(page.locator('.run-row')).toContainText('Steps · near the limit')
  for (const label of await page.locator('.run-row .meter-label').all())
    expect(await label.evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0)

  await visit(page, `/runs/${run}`)
  await button(page, 'Follow up…').click()
  await page.getByText('Limits', { exact: true }).click()
  await page.getByRole('textbox', { name: 'Steps' }).fill('77')
  await page.goBack()
  await button(page, 'Keep it').click()
  await expect(page.getByRole('textbox', { name: 'Steps' })).toHaveValue('77')
})
