import { expect } from '@playwright/test'
import { parse } from 'yaml'
import { expectAccessible } from './axe.ts'
import { test, visit } from './fixture.ts'
import { unfold } from './journey.ts'

const url = 'https://tools.example/sse'
const PASTED = JSON.stringify({
  mcpServers: {
    stock: { command: 'npx', args: ['-y', 'stock'], timeout: 60, autoApprove: ['count'], disabled: false },
    crm: { serverUrl: url, transportType: 'sse', disabled: true },
  },
})

test("another client's servers are pasted in, and allow nothing", async ({ page, app }) => {
  app.write('scans/a.txt', 'one\n')
  const path = app.write('task.yaml', 'folder: scans\nprompt: Tidy up.\n')
  await visit(page, `/new?path=${encodeURIComponent(path)}`)
  await unfold(page, 'More settings', 'MCP servers')
  const pasted = page.getByRole('textbox', { name: 'Settings from another client' })
  await pasted.fill('npx -y stock')
  await expect(pasted).toHaveAccessibleDescription(/not JSON/)
  await pasted.fill(PASTED)
  await page.getByRole('button', { name: 'Add servers' }).click()

  const crm = page.getByRole('group', { name: 'MCP server crm' })
  await expect(crm.getByRole('textbox', { name: 'Address' })).toHaveValue(url)
  await expect(crm.getByLabel('Switched off')).toBeChecked()
  await page.getByRole('group', { name: 'MCP server stock' }).getByLabel('Starts in').fill('tools')
  await expectAccessible(page, 'Switched off')
  await pasted.fill(PASTED)
  await expect(pasted).toHaveAccessibleDescription(/already has/)

  await page.getByRole('button', { name: 'Save only' }).click()
  await expect(page.getByText('Saved in')).toBeVisible()
  expect(parse(app.read('task.yaml'))).toEqual({
    folder: 'scans',
    prompt: 'Tidy up.',
    mcpServers: {
      stock: { command: 'npx', args: ['-y', 'stock'], cwd: 'tools', timeout: '60s', autoApprove: ['count'] },
      crm: { type: 'sse', url, disabled: true },
    },
  })
})
