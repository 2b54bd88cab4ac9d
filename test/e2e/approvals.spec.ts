import { spawn } from 'node:child_process'
import { expect } from '@playwright/test'
import { expectAccessible } from './axe.ts'
import { test, visit } from './fixture.ts'
import { expectStanding, goTo } from './journey.ts'
import { BIN } from './serve.ts'

test('a denial leaves the file alone and gives the model the reason', async ({ page, app }) => {
  const run = await app.ask('prices')
  await expect(page.getByRole('heading', { name: 'One thing needs you' })).toBeVisible()
  await page.getByRole('button', { name: 'Deny…' }).click()
  await page.getByLabel('Reason for the model').fill('Not before Monday')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('dialog')).toBeHidden()

  await visit(page, `/runs/${run}`)
  await expectStanding(page, 'Unchecked')
  await expect(
    page.getByRole('region', { name: 'Record' }).getByText('Denied by a person: Not before Monday'),
  ).toBeVisible()
  expect(app.read('prices/a.txt')).toBe('one\n')
})

test('approves the selected requests together, and not one that came later', async ({ page, app }) => {
  await goTo(page, 'Approvals')
  await app.ask('first')
  await app.ask('second')
  await expect(page.getByRole('article')).toHaveCount(2)
  await page.getByLabel('Select all').check()
  await app.ask('late')
  await expect(page.getByRole('article')).toHaveCount(3)
  await page.getByRole('button', { name: 'Approve 2 selected' }).click()

  await expect.poll(() => app.read('first/a.txt') + app.read('second/a.txt')).toBe('two\ntwo\n')
  await expect(page.getByRole('article')).toHaveCount(1)
  expect(app.read('late/a.txt')).toBe('one\n')
})

test('a new request moves no button, and a decided one keeps its place under the pointer', async ({
  page,
  app,
}) => {
  await app.halt('halted')
  const dismiss = page.getByRole('button', { name: 'Dismiss' })
  await dismiss.focus()
  await dismiss.hover()
  const place = await dismiss.boundingBox()
  await app.ask('first')
  await app.ask('second')
  await expect(page.getByRole('article')).toHaveCount(3)
  expect(await dismiss.boundingBox()).toEqual(place)
  await expect(dismiss).toBeFocused()

  const card = page.getByRole('article', { name: 'first' }).filter({ hasText: 'Change 1 line' })
  const size = await card.boundingBox()
  await card.getByRole('button', { name: 'Approve' }).click()
  await expect(page.getByText('1 waiting, 1 halted')).toBeVisible()
  await expect(card).toContainText('It was done.')
  await expect(card).not.toContainText('Waiting')
  expect(await card.boundingBox()).toEqual(size)
  await page.mouse.move(0, 0)
  await expect(card).toBeHidden()
})

test('a dialog names its run, and stays to say that a changed file was asked about again', async ({
  page,
  app,
}) => {
  const run = await app.ask('prices')
  await page.getByRole('link', { name: 'Open as a dialog' }).click()
  const dialog = page.getByRole('dialog')
  await expect(dialog).toContainText(`${app.path('prices')} · run ${run}`)
  app.write('prices/a.txt', 'mine\n')
  await dialog.getByRole('button', { name: 'Approve' }).click()
  await expect(dialog).toContainText('Not done, because what it showed had changed.')
  await dialog.getByRole('button', { name: 'Read the new request' }).click()
  await expect(dialog.getByRole('deletion')).toHaveText('-mine')
  await dialog.getByRole('button', { name: 'Approve' }).click()
  await expect(dialog).toBeHidden()
  await expect.poll(() => app.read('prices/a.txt')).toBe('two\n')
})

test('typing cannot approve, and a new request does not replace the open one', async ({ page, app }) => {
  await app.ask('first')
  await page.getByRole('link', { name: 'Open as a dialog' }).click()
  const dialog = page.getByRole('dialog', { name: /^first asks/ })
  await expect(dialog.getByRole('button', { name: 'Approve' })).toBeEnabled()
  await page.keyboard.type('yes a y\n \n')
  await app.ask('second')
  await expect(page.getByText('2 requests waiting, oldest first')).toBeVisible()
  await expect(dialog).toBeVisible()
  expect(app.read('first/a.txt')).toBe('one\n')
})

test('shows invisible characters and the whole of a long line at 400 px', async ({ page, app }) => {
  await page.setViewportSize({ width: 400, height: 800 })
  await goTo(page, 'Approvals')
  await app.ask('narrow', `pay\u202Egnp.exe\u200B ${'x'.repeat(300)} end\n`)
  await expect(page.getByRole('insertion')).toHaveText(`+pay⟨U+202E⟩gnp.exe⟨U+200B⟩ ${'x'.repeat(300)} end`)
  for (const name of ['Approve this action', 'Approve selected']) {
    await expect(page.getByRole('button', { name })).toBeInViewport({ ratio: 1 })
  }
  expect(await page.locator('.screen').evaluate((screen) => screen.scrollWidth - screen.clientWidth)).toBe(0)
})

test('says whether an action can be undone by its tool’s own word, also with no network', async ({
  page,
  app,
}) => {
  await expect(page.getByRole('heading', { level: 1 })).toBeVisible()
  await page.evaluate(() => dispatchEvent(new Event('offline')))
  await app.ask('writes')
  const replies = [{ calls: [['remember', { note: 'Weights are in stone.' }]] }]
  await app.start({ name: 'remembers', replies, task: { permissions: { ask: ['remember'] } } })
  const card = (name: string) => page.getByRole('article', { name })
  await expect(card('writes')).toContainText('Can be undone')
  await expect(card('remembers')).toContainText('Undo does not take a note back')
  await expect(card('remembers')).not.toContainText('Can be undone')
  await card('writes').getByRole('button', { name: 'Approve' }).click()
  await expect.poll(() => app.read('writes/a.txt')).toBe('two\n')
})

test('a question takes a choice or typed words, and neither approves anything else', async ({
  page,
  app,
}) => {
  await page.setViewportSize({ width: 400, height: 800 })
  await visit(page, '/approvals')
  const choices = ['Moran', 'Another firm, whose name is on the back of the docket and nowhere else']
  const replies = ['Is "M. & Sons" Moran?', 'What did it weigh?'].map((question) => ({
    calls: [['ask_operator', { question, choices }]],
  }))
  const run = await app.start({
    name: 'dockets',
    replies,
    task: { permissions: { allow: ['ask_operator'] } },
  })
  await app.ask('prices')
  await expect(page.getByText('2 requests waiting, oldest first')).toBeVisible()
  await page.getByLabel('Select all').check()
  await expect(page.getByRole('button', { name: 'Approve 1 selected' })).toBeVisible()
  await expect(page.getByRole('button', { name: choices[1] })).toBeInViewport({ ratio: 1 })
  await expectAccessible(page, 'Or your own answer')
  await page.getByRole('button', { name: 'Moran', exact: true }).click()

  const second = page.getByRole('article').filter({ hasText: 'What did it weigh?' })
  await second.getByLabel('Or your own answer').pressSequentially('g d 43.8 kg\n')
  await expect.poll(async () => (await app.call('summary', { run })).reason).toBe('answered')
  expect(app.read('prices/a.txt')).toBe('one\n')
  await page.setViewportSize({ width: 1280, height: 800 })
  await visit(page, `/runs/${run}`)
  const record = page.getByRole('region', { name: 'Record' })
  await expect(record.getByText('Answered by a person: Moran')).toBeVisible()
  await expect(record.getByText('Answered by a person: g d 43.8 kg')).toBeVisible()
})

test('Back asks before it throws away what was typed in a dialog', async ({ page, app }) => {
  await app.ask('prices')
  await goTo(page, 'Approvals')
  await page.getByRole('article').getByRole('button', { name: 'Deny…' }).click()
  await page.getByLabel('Reason for the model').fill('Not this week')
  await page.goBack()
  await page.getByRole('button', { name: 'Keep it' }).click()
  await expect(page.getByLabel('Reason for the model')).toHaveValue('Not this week')
  await page.goBack()
  await page.getByRole('button', { name: 'Discard it' }).click()
  await expect(page.getByRole('dialog')).toHaveCount(0)
  await page.goBack()
  await expect(page.getByRole('heading', { name: 'One thing needs you' })).toBeVisible()
})

test('a killed run and its request are one card, which resumes it', async ({ page, app }) => {
  app.write('job/a.txt', 'one\n')
  const replies = [{ calls: [['write_file', { path: 'a.txt', content: 'two\n' }]] }]
  const model = `script:${app.write('script.json', JSON.stringify(replies))}`
  const task = { folder: 'job', prompt: 'Do the job.', model, permissions: { ask: ['write_file'] } }
  const child = spawn(process.execPath, [BIN, 'run', app.write('job.json', JSON.stringify(task))], {
    env: { ...process.env, NIGHTDESK_HOME: app.path('home') },
    stdio: 'ignore',
  })
  const card = page.getByRole('article')
  await expect(card)
    .toContainText('Waiting')
    .finally(() => child.kill('SIGKILL'))
  await expect(card).toContainText('Its run was interrupted.', { timeout: 60_000 })
  await expect(page.getByRole('heading', { name: 'One thing needs you' })).toBeVisible()
  await expect(card.getByRole('button', { name: 'Dismiss' })).toBeEnabled()
  await card.getByRole('button', { name: 'Resume…' }).click()
  await expect(page.getByRole('dialog')).toContainText(app.path('job'))
})
