import { type Locator, type Page, expect } from '@playwright/test'
import { SCREENS } from '../../src/shared/api/screens.ts'
import { drop } from './drop.ts'
import { test, visit } from './fixture.ts'
import { newRun } from './journey.ts'
import { serve } from './serve.ts'

async function choose(page: Page, typed: string, option: string | RegExp) {
  await page.keyboard.press('Control+k')
  await page.getByRole('combobox', { name: 'Go to' }).fill(typed)
  await page.getByRole('option', { name: option }).first().click()
}

test('the palette opens tasks, searches every run and starts an example', async ({ page, app }) => {
  app.write('scans/a.txt', 'one\n')
  app.write('home/tasks/cafe.yaml', `name: Café scans\nfolder: ${app.path('scans')}\nprompt: Tidy up.\n`)
  await expect(page.getByRole('heading', { level: 1 })).toBeVisible()
  await choose(page, 'scans cafe', 'Café scans')
  await expect(page.getByLabel('What to do')).toHaveValue('Tidy up.')

  await page.keyboard.press('Control+k')
  await page.keyboard.type('a&b #1?')
  await page.keyboard.press('Enter')
  await expect(page).toHaveURL(/#\/runs\?q=a%26b%20%231%3F$/)

  await choose(page, 'task file', 'Open a task file')
  await expect(page.getByLabel('Look in')).toBeFocused()
  await page.keyboard.press('Escape')
  await choose(page, 'invoices', /Start the example/)
  await expect(page.getByRole('heading', { level: 1 })).toContainText('invoices')
})

test('G and a letter opens each screen, but not from a field', async ({ page }) => {
  await expect(page.getByRole('heading', { level: 1 })).toBeVisible()
  for (const { label, letter } of SCREENS.toReversed()) {
    await page.evaluate(() => document.activeElement.blur())
    await page.keyboard.type(`g${letter.toLowerCase()}`)
    await expect(page.getByRole('navigation').locator('[aria-current]')).toHaveText(label)
  }
  await page.keyboard.press('?')
  await expect(page.getByRole('dialog')).toContainText('Next flag')
  await page.keyboard.press('Escape')
  await newRun(page)
  await page.getByLabel('What to do').pressSequentially('gd?')
  await expect(page.getByLabel('What to do')).toHaveValue('gd?')
})

test('a second Enter after the palette does not approve', async ({ page, app }) => {
  await app.ask('prices')
  await visit(page, '/approvals')
  const approve = page.getByRole('button', { name: 'Approve this action' })
  await expect(approve).toBeEnabled()
  await approve.focus()
  await page.keyboard.press('Control+k')
  await page.keyboard.type('approvals')
  await page.keyboard.press('Enter', { delay: 100 })
  await page.keyboard.press('Enter', { delay: 100 })
  await expect(approve).not.toBeFocused()
  await expect(approve).toBeEnabled()
  expect(app.read('prices/a.txt')).toBe('one\n')
  await expect(page).toHaveTitle('(1) Nightdesk')
})

test('a saved log opens by a drop or from the palette, and other drops say why not', async ({
  page,
  app,
}) => {
  const run = await app.halt('ledger')
  await expect(page.getByText('One thing needs you')).toBeVisible()
  const log = app.write('sent.jsonl', (await app.call('exportRun', { run, format: 'log' })).text)
  await drop(page, log)
  await expect(page).toHaveURL(/#\/runs\/saved-/)
  await visit(page, '/')
  const chooser = page.waitForEvent('filechooser')
  await choose(page, 'saved log', 'Open a saved log')
  await (await chooser).setFiles(log)
  await expect(page).toHaveURL(/#\/runs\/saved-/)

  const refusals: [string[], string][] = [
    [[app.path('ledger')], 'does not tell Nightdesk where'],
    [[log, app.path('ledger.json')], 'at a time'],
    [[app.path('ledger/a.txt')], 'Could not open a.txt'],
  ]
  for (const [files, says] of refusals) {
    await drop(page, ...files)
    await expect(page.getByRole('dialog')).toContainText(says)
    await page.keyboard.press('Escape')
  }
})

test('a new tab has the token, unless another site opened it, and a tab without one says what to do', async ({
  page,
  context,
  app,
}) => {
  const { origin } = new URL(app.served.url)
  const opened = async (link: Locator) =>
    (await Promise.all([context.waitForEvent('page'), link.click({ button: 'middle' })]))[0]
  const locked = { name: 'This tab is not connected to Nightdesk' }
  await expect(page.getByText('Start dockets').first()).toBeVisible()
  const second = await opened(page.getByRole('link', { name: 'Runs' }))
  await expect(second.getByText('Nothing has run yet')).toBeVisible()
  await expect(second.getByRole('button', { name: 'Open a saved log' })).toBeVisible()
  expect([second.url(), await context.cookies()]).toEqual([`${origin}/#/runs`, []])

  const other = await serve(app.path('other'))
  try {
    const elsewhere = await context.newPage()
    await elsewhere.goto(new URL('/', other.url).href)
    await expect(elsewhere.getByRole('heading', locked)).toBeVisible()
    await elsewhere.evaluate((address) => location.assign(address), `${origin}/#/approvals`)
    await elsewhere.waitForURL(`${origin}/#/approvals`)
    await expect(elsewhere.getByRole('heading', locked)).toBeVisible()

    await elsewhere.goto(new URL('/?token=stale#/runs', other.url).href)
    await expect(elsewhere.getByRole('heading', locked)).toBeVisible()
    await second.goto(other.url)
    await expect(elsewhere.getByText('Nothing has run yet')).toBeVisible()
  } finally {
    await other.stop()
  }
})
