import { expect } from '@playwright/test'
import { expectAccessible } from './axe.ts'
import { test, visit } from './fixture.ts'

const DOCKETS = {
  name: 'dockets',
  files: { 'a.txt': 'Moran net <b>wet</b>' },
  replies: [
    { calls: [['read_file', { path: 'a.txt' }]] },
    { calls: [['move_file', { from: 'a.txt', to: 'moran_43.8kg.txt' }]] },
    ...[1, 2, 3, 4, 5].map((name) => ({
      calls: [['report_unknown', { item: `moran-${name}`, why: 'Torn.' }]],
    })),
    { text: 'Flawless.' },
  ],
}

test('a search opens at its step, and Back returns to it', async ({ page, app }) => {
  const run = await app.start(DOCKETS)
  await app.halt('ledger')
  await visit(page, '/runs')
  await expect(page.getByRole('radio', { name: 'Unchecked 1' })).toBeVisible()
  await page.getByLabel('Task', { exact: true }).selectOption('ledger')
  await expect(page.locator('.run-row')).toHaveText([/ledger/])
  await page.getByLabel('Task', { exact: true }).selectOption('dockets')
  await page.getByLabel('Flagged').check()
  await expectAccessible(page, '1 flag to read')

  const box = page.getByRole('searchbox', { name: 'Search every run' })
  await box.fill('"unbalanced AND (')
  await expectAccessible(page, 'Nothing matches')
  await box.fill('MORAN')
  await expectAccessible(page, '<b>wet</b>')
  await page.getByRole('button', { name: 'More in this run' }).click()
  await expect(page.locator('.match-row')).toHaveCount(7)
  await box.fill('43.8k')
  await expect(page.locator('.found')).toHaveText(['43.8k'])
  await page.getByRole('link', { name: 'Step 2' }).click()
  await expect(page).toHaveURL(new RegExp(`#/runs/${run}\\?step=2`))
  await page.goBack()
  await expect(box).toHaveValue(/43\.8k|MORAN/)
})

test('the report leads to what needs reading', async ({ page, app }) => {
  await visit(page, '/report')
  await expectAccessible(page, 'No run worked in this period.')
  const run = await app.start(DOCKETS)
  await app.halt('ledger')
  await app.ask('prices')
  await expect(async () => {
    await page.getByRole('button', { name: 'Refresh' }).click()
    await expect(page.getByRole('main')).toContainText(/2 decisions waiting.*Flawless/, { timeout: 500 })
  }).toPass()
  await page.getByText('1 changed file is in the folder').click()
  await expectAccessible(page, 'renamed a.txt → moran_43.8kg.txt')
  const doubts = page.getByRole('region', { name: 'Unknown or flagged' })
  await doubts
    .getByRole('listitem')
    .filter({ hasText: 'dockets' })
    .getByRole('link', { name: 'step 2' })
    .click()
  await expect(page).toHaveURL(new RegExp(`#/runs/${run}\\?step=2`))
  await visit(page, '/report?since=soon')
  await expectAccessible(page, 'is not a time or a date')
})
