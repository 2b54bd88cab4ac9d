import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { expect } from '@playwright/test'
import { parse } from 'yaml'
import { expectAccessible } from './axe.ts'
import { test, visit } from './fixture.ts'

test('a preset adds the machine’s registry to what the task says, without its login', async ({
  page,
  app,
}) => {
  await using registry = createServer().listen(0, '127.0.0.1')
  await once(registry, 'listening')
  const host = `127.0.0.1:${(registry.address() as AddressInfo).port}`
  const none = app.path('none')
  await app.open(page, {
    npm_config_registry: `http://me:hunter2@${host}/`,
    npm_config_userconfig: `${none}.user`,
    npm_config_globalconfig: none,
  })
  app.write('shop/package-lock.json', '{}')
  const path = app.write('task.yaml', 'folder: shop\nprompt: Fix it.\ncommands: {env: {TZ: UTC}}\n')
  await visit(page, `/new?path=${encodeURIComponent(path)}`)
  const preset = page.getByRole('button', { name: 'Install with npm' })
  await preset.click()
  await expect(preset).toBeDisabled()
  await expect(page.getByText(`The login for ${host} was not copied`)).toBeVisible()
  await page.getByRole('textbox', { name: 'Set-up command 2' }).fill('npm run build')
  await expect(page.getByText(/^Before the first step.*npm run build/)).toBeVisible()
  await page.setViewportSize({ width: 1280, height: 1100 })
  await preset.evaluate((e) => e.scrollIntoView({ block: 'start' }))
  await page.mouse.move(500, 500)
  await page.mouse.wheel(0, -120)
  await page.waitForTimeout(400)
  await expectAccessible(page, 'Install with npm')

  await page.getByRole('button', { name: 'Save only' }).click()
  await expect(page.getByText('Saved in')).toBeVisible()
  expect(parse(app.read('task.yaml')).commands).toEqual({
    setup: ['npm ci --no-audit --no-fund', 'npm run build'],
    hosts: [host],
    env: { TZ: 'UTC', npm_config_registry: `http://${host}/` },
  })
})

test('a failed set-up shows its command and its output', async ({ page, app }) => {
  const setup = ['echo ready', 'echo "no such $((40 + 2))" >&2; exit 3']
  const run = await app.start({ name: 'shop', replies: [], task: { commands: { setup } } })
  await visit(page, `/runs/${run}`)
  await expect(page.getByText('Ran echo ready')).toBeVisible()
  await expect(page.getByText(/Set-up failed.*no such 42/s).first()).toBeVisible()
})
