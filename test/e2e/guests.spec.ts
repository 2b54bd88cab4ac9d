import { expect } from '@playwright/test'
import { findSdk } from '../../src/main/guests/sdk/install.ts'
import { PRICE, startApi } from '../support/api.ts'
import { expectAccessible } from './axe.ts'
import { test, visit } from './fixture.ts'
import { expectStanding, goTo, unfold } from './journey.ts'

/** Asks for a title and then for the job, and waits for the file `go` before it finishes. */
const AGENT = `
import fs from 'node:fs'
const { ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY, NIGHTDESK_MODEL, NIGHTDESK_PROMPT } = process.env
const ask = (content, tools) => fetch(ANTHROPIC_BASE_URL + '/v1/messages', {
  method: 'POST',
  headers: { 'x-api-key': ANTHROPIC_API_KEY },
  body: JSON.stringify({ model: NIGHTDESK_MODEL, max_tokens: 4000, stream: true, tools, messages: [{ role: 'user', content }] }),
}).then((response) => response.text())
await ask('Give this job a title.')
await ask(NIGHTDESK_PROMPT, [{ name: 'shell', description: 'Run', input_schema: { type: 'object' } }])
console.log('<b>counting</b> crates')
while (!fs.existsSync('go')) await new Promise((resolve) => setTimeout(resolve, 50))
fs.writeFileSync('cod.txt', '16')
`

let api: Awaited<ReturnType<typeof startApi>>
test.beforeEach(async ({ page, app }) => {
  api = await startApi(({ body }) => ({ text: body.tools ? 'Sixteen crates.' : 'Cod count' }))
  await app.open(page, { ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: 'dummy-key-0123456789' })
  app.write('shop/agent.mjs', AGENT)
})
test.afterEach(() => api.close())

test('a command agent is chosen, briefed and followed, and is offered only what it can do', async ({
  page,
  app,
}) => {
  const task = app.write(
    'task.yaml',
    'folder: shop\nprompt: Count.\nredact: [email]\ndone_when: [{files: cod.txt}]\n',
  )
  await visit(page, `/new?path=${encodeURIComponent(task)}`)
  await unfold(page, 'The model', 'The agent', 'Tools and permissions')
  const agent = page.getByRole('group', { name: 'The agent' })
  const start = page.getByRole('button', { name: 'Save and start' })
  await agent.getByRole('radio', { name: 'Claude Agent SDK' }).click()
  await expect(agent).toContainText(findSdk() ? 'is installed' : 'npm install')
  await page.getByLabel('Provider', { exact: true }).selectOption('openai')
  await expect(agent.getByRole('alert')).toContainText('speaks only the Messages API')
  await page.getByLabel('Provider', { exact: true }).selectOption('anthropic')

  await agent.getByRole('radio', { name: 'Command agent' }).click()
  await page.getByLabel('The agent’s command').fill('node agent.mjs')
  await expect(page.getByRole('group', { name: 'Redaction' }).getByRole('alert')).toContainText(
    'cannot be kept',
  )
  await expect(start).toBeDisabled()
  await expect(page.getByRole('radiogroup', { name: 'Edit files' })).toBeHidden()
  await page.getByLabel('Email addresses').uncheck()
  await expectAccessible(page, 'The model is sent whatever the agent reads')
  await start.click()

  await expect(page.getByText('<b>counting</b> crates').first()).toBeVisible()
  await expect(page.getByText('Command agent', { exact: true })).toBeVisible()
  await expect(page.getByRole('button', { name: 'Steer…' })).toBeHidden()
  await expectAccessible(page, 'The agent is running.')
  await expect(page.getByRole('tab', { name: 'What the model saw' })).toBeHidden()
  await expect(page.getByText('of 150K')).toBeHidden()
  app.write('shop/go', '')
  await expectStanding(page, 'Verified')
  await page.getByRole('button', { name: 'Show all its output' }).click()
  await expect(page.getByRole('dialog')).toContainText('<b>counting</b> crates')
  await page.keyboard.press('Escape')
  await page.getByRole('button', { name: 'Side conversation' }).first().click()
  await expect(page.locator('.transcript')).toContainText('Cod count')
  await expect(page.locator('.transcript')).not.toContainText('Sixteen crates.')

  await page.setViewportSize({ width: 400, height: 800 })
  await page.getByRole('button', { name: 'More actions' }).click()
  await expect(page.getByRole('button', { name: 'Delete…' })).toBeInViewport({ ratio: 1 })
  await page.setViewportSize({ width: 1280, height: 800 })

  await goTo(page, 'Desk')
  await expect(page.getByText('Command agent', { exact: true })).toBeVisible()
  await goTo(page, 'Tasks')
  await expect(page.getByRole('button', { name: 'Run now' })).toBeVisible()
  await expect(page.getByRole('button', { name: 'Drill' })).toBeHidden()
})

test('an eval shows two agents side by side', async ({ page, app }) => {
  app.write('shop/go', '')
  app.write('count.json', JSON.stringify({ folder: 'shop', prompt: 'Count.', price: PRICE }))
  const compare = [{ agent: 'builtin' }, { agent: { command: 'node agent.mjs' } }]
  const cases = [{ task: 'count.json', graders: [{ files: 'cod.txt' }] }]
  const path = app.write('suite.json', JSON.stringify({ trials: 2, compare, cases }))
  await visit(page, `/evals/${(await app.call('startEval', { path })).id}`)
  const sides = page.getByRole('region', { name: 'count, side by side' })
  await expect(sides.getByRole('listitem')).toHaveText([/Built-in loop.*0 of 2/, /node agent.mjs.*2 of 2/])
  await expectAccessible(page, 'node agent.mjs passed more often than Built-in loop')
})
