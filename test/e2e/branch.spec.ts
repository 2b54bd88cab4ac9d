import { execSync } from 'node:child_process'
import { expect } from '@playwright/test'
import { expectAccessible } from './axe.ts'
import { test, visit } from './fixture.ts'
import { expectStanding } from './journey.ts'

test('folds ignored files away, and makes a branch of the rest', async ({ page, app }) => {
  const shell = (command: string) => execSync(command, { cwd: app.path('job'), encoding: 'utf8' })
  app.write('job/.gitignore', 'htmlcov/\n')
  app.write('job/a.txt', 'one\n')
  shell('git init -qb main && git add . && git -c user.name=O -c user.email=o@example.com commit -qm Start')
  const command = 'echo two > a.txt; mkdir htmlcov; echo page > htmlcov/index.html'
  const run = await app.start({
    name: 'job',
    replies: [{ calls: [['run_command', { command }]] }],
    task: { permissions: { allow: ['run_command'] } },
  })
  await visit(page, `/runs/${run}`)
  await expectStanding(page, 'Unchecked')
  await page.getByRole('tab', { name: 'Changes 1' }).click()
  await page.getByText('2 more changes that git ignores, in htmlcov/').click()
  await expect(page.getByRole('button', { name: 'Added htmlcov/index.html' })).toBeVisible()
  await expectAccessible(page, 'htmlcov/: 1 file added')

  await page.getByRole('button', { name: 'Make a git branch' }).click()
  await page.getByLabel('Name of the branch').fill('main')
  await page.keyboard.press('Enter')
  await expectAccessible(page, 'There is a branch called main already')
  await page.getByLabel('Name of the branch').fill('night')
  await page.getByRole('button', { name: 'Make the branch' }).click()
  await expectAccessible(page, 'Made the branch night')
  expect(shell('git diff --name-only main night')).toBe('a.txt\n')
  await page.getByRole('button', { name: 'Done' }).click()
  await page.getByRole('tab', { name: 'Transcript' }).click()
  await expect(page.getByText('You made the branch night')).toBeVisible()
})

test('offers a branch only once the folder is in git', async ({ page, app }) => {
  const replies = [{ calls: [['write_file', { path: 'a.txt', content: 'a' }]] }]
  const run = await app.start({ name: 'job', replies })
  const asked = page.waitForResponse(/hasRepository/)
  await visit(page, `/runs/${run}`)
  await page.getByRole('tab', { name: 'Changes 1' }).click()
  await asked
  const button = page.getByRole('button', { name: 'Make a git branch' })
  await expect(page.getByRole('button', { name: 'Undo everything' })).toBeEnabled()
  await expect(button).toHaveCount(0)
  execSync('git init -q', { cwd: app.path('job') })
  await page.evaluate(() => dispatchEvent(new Event('focus')))
  await expect(button).toBeVisible()
})
