import { once } from 'node:events'
import { createServer } from 'node:net'
import { type Locator, type Page, expect } from '@playwright/test'
import { parse } from 'yaml'
import { startChat } from '../support/chat.ts'
import { expectAccessible } from './axe.ts'
import { test as base, visit } from './fixture.ts'
import { expectStanding, goTo, newRun, unfold } from './journey.ts'
import { listen } from './loopback.ts'

const RIGHT_CALL = { calls: [['record_crates', { count: 41 }]] }
const MARKUP = '<img src=x onerror=alert(1)>'

/** The console gets a dummy key in OFFICE_KEY, and a session bus at `bus` where nothing listens yet. */
const test = base.extend<{ bus: string }>({
  bus: [
    async ({ page, app }, use) => {
      const { env } = process
      process.env = {
        ...env,
        OFFICE_KEY: 'dummy-key',
        DBUS_SESSION_BUS_ADDRESS: `unix:path=${app.path('bus')}`,
      }
      await app.open(page).finally(() => (process.env = env))
      await use(app.path('bus'))
    },
    { auto: true },
  ],
})

const rowOf = (page: Page, name: string) => page.getByRole('group', { name, exact: true })
const press = (within: Page | Locator, name: string) =>
  within.getByRole('button', { name, exact: true }).click()

async function openRow(page: Page, name: string): Promise<Locator> {
  await rowOf(page, name).locator('summary').click()
  return rowOf(page, name)
}

async function saveProvider(page: Page, fields: Record<string, string>): Promise<void> {
  for (const [label, text] of Object.entries(fields))
    await page.getByRole('dialog').getByLabel(label).fill(text)
  await press(page, 'Save provider')
}

test('a first start goes from the Desk to a run on a local model, with no key and no price', async ({
  page,
  app,
}) => {
  const chat = await startChat([RIGHT_CALL, { text: 'All tidy.' }], { models: ['small-model', 'other'] })
  await expectAccessible(page, 'Choose a model')
  await page.getByRole('link', { name: 'Use llama.cpp' }).click()
  const llama = rowOf(page, 'llama.cpp')
  await expect(llama.getByText('llama-server')).toBeInViewport()
  await press(llama, 'Change…')
  await saveProvider(page, { Address: chat.url })
  await expect(llama).toContainText(`Requests go to ${chat.url}`)
  await press(llama, 'List models')
  await llama.getByRole('option', { name: 'small-model', exact: true }).click()
  await expect(llama).toContainText('costs nothing')
  await press(llama, 'Test')
  await expectAccessible(page, 'small-model made a tool call')
  await press(llama, 'Use for new tasks')
  await llama.getByRole('link', { name: 'Start a new run' }).click()
  await page.getByRole('radio', { name: 'Anything else' }).click()
  await unfold(page, 'The model')

  await expect(page.getByLabel('Provider', { exact: true })).toHaveValue('llama.cpp')
  await expect(page.getByLabel('Model', { exact: true })).toHaveValue('small-model')
  await expect(page.getByLabel('Input price')).toBeHidden()
  app.write('scans/a.txt', 'one\n')
  await page.getByLabel('Name', { exact: true }).fill('Tidy')
  await page.getByLabel('Folder', { exact: true }).fill(app.path('scans'))
  await page.getByLabel('What to do').fill('Tidy up.')
  await press(page, 'Save and start')
  await expectStanding(page, 'Unchecked')
  const chosen = { provider: 'llama.cpp', model: 'small-model' }
  expect(parse(app.read('home/tasks/tidy.yaml'))).toMatchObject(chosen)
  expect(parse(app.read('home/settings.yaml')).new_tasks).toEqual(chosen)
  expect(chat.turns).toHaveLength(2)
  chat.close()
})

test('a provider of one’s own is added, listed, tested and removed', async ({ page, app }) => {
  const models = [...Array.from({ length: 400 }, (_, place) => `maker/model-${place}`), MARKUP]
  const chat = await startChat([{ text: MARKUP }, RIGHT_CALL], { models })
  await goTo(page, 'Settings')
  await press(page, 'Add a provider')
  await saveProvider(page, { Name: 'ollama', Address: 'nowhere', 'Key variable': 'dummy-key', Window: '10' })
  const refusals = { Name: /already/, Address: /http/, 'Key variable': /not be the key/, Window: /at least/ }
  for (const [label, refusal] of Object.entries(refusals))
    await expect(page.getByRole('dialog').getByLabel(label)).toHaveAccessibleDescription(refusal)
  await expectAccessible(page, 'is already listed')
  await saveProvider(page, {
    Name: 'office',
    Address: chat.url,
    'Key variable': '${UNSET_KEY}',
    Window: '32k',
  })

  const office = rowOf(page, 'office')
  await expect(office).toContainText(/Cannot be used.*UNSET_KEY/)
  await press(office, 'Change…')
  await saveProvider(page, { 'Key variable': '${OFFICE_KEY}' })
  await expect(office).toContainText('Its key comes from ${OFFICE_KEY}')
  expect(parse(app.read('home/settings.yaml')).providers).toEqual({
    office: { api: 'openai', url: chat.url, key: '${OFFICE_KEY}', window: 32_000 },
  })

  await press(office, 'List models')
  await expect(office.getByRole('option')).toHaveCount(401)
  await expect(office.getByRole('option', { name: MARKUP })).toBeAttached()
  const model = office.getByLabel('Model', { exact: true })
  await model.fill('maker -39')
  await expect(office).toContainText('11 of 401 models')
  await office.getByRole('listbox').press('ArrowDown')
  await expect(model).toHaveValue('maker/model-39')
  await expect(office).toContainText(/needs a price.*is paid for/)

  await press(office, 'Test')
  await expect(office).toContainText(/Failed.*made no tool call/)
  await expect(office).toContainText(`It said: "${MARKUP}"`)
  await expect(office.locator('img')).toHaveCount(0)
  await press(office, 'Test')
  await expectAccessible(page, 'made a tool call')
  expect(chat.turns[1].headers.authorization).toBe('Bearer dummy-key')
  await expect(page.locator('body')).not.toContainText('dummy-key')

  await press(office, 'Use for new tasks')
  await expect(office.getByText('New tasks', { exact: true })).toBeVisible()
  await press(office, 'Remove…')
  await press(page, 'Remove the provider')
  await expect(office).toBeHidden()
  await expect.poll(() => app.read('home/settings.yaml')).not.toContain('office')
  chat.close()
})

test('a provider is contacted only when asked, and a model can be typed', async ({ page, app }) => {
  const server = { requests: 0, status: 200 }
  const { address, close } = await listen((_request, response) => {
    server.requests += 1
    response.writeHead(server.status, { 'content-type': 'application/json' }).end('{"data": []}')
  })
  app.write('home/settings.yaml', `providers: {llama.cpp: {url: "${address}"}}\n`)
  app.write('scans/a.txt', 'one\n')
  await goTo(page, 'Settings')
  const llama = await openRow(page, 'llama.cpp')
  await llama.getByLabel('Model', { exact: true }).fill('typed-model')
  await press(llama, 'Use for new tasks')
  await llama.getByRole('link', { name: 'Start a new run' }).click()
  await page.getByRole('radio', { name: 'Anything else' }).click()
  await unfold(page, 'The model')
  await page.getByLabel('Folder', { exact: true }).fill(app.path('scans'))
  await page.getByLabel('What to do').fill('Tidy up.')
  await expect(page.getByRole('button', { name: 'Save and start' })).toBeEnabled()
  expect(server.requests).toBe(0)

  await press(page, 'List models')
  await expect(page.getByText('It lists no models')).toBeVisible()
  server.status = 401
  await press(page, 'List models')
  await expect(page.getByRole('group', { name: 'The model' }).getByRole('alert')).toBeVisible()
  close()
})

test('New run follows the usual model until another is chosen, and a saved task says its own', async ({
  page,
  app,
}) => {
  const useModel = (model: string) =>
    app.call('saveSettings', { draft: { new_tasks: { provider: 'ollama', model } } })
  const [provider, model] = [
    page.getByLabel('Provider', { exact: true }),
    page.getByLabel('Model', { exact: true }),
  ]
  async function comeBack(): Promise<void> {
    await goTo(page, 'Desk')
    await newRun(page)
    await unfold(page, 'The model')
  }
  app.write('scans/a.txt', 'one\n')
  await useModel('first')
  await comeBack()
  await page.getByLabel('Folder', { exact: true }).fill(app.path('scans'))
  await page.getByLabel('What to do').fill('Tidy up.')
  await useModel('second')
  await comeBack()
  await expect(model).toHaveValue('second')

  await provider.selectOption('openai')
  await expect(model).toHaveAttribute('aria-invalid', 'true')
  await expect(page.getByRole('button', { name: 'Save and start' })).toBeDisabled()
  await provider.selectOption('anthropic')
  await comeBack()
  await expect(provider).toHaveValue('anthropic')
  await expect(model).toHaveValue('')

  const task = app.write('task.yaml', 'folder: scans\nprompt: Tidy up.\nprovider: gone\nmodel: old\n')
  await visit(page, `/new?path=${encodeURIComponent(task)}`)
  await expect(provider).toHaveValue('gone')
  await expect(provider).toHaveAccessibleDescription(/no provider called/)
  await expectAccessible(page, 'no provider called')
})

test('the endpoint of 0.1.0 is the address of anthropic, and can be reset', async ({ page, app }) => {
  const { origin } = new URL(app.served.url)
  app.write('home/settings.yaml', `endpoint: ${origin}\n`)
  await goTo(page, 'Settings')
  const anthropic = await openRow(page, 'anthropic')
  await expect(anthropic).toContainText(`Requests go to ${origin}`)
  await press(anthropic, 'Reset…')
  await press(page, 'Reset the provider')
  await expect(anthropic).toContainText('Requests go to https://api.anthropic.com')
})

test.describe('the keychain', () => {
  test.skip(process.platform !== 'linux', 'Elsewhere it would be the developer’s own.')

  test('when absent, gives way to the variable to set', async ({ page }) => {
    await page.getByRole('link', { name: 'Give a key' }).click()
    await expectAccessible(page, 'export ANTHROPIC_API_KEY=your-key')
    await expect(await openRow(page, 'openrouter')).toContainText('export OPENROUTER_API_KEY=')
    await expect(page.getByLabel('API key')).toHaveCount(0)
  })

  test('when it does not answer, holds up no list and is called locked', async ({ page, bus }) => {
    const silent = createServer((socket) => socket.resume())
    await once(silent.listen(bus), 'listening')
    await goTo(page, 'Settings')
    const openai = await openRow(page, 'openai')
    await expect(openai).toContainText('Asking the keychain')
    await expectAccessible(page, 'Unlock it, then ask it again')
    await expect(openai).toContainText('Keychain locked')
    await expect(page.getByRole('region', { name: 'Models' })).not.toContainText('No key')
    silent.close()
    await press(openai, 'Ask again')
    await expect(openai).toContainText('has no keychain')
  })

  test('when ready, takes a key for one provider, and forgets it', async ({ page }) => {
    // The keychain itself is tested in test/real. Here the page is told of one.
    const stored = new Map<string, string>()
    await page.route('**/api/{saveKey,forgetKey}', (route) => {
      const { provider, key } = route.request().postDataJSON()
      if (key) stored.set(provider, key)
      else stored.delete(provider)
      return route.fulfill({ json: { ok: true, value: null } })
    })
    await page.route('**/api/providers', async (route) => {
      if (!route.request().postDataJSON().withKeys) return route.continue()
      const json = await (await route.fetch()).json()
      json.value.keychain = 'ready'
      for (const provider of json.value.providers) if (stored.has(provider.name)) provider.key = 'keychain'
      return route.fulfill({ json })
    })
    await goTo(page, 'Settings')
    const openai = await openRow(page, 'openai')
    await openai.getByLabel('API key').fill('dummy-key')
    await press(openai, 'Save key')
    await expectAccessible(page, 'Key in the keychain')
    await expect(openai.getByLabel('API key')).toHaveValue('')
    expect([...stored]).toEqual([['openai', 'dummy-key']])
    await press(openai, 'Forget key')
    await expect(openai).toContainText('No key yet')
    await page.unrouteAll({ behavior: 'wait' })
  })
})
