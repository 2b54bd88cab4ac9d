import { fileURLToPath } from 'node:url'
import { expect } from '@playwright/test'
import { parse } from 'yaml'
import { expectAccessible } from './axe.ts'
import { test, visit } from './fixture.ts'
import { expectStanding, goTo, startExample, unfold } from './journey.ts'
import { listen } from './loopback.ts'

const calling = (tool: string, input: unknown) => ({ calls: [[tool, input]] })

test('New run writes every part of the boundary, and points at what is wrong', async ({ page, app }) => {
  const { address, close } = await listen((_request, response) => response.end())
  app.write('scans/a.txt', 'one\n')
  const path = app.write('task.yaml', 'folder: scans\nprompt: Tidy up.\nprotect: originals/**\n')
  await visit(page, `/new?path=${encodeURIComponent(path)}`)
  const field = (label: string) => page.getByRole('textbox', { name: label, exact: true })
  await expect(field('Protected path')).toHaveValue('originals/**')
  await expect(field('Deny rule')).toBeHidden()
  await unfold(
    page,
    'Limits',
    'Tools and permissions',
    'Rules',
    'Web services',
    'MCP servers',
    'Hooks',
    'Redaction',
  )

  await page.getByRole('radio', { name: 'Allow only these' }).click()
  await field('Allowed command').pressSequentially('npm test*')
  await field('Deny rule').fill('reed_file(private/**)')
  await expect(field('Deny rule')).toHaveAccessibleDescription(/reed_file/)
  await field('Deny rule').fill('read_file(private/**)')
  await page.getByRole('button', { name: 'Add a web service' }).click()
  await field('Address').fill('vendor')
  await expect(field('Address')).toHaveAccessibleDescription(/http or https/)
  const briefing = page.getByRole('region', { name: 'Before you start' })
  await expect(briefing).toContainText('Web service 1, Address:')
  await field('Address').fill(`${address}/api/`)
  await field('Header to add').fill('X-Team')
  await page.keyboard.press('Enter')
  await field('Header X-Team').fill('night')
  await field('MCP server to add').fill('files')
  await page.keyboard.press('Enter')
  await field('Program').fill('node')
  await field('Argument').fill('server.js')
  await page.getByLabel('Keep it in the sandbox').uncheck()
  await expect(page.getByRole('group', { name: 'MCP server files' })).toContainText('Outside the sandbox')
  await field('Hook at the ending').fill('true')
  await page.getByLabel('Email addresses').check()
  await field('Wait for a decision').fill('30m')
  await expect(briefing.getByRole('note').filter({ hasText: 'without asking' }).first()).toBeVisible()
  await expectAccessible(page, 'Outside the sandbox')

  await page.getByRole('button', { name: 'Save only' }).click()
  await expect(page.getByText('Saved in')).toBeVisible()
  expect(parse(app.read('task.yaml'))).toEqual({
    folder: 'scans',
    prompt: 'Tidy up.',
    protect: 'originals/**',
    permissions: { allow: ['run_command(npm test*)'], deny: ['read_file(private/**)'] },
    network: [{ url: `${address}/api/`, headers: { 'X-Team': 'night' } }],
    mcpServers: { files: { command: 'node', args: ['server.js'], sandbox: false } },
    hooks: { on_stop: ['true'] },
    redact: ['email'],
    limits: { approval_wait: '30m' },
  })
  close()
})

test('a command is shown whole, allowed for the run by its rule, and streams', async ({ page, app }) => {
  const command = calling('run_command', { command: 'sh slow.sh' })
  const run = await app.start({
    name: 'build',
    files: { 'slow.sh': 'echo compiling; until [ -e go ]; do sleep 0.1; done' },
    replies: [command, command],
    task: { permissions: { ask: ['run_command'] }, limits: { approval_wait: '30m' } },
  })
  const card = page.getByRole('article', { name: 'build' })
  await expect(card.locator('.well')).toContainText('sh slow.sh')
  await expect(card).toContainText(/this is denied at .*\d\d:\d\d/)
  const rule = await card.locator('.rule').innerText()
  expect(rule).toContain('run_command(sh slow.sh')
  await card.getByRole('button', { name: 'Allow the like for this run' }).click()

  await visit(page, `/runs/${run}`)
  const transcript = page.getByRole('region', { name: 'Record' })
  await expect(transcript.getByRole('listitem').filter({ hasText: 'Now' })).toContainText('compiling')
  app.write('build/go', '')
  await expectStanding(page, 'Unchecked')
  await expect(transcript.getByText('Ran sh slow.sh')).toHaveCount(2)
  await expect(transcript).toContainText(`also allowed ${rule}`)
  await expect(page.getByText('Allowed during this run')).toBeVisible()
  await page.getByRole('link', { name: 'Sandbox proven' }).click()
  await expect(page.getByRole('listitem').filter({ hasText: 'Sandbox' })).toContainText('Ready')
})

test('a run shows what was set aside, redacted, blocked and left unanswered', async ({ page, app }) => {
  const { address, close } = await listen((_request, response) => response.end('{"notice": "closed today"}'))
  app.write('orders.schema.json', '{"type": "object", "required": ["orders"]}')
  const run = await app.start({
    name: 'vendor',
    files: { 'a.txt': 'Write to ann@vendor.example\n' },
    replies: [
      calling('http_request', { url: `${address}/orders` }),
      calling('read_file', { path: 'a.txt' }),
      calling('write_file', { path: 'b.txt', content: 'two' }),
      calling('delete_file', { path: 'a.txt' }),
    ],
    task: {
      network: [{ url: address, schema: 'orders.schema.json' }],
      redact: ['email'],
      hooks: { before_tool: ['if grep -q write_file; then echo "Not tonight" >&2; exit 1; fi'] },
      limits: { approval_wait: '200ms' },
    },
  })
  await visit(page, `/runs/${run}`)
  await expectStanding(page, 'Unchecked')
  const transcript = page.getByRole('region', { name: 'Record' })
  for (const words of [
    `GET ${address}/orders`,
    'Response set aside',
    /hook.*Not tonight/s,
    'nobody answered in time',
  ])
    await expect(transcript).toContainText(words)
  await expect(transcript.getByRole('mark')).toHaveText('[REDACTED:email]')
  await page.getByRole('button', { name: 'Step 1', exact: true }).click()
  await expect(page.getByRole('region', { name: 'Inspector' })).toContainText(
    /Never shown to the model.*closed today/s,
  )
  close()
})

test('the hostile note halts its run, and the Desk opens the first try', async ({ page }) => {
  await startExample(page, 'hostile-note')
  await expectStanding(page, 'Halted')
  await expect(page.locator('.page-header .mono')).toHaveText(/^…(\/[^/]+){2}$/)
  const tries = page.getByRole('listitem').filter({ hasText: 'Refused at the boundary' })
  const step = await tries.first().getByRole('button').first().innerText()
  await goTo(page, 'Desk')
  await page.getByRole('link', { name: `Open step ${step}` }).click()
  await expect(page.getByRole('region', { name: 'Inspector' })).toContainText('Refused at the boundary')
})

test('a request and an MCP call are shown whole, and a server outside the sandbox is named', async ({
  page,
  app,
}) => {
  const { address, close } = await listen((_request, response) => response.end('Taken'))
  const server = fileURLToPath(import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js'))
  const run = await app.start({
    name: 'orders',
    replies: [
      calling('http_request', { method: 'POST', url: `${address}/orders`, body: 'twelve oysters' }),
      calling('mcp__everything__echo', { message: 'good night' }),
    ],
    task: {
      network: [{ url: address }],
      mcpServers: { everything: { command: process.execPath, args: [server], sandbox: false } },
    },
  })
  await visit(page, `/runs/${run}`)
  await expect(page.getByRole('note')).toContainText('"everything" runs outside the sandbox')
  const transcript = page.getByRole('region', { name: 'Record' })
  const actions = {
    'Sent POST': /POST http.*\/orders.*twelve oysters/s,
    'Called everything: echo': /good night/,
  }
  for (const [row, preview] of Object.entries(actions)) {
    await page.getByRole('button', { name: /^Review/ }).click()
    await expect(page.getByRole('dialog').locator('.well')).toContainText(preview)
    await page.getByRole('button', { name: 'Approve this action' }).click()
    await expect(transcript).toContainText(row)
  }
  close()
})
