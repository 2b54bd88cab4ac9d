import { expect } from '@playwright/test'
import { expectAccessible } from './axe.ts'
import { test, visit } from './fixture.ts'

test('a background command shows its output as it grows, and how it ended', async ({ page, app }) => {
  const run = await app.start({
    name: 'serve',
    files: {
      'old.txt': 'old',
      'serve.sh': 'echo "<b>listening</b>"; until [ -e go ]; do sleep 0.1; done; echo port lost; exit 3',
    },
    replies: [
      { calls: [['run_command', { command: 'sh serve.sh', background: true }]] },
      { calls: [['delete_file', { path: 'old.txt' }]] },
    ],
    task: { permissions: { allow: ['run_command'] } },
  })
  await visit(page, `/runs/${run}`)
  const notice = page.getByText('Running in the background:')
  await expect(notice).toBeVisible()
  await expect(page.getByText('<b>listening</b>').first()).toBeVisible()
  await expectAccessible(page, 'Running in the background:')

  app.write('serve/go', '')
  await expect(page.getByText('exit code 3').first()).toBeVisible()
  await expect(notice).toBeHidden()
  await page.getByRole('button', { name: 'Step 1', exact: true }).first().click()
  await page.getByRole('button', { name: 'Show all its output' }).click()
  await expect(page.getByRole('dialog')).toContainText(/listening.*port lost/s)
})
