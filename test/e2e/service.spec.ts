import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync } from 'node:fs'
import { delimiter } from 'node:path'
import { expect } from '@playwright/test'
import { test, visit } from './fixture.ts'
import { BIN } from './serve.ts'

test('a run outlives the console that started it', async ({ page, app }) => {
  const run = await app.ask('job')
  await app.open(page)
  await page.getByRole('article', { name: 'job' }).getByRole('button', { name: 'Approve' }).click()
  await expect.poll(async () => (await app.call('summary', { run })).reason).toBe('answered')
  expect(app.read('job/a.txt')).toBe('two\n')
})

test('the switch says why it cannot install, and a task says what the service lacks', async ({
  page,
  app,
}) => {
  test.skip(process.platform !== 'linux')
  chmodSync(app.write('bin/systemctl', '#!/bin/sh\necho Failed to connect to bus >&2; exit 1'), 0o755)
  const PATH = [app.path('bin'), process.env.PATH].join(delimiter)
  await app.open(page, {
    PATH,
    XDG_CONFIG_HOME: app.path('config'),
    ANTHROPIC_API_KEY: 'only-the-console-has-it',
  })
  await visit(page, '/settings')
  const toggle = page.getByRole('checkbox', { name: 'with no window open' })
  await toggle.click()
  await expect(page.getByRole('alert').filter({ hasText: 'No systemd answers' })).toBeVisible()
  await expect(toggle).not.toBeChecked()

  const env = { PATH, HOME: app.root, NIGHTDESK_HOME: app.path('home') }
  const service = spawn(process.execPath, [BIN, 'service', 'run'], { env, stdio: 'ignore' })
  const exited = once(service, 'exit')
  try {
    await expect(page.getByText(`running, as process ${service.pid}`)).toBeVisible()
    app.write('inbox/a.txt', '')
    const task = { folder: 'inbox', prompt: 'Sort it.', schedule: '0 2 1 1 *', resume_interrupted: true }
    await app.call('addTask', { path: app.write('night.json', JSON.stringify(task)) })
    await visit(page, '/tasks')
    const lack = page.getByText('The service has no key for anthropic')
    await expect(lack).toBeVisible()
    await page.getByRole('link', { name: 'Edit' }).click()
    await expect(page.getByRole('checkbox', { name: 'the service resumes it' })).toBeChecked()
    await expect(lack).toBeVisible()
  } finally {
    service.kill()
    await exited
  }
})
