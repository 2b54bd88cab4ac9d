import { existsSync, renameSync, rmSync } from 'node:fs'
import { type Page, expect } from '@playwright/test'
import { leaveHost, openHost } from '../../src/main/runs/host.ts'
import { withEndedRun } from '../../src/main/runs/reopen.ts'
import { openStore } from '../../src/main/store/store.ts'
import { expectAccessible } from './axe.ts'
import { test, visit } from './fixture.ts'
import { expectStanding, goTo, reading, startExample } from './journey.ts'

const files = { 'a.txt': 'one\n', 'b.txt': 'bee\n' }
const replies = [
  { calls: [['write_file', { path: 'a.txt', content: 'two\n' }]] },
  { calls: [['move_file', { from: 'b.txt', to: 'c.txt' }]] },
  { calls: [['write_file', { path: 'new.txt', content: 'new\n' }]] },
]

const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click()

async function confirm(page: Page, ...names: string[]) {
  for (const name of [...names, 'Done']) await press(page, name)
}

test('undoes one step, one file and everything, goes forward again, and spares a later edit', async ({
  page,
  app,
}) => {
  const run = await app.start({ name: 'job', files: { ...files, 'node_modules/x.js': '' }, replies })
  await visit(page, `/runs/${run}?step=2`)
  await expectStanding(page, 'Unchecked')
  await page.getByRole('tab', { name: 'Changes 2' }).click()
  await page.getByRole('button', { name: 'Changed a.txt' }).click()
  await expect(page.getByRole('insertion')).toHaveText('+two')
  await page.getByText('What undo leaves out').click()
  await expectAccessible(page, 'node_modules: a dependency')

  await confirm(page, 'Undo this change', 'Make 1 change')
  expect(app.read('job/b.txt') + app.read('job/new.txt')).toBe('bee\nnew\n')
  await confirm(page, 'Put back to step 2', 'Make 2 changes')
  expect(existsSync(app.path('job/new.txt'))).toBe(false)
  await confirm(page, 'Undo c.txt', 'Make 1 change')
  expect(app.read('job/b.txt')).toBe('bee\n')
  await confirm(page, 'Redo everything', 'Make 2 changes')
  expect(app.read('job/c.txt') + app.read('job/new.txt')).toBe('bee\nnew\n')

  await press(page, 'Undo everything')
  await expect(page.getByRole('button', { name: 'Make 3 changes' })).toBeVisible()
  app.write('job/a.txt', 'mine\n')
  await press(page, 'Make 3 changes')
  await expectAccessible(page, 'Will be left alone: 1 conflict')
  expect(app.read('job/new.txt')).toBe('new\n')
  await confirm(page, 'Make 2 changes')
  expect(app.read('job/a.txt') + app.read('job/b.txt')).toBe('mine\nbee\n')
})

test('names a file that was renamed by hand, and makes no second copy', async ({ page, app }) => {
  const run = await app.start({ name: 'job', files, replies })
  await visit(page, `/runs/${run}`)
  await expectStanding(page, 'Unchecked')
  renameSync(app.path('job/c.txt'), app.path('job/mine.txt'))
  await page.getByRole('tab', { name: 'Changes 3' }).click()
  await press(page, 'Undo everything')
  await expectAccessible(page, 'c.txt: someone has renamed or moved it to mine.txt')
  await confirm(page, 'Make 2 changes')
  expect(existsSync(app.path('job/b.txt'))).toBe(false)
  await expect(page.getByRole('button', { name: 'Redo everything' })).toBeVisible()
})

test('opening a verified run says that its work has gone since', async ({ page, app }) => {
  const run = await app.start({ name: 'job', files, replies, task: { done_when: [{ files: 'new.txt' }] } })
  await visit(page, `/runs/${run}`)
  await expectStanding(page, 'Verified')
  rmSync(app.path('job/new.txt'))
  // A run holds its folder for a moment after its ending, and is not looked at meanwhile.
  await expect(async () => {
    await page.reload()
    await expect(page.locator('.page-header')).toContainText('Changed since', { timeout: 5000 })
  }).toPass()
})

test('a staged run waits on the Desk, applies around a conflict, and warns before it is deleted', async ({
  page,
  app,
}) => {
  const run = await app.start({ name: 'job', files, replies, task: { staged: true } })
  await expect(page.getByRole('heading', { name: 'One thing needs you' })).toBeVisible()
  expect(app.read('job/a.txt')).toBe('one\n')
  app.write('job/new.txt', 'mine\n')
  await confirm(page, 'Review and apply', 'Apply 2 changes')
  expect(['a', 'c', 'new'].map((name) => app.read(`job/${name}.txt`))).toEqual(['two\n', 'bee\n', 'mine\n'])

  await visit(page, `/runs/${run}`)
  await expect(page.getByRole('region', { name: 'The ending' })).toContainText('1 staged change not applied')
  await press(page, 'More actions')
  await press(page, 'Delete…')
  await expectAccessible(page, '1 unapplied change would be lost')
  await press(page, 'Delete the run')
  await expect(page.getByRole('heading', { level: 1, name: 'Runs' })).toBeVisible()
  await expect(page.getByRole('link', { name: 'job' })).toBeHidden()
  await goTo(page, 'Settings')
  await press(page, 'Collect unused snapshots')
  await expect(page.getByText(/^Freed|nothing to collect/)).toBeVisible()
  expect(app.read('job/a.txt')).toBe('two\n')
})

test('a run whose apply was cut short is not deleted, and the dialog says why', async ({ page, app }) => {
  const run = await app.start({ name: 'job', files, replies, task: { staged: true } })
  await visit(page, `/runs/${run}`)
  await expectStanding(page, 'Unchecked')
  await app.served.stop()
  const host = openHost(openStore(app.path('home')))
  await withEndedRun(host, run, (journal) =>
    journal.record({ type: 'restore.started', purpose: 'apply', changes: [] }),
  )
  await leaveHost(host)
  await app.open(page)

  await visit(page, `/runs/${run}`)
  await press(page, 'More actions')
  await press(page, 'Delete…')
  await expect(page.getByRole('dialog')).toContainText('the folder is half changed')
  await press(page, 'Delete the run')
  await expect(page.getByRole('dialog').getByRole('alert')).toHaveText(
    /Run \w+ was not deleted\. Its apply was cut short[^`]+$/,
  )
  expect(await app.call('runs', {})).toHaveLength(1)
})

test('a live run cannot be undone, but forks with a note and fresh meters', async ({ page, app }) => {
  const run = await app.start({ name: 'job', files, replies, task: { permissions: { ask: ['move_file'] } } })
  await visit(page, `/runs/${run}?step=1`)
  await expectStanding(page, 'Waiting')
  await expect(page.getByRole('button', { name: 'Undo this change' })).toBeDisabled()
  await press(page, 'Fork from here')
  await page.getByLabel('Note for the model').fill('Mind the dates')
  await expectAccessible(page, 'Fork from step 1')
  await press(page, 'Start the fork')

  await expect(page.getByText('You told the model: Mind the dates')).toBeVisible()
  await page.getByRole('button', { name: /^Review/ }).click()
  await expect(page.getByRole('dialog').getByText('Can be undone')).toBeVisible()
  await page.keyboard.press('Escape')
  expect(await reading(page, 'Steps')).toBe(1)
  expect(app.read('job-fork-1/a.txt')).toBe('two\n')
  await page.getByRole('link', { name: 'step 1 of another run' }).click()
  await expect(page).toHaveURL(new RegExp(run))
})

test('shows a picture that the model read, in the transcript and the inspector', async ({ page }) => {
  await startExample(page, 'dockets')
  await expect.poll(() => reading(page, 'Steps')).toBeGreaterThan(10)
  await press(page, 'Stop')
  await page.getByRole('slider', { name: 'Playhead' }).press('Home')
  const picture = page.getByRole('img', { name: /^Picture 1 of/ })
  await expect(async () => {
    await page.keyboard.press('ArrowRight')
    expect(await page.getByRole('region', { name: 'Inspector' }).locator('.pictures').count()).toBe(1)
  }).toPass({ intervals: [50], timeout: 30_000 })
  for (const name of ['Record', 'Inspector'])
    await expect(page.getByRole('region', { name }).locator(picture).first()).toHaveJSProperty(
      'complete',
      true,
    )
})

test('a file taken from a protected path waits on the Desk, and is restored from the Changes tab', async ({
  page,
  app,
}) => {
  const task = { protect: ['**/*.key'], permissions: { allow: ['run_command'] } }
  const command = 'echo only copy > new.key; echo two > a.txt'
  const run = await app.start({
    name: 'job',
    files,
    task,
    replies: [{ calls: [['run_command', { command }]] }],
  })
  await expect(page.getByText('1 file taken from protected paths, and kept (new.key)')).toBeVisible()
  await visit(page, `/runs/${run}`)
  await page.getByRole('tab', { name: /^Changes/ }).click()
  await page.getByRole('button', { name: 'Kept new.key' }).click()
  await expectAccessible(page, '+only copy')

  await press(page, 'Restore new.key from step 1')
  await expect(page.getByText('Restored as new.key.')).toBeVisible()
  await press(page, 'Restore a.txt from step 1')
  await expect(page.getByText('Restored as a (restored).txt.')).toBeVisible()
  expect(['new.key', 'a.txt', 'a (restored).txt'].map((name) => app.read(`job/${name}`))).toEqual([
    'only copy\n',
    'two\n',
    'one\n',
  ])
})

test('deleting a run warns of all that only it holds', async ({ page, app }) => {
  const task = { staged: true, protect: ['**/*.key'], permissions: { allow: ['run_command'] } }
  const command = 'echo only copy > new.key; echo two > a.txt'
  const run = await app.start({
    name: 'job',
    files,
    task,
    replies: [{ calls: [['run_command', { command }]] }],
  })
  await visit(page, `/runs/${run}`)
  await expectStanding(page, 'Unchecked')
  await press(page, 'More actions')
  await press(page, 'Delete…')
  await expect(page.getByRole('dialog')).toContainText('1 unapplied change would be lost')
  await expect(page.getByRole('dialog')).toContainText('the only copy of new.key')
  await press(page, 'Delete the run')
  await expect(page.getByRole('heading', { level: 1, name: 'Runs' })).toBeVisible()
})
