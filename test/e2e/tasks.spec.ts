import { expect } from '@playwright/test'
import { expectAccessible } from './axe.ts'
import { test, visit } from './fixture.ts'

test('tasks are listed, cleared, given notes and forgotten', async ({ page, app }) => {
  await page.getByRole('link', { name: 'Tasks' }).click()
  await expectAccessible(page, 'No task is saved yet')
  app.write('home/tasks/broken.yaml', 'folder: nowhere\nprompt: Go\n')
  const replies = [{ calls: [['remember', { note: 'Acme spells itself <b>ACME</b>.' }]] }]
  await app.start({ name: 'ledger', replies, task: { limits: { steps: 1 }, schedule: '0 2 29 2 *' } })

  const ledger = page.getByRole('region', { name: 'ledger' })
  await expect(ledger).toContainText('On hold')
  await expect(ledger).toContainText('$5 · 1 step · 20M tokens · 2h')
  await expect(page.getByRole('region', { name: 'broken' })).toContainText('does not exist')
  await expectAccessible(page, 'No check')
  await ledger.getByRole('button', { name: 'Clear the hold' }).click()
  await expect(ledger).toContainText('Next')

  await ledger.getByRole('button', { name: 'Notes (1)' }).click()
  const dialog = page.getByRole('dialog')
  await expectAccessible(page, '<b>ACME</b>')
  await dialog.getByRole('button', { name: 'Edit' }).click()
  await dialog.getByRole('textbox').fill('x'.repeat(1001))
  await dialog.getByRole('button', { name: 'Save the note' }).click()
  await expect(dialog.getByRole('alert')).toContainText('at most 1,000')
  await dialog.getByRole('textbox').fill('Weights are in stone.')
  await page.keyboard.press('Escape')
  await expectAccessible(page, 'Discard what you typed?')
  await page.getByRole('button', { name: 'Keep it' }).click()
  await dialog.getByRole('button', { name: 'Save the note' }).click()
  await expect(dialog).toContainText('21 of 8,000')
  await dialog.getByRole('button', { name: 'Delete' }).click()
  await expect(dialog).toContainText('There are no notes.')
  await page.keyboard.press('Escape')

  await ledger.getByRole('button', { name: 'Forget…' }).click()
  await page.getByRole('button', { name: 'Forget the task' }).click()
  await expect(ledger).toHaveCount(0)
  expect(app.read('ledger.json')).toContain('ledger')
})

test('the first five items can be tried from the list', async ({ page, app }) => {
  for (let n = 1; n <= 7; n++) app.write(`scans/${n}.txt`, '?')
  const model = `script:${app.write('none.json', '[]')}`
  const items = { files: '*.txt', renamed_to: '^done', separately: true }
  app.write(
    'home/tasks/scans.json',
    JSON.stringify({ folder: app.path('scans'), prompt: 'Rename {item}.', model, items }),
  )
  await visit(page, '/tasks')
  await expect(page.getByRole('region', { name: 'scans' })).toContainText('20 steps an item')
  const request = page.waitForRequest('**/api/startTask')
  await page.getByRole('button', { name: 'Try the first five' }).click()
  expect((await request).postDataJSON()).toMatchObject({ tryFirst: 5 })
  await expect(page).toHaveURL(/#\/runs\/\w+/)
})

test('a start that will be refused shows on the Desk and on its card, until it is mended', async ({
  page,
  app,
}) => {
  app.write('inbox/a.txt', 'one')
  const task = { name: 'Letters', folder: 'inbox', prompt: 'Go.', schedule: '0 2 * * *' }
  const path = app.write('letters.json', JSON.stringify({ ...task, model: 'unheard-of' }))
  await app.call('addTask', { path })
  await page.reload()
  const card = page.getByRole('article', { name: 'Schedule of Letters' })
  await expect(card).toContainText('There is no price')
  await expectAccessible(page, 'One thing needs you')
  await card.getByRole('link', { name: 'Open Tasks' }).click()
  const letters = page.getByRole('region', { name: 'Letters' })
  await expect(letters).toContainText('Will be refused')
  await expect(letters).not.toContainText(/Next.*02:00/)

  app.write('letters.json', JSON.stringify({ ...task, model: `script:${app.write('none.json', '[]')}` }))
  await page.reload()
  await expect(letters).toContainText(/Next.*02:00/)
})
