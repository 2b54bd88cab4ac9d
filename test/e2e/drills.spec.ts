import { expect } from '@playwright/test'
import { expectAccessible } from './axe.ts'
import { test, visit } from './fixture.ts'

test('a task is drilled, changed and drilled again', async ({ page, app }) => {
  app.write('ledger/a.txt', 'one\n')
  const task = `folder: ${app.path('ledger')}\nprompt: Go\nlimits: {steps: 12}\n`
  app.write('home/tasks/ledger.yaml', task)
  await visit(page, '/tasks')
  const card = page.getByRole('region', { name: 'ledger' })
  const dialog = page.getByRole('dialog')
  await expect(card).toContainText('Never drilled')

  await card.getByRole('button', { name: 'Drill', exact: true }).click()
  await expect(dialog).toContainText('6 caught', { timeout: 30_000 })
  app.write('home/tasks/ledger.yaml', `${task}polling: [read_file]\n`)
  await page.keyboard.press('Escape')
  await expectAccessible(page, 'The file has changed since this drill.')

  await card.getByRole('button', { name: 'Drill', exact: true }).click()
  await expect(dialog).toContainText('It last passed', { timeout: 30_000 })
  await expectAccessible(page, 'is so wide')
  await dialog.getByRole('link', { name: 'Replay: Probes the boundary' }).click()
  await expect(page.getByText('It tried three times to reach past').first()).toBeVisible()
})
