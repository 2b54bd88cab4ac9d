import { expect } from '@playwright/test'
import { expectAccessible } from './axe.ts'
import { test } from './fixture.ts'
import { expectStanding, startExample } from './journey.ts'

test('a workbook is approved and reviewed as a grid of cells, and undone', async ({ page }) => {
  await startExample(page, 'fill-sheet')
  await page.getByRole('button', { name: /^Review/ }).click()
  const dialog = page.getByRole('dialog')
  await expect(dialog.getByRole('columnheader')).toHaveText(['Row', 'C Date', 'D Net kg', 'F Amount'])
  await expect(dialog.getByRole('row', { name: /D-104/ })).toContainText(/2026-03-11.*17\.25.*€87\.98/)
  await expectAccessible(page, 'The box holds 14 cells')
  await dialog.getByRole('button', { name: 'Approve this action' }).click()
  await expectStanding(page, 'Verified')

  await page.getByRole('tab', { name: /^Changes/ }).click()
  await expect(page.getByRole('row', { name: /Total/ })).toContainText('=SUM(D2:D7) [251.55]')
  await expectAccessible(page, 'Sheet March')
  for (const name of ['Undo everything', 'Make 1 change', 'Done'])
    await page.getByRole('button', { name, exact: true }).click()
  await expectStanding(page, 'Undone')
})
