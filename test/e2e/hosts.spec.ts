import { once } from 'node:events'
import { createServer } from 'node:http'
import { expect } from '@playwright/test'
import { portOf } from '../../src/main/sandbox/ports.ts'
import { test } from './fixture.ts'
import { expectStanding } from './journey.ts'

test('a host that set-up was refused is shown, and allowed from the ending', async ({ page, app }) => {
  await using server = createServer((_request, response) => response.end('a package')).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const host = `127.0.0.1:${portOf(server)}`
  await app.start({
    name: 'install',
    task: { commands: { setup: [`curl -sf --noproxy '' -o package ${host}`] } },
    replies: [{ text: 'Done.' }],
  })
  await expect(page.getByText(`Host refused. ${host} was refused`)).toBeVisible()
  await page.getByRole('button', { name: 'Allow this and resume…' }).click()
  await expect(page.getByRole('checkbox', { name: `add ${host} to commands.hosts` })).toBeChecked()
  await page.getByRole('button', { name: 'Change the task and resume' }).click()
  await expectStanding(page, 'Unchecked')
  await expect(page.getByText(`The sandbox was let through to ${host}.`)).toBeVisible()
  expect(app.read('install/package')).toBe('a package')
})
