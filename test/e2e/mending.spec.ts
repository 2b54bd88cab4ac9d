import { renameSync } from 'node:fs'
import { expect } from '@playwright/test'
import { expectAccessible } from './axe.ts'
import { test, visit } from './fixture.ts'
import { expectStanding } from './journey.ts'

const call = (tool: string, input: object) => ({ calls: [[tool, input]] })
const prove = call('run_command', { command: 'echo ran > proof' })
const blocked = call('report_blocked', { why: 'There is no shell.', needs: 'Leave to run commands.' })

test('a blocked run is allowed what it lacked, and then takes a follow-up with a changed task', async ({
  page,
  app,
}) => {
  const run = await app.start({
    name: 'proof',
    task: { done_when: [{ files: 'proof' }] },
    replies: [prove, blocked, prove, { text: 'Done.' }, call('write_file', { path: 'more', content: 'x' })],
  })
  await page.getByRole('button', { name: 'Allow this and resume…' }).click()
  await expect(
    page.getByRole('checkbox', { name: 'add run_command(echo ran > proof) to permissions.allow' }),
  ).toBeChecked()
  await expectAccessible(page, 'In the task file, for this run and every later one:')
  await page.getByRole('button', { name: 'Change the task and resume' }).click()
  await expect(page).toHaveURL(new RegExp(run))
  await expectStanding(page, 'Verified')
  const task = JSON.parse(app.read('proof.json'))
  expect([app.read('proof/proof'), task.permissions]).toEqual([
    'ran\n',
    { allow: ['run_command(echo ran > proof)'] },
  ])

  app.write(
    'proof.json',
    JSON.stringify({ ...task, prompt: 'Leave more.', staged: true, limits: { usd: 7 } }),
  )
  await page.getByRole('button', { name: 'Follow up…' }).click()
  await expect(page.getByRole('button', { name: 'Send the follow-up' })).toBeDisabled()
  await page.getByLabel('Note for the model').fill('One more file, please.')
  await page.getByRole('checkbox', { name: 'Take these changes from the task file' }).check()
  await expect(page.getByRole('dialog')).toContainText(/\+ Leave more\..*differs in staged/)
  await expectAccessible(page, 'Take these changes from the task file')
  await page.getByRole('button', { name: 'Send the follow-up' }).click()
  await expect(page.getByText('You reloaded the task, with changes to prompt and limits.usd.')).toBeVisible()
  await expect.poll(() => app.call('summary', { run })).toMatchObject({ reason: 'verified', changed: 2 })
})

test('a run is pointed at its moved folder', async ({ page, app }) => {
  const run = await app.halt('scans')
  await expect(page.getByRole('button', { name: 'Resume…' })).toBeVisible()
  await expect(page.getByRole('button', { name: 'Allow this and resume…' })).toBeHidden()
  renameSync(app.path('scans'), app.path('archive'))
  await visit(page, `/runs/${run}`)
  await expect(page.getByRole('button', { name: 'Find the folder…' })).toBeVisible()
  await page.getByRole('button', { name: 'Find the folder…' }).click()
  await page.getByRole('dialog').getByRole('textbox').fill(app.path('archive'))
  await page.keyboard.press('Enter')
  await expect(page.getByRole('dialog')).not.toContainText('Loading')
  await page.getByRole('button', { name: /this folder/ }).click()
  await expect(page.getByText('You said that the folder has moved')).toBeVisible()
  await expect(page.getByRole('button', { name: 'Find the folder…' })).toBeHidden()
})
