import { expect } from '@playwright/test'
import { expectAccessible } from './axe.ts'
import { lookIn, test, visit } from './fixture.ts'
import { expectStanding, goTo, newRun, unfold } from './journey.ts'

test('New run checks a task, briefs it and starts it', async ({ page, app }) => {
  app.write('scans/a.txt', 'one\n')
  const script = app.write('script.json', '[{"text": "All tidy."}]')
  await newRun(page)
  await page.getByLabel('Name', { exact: true }).fill('Tidy scans')
  await page.getByRole('button', { name: 'Choose…' }).click()
  await lookIn(page, app.root)
  await page.getByRole('button', { name: 'scans', exact: true }).click()
  await page.getByRole('button', { name: 'Use this folder' }).click()
  await page.getByLabel('What to do').fill('Tidy up.')
  await goTo(page, 'Desk')
  await goTo(page, 'New run')

  await unfold(page, 'The model', 'Limits', 'More settings', 'Tools and permissions')
  const spend = page.getByLabel('Spend, in US dollars')
  const start = page.getByRole('button', { name: 'Save and start' })
  await spend.fill('lots')
  await expect(spend).toHaveAccessibleDescription(/amount in US dollars/)
  await expect(start).toBeDisabled()
  await spend.fill('1.5')
  await page.getByRole('radiogroup', { name: 'Edit files' }).getByRole('radio', { name: 'Ask' }).click()
  const briefing = page.getByRole('region', { name: 'Before you start' })
  for (const words of [app.path('scans'), '$1.50', 'asks before it may edit'])
    await expect(briefing).toContainText(words)

  await page.getByLabel('Model', { exact: true }).fill(`script:${script}`)
  await start.click()
  await expectStanding(page, 'Unchecked')
  expect(app.read('home/tasks/tidy-scans.yaml')).toContain('usd: 1.5')
})

test('New run keeps the comments and the keys that it has no field for', async ({ page, app }) => {
  app.write('scans/a.txt', 'one\n')
  const text = '# Runs every night\nfolder: scans\nprompt: Tidy up.\nlimits:\n  stall: 1m\n  steps: 10\n'
  await visit(page, `/new?path=${encodeURIComponent(app.write('task.yaml', text))}`)
  await expect(page.getByLabel('What to do')).toHaveValue('Tidy up.')
  await unfold(page, 'Limits')
  await page.getByLabel('Steps').fill('25')
  await page.getByRole('button', { name: 'Save only' }).click()
  await expect(page.getByText('Saved in')).toBeVisible()
  expect(app.read('task.yaml')).toBe(text.replace('10', '25'))

  app.write('task.yaml', text.replace('1m', '2m'))
  await page.getByLabel('Steps').fill('30')
  await page.getByRole('button', { name: 'Save only' }).click()
  await expect(page.getByRole('alert')).toContainText('has changed since you opened it')
  expect(app.read('task.yaml')).toBe(text.replace('1m', '2m'))
  await page.getByRole('button', { name: 'Save only' }).click()
  await expect(page.getByText('Saved in')).toBeVisible()
  expect(app.read('task.yaml')).toBe(text.replace('1m', '2m').replace('10', '30'))
})

test('edits outlive the screen, a misspelt key is mended, and a second job gets its own file', async ({
  page,
  app,
}) => {
  app.write('scans/a.txt', 'one\n')
  const saveOnly = page.getByRole('button', { name: 'Save only' })
  for (const prompt of ['Tidy.', 'Tidy!']) {
    await newRun(page)
    await expect(page.getByLabel('What to do')).toHaveValue('')
    await page.getByLabel('Folder', { exact: true }).fill(app.path('scans'))
    await page.getByLabel('What to do').fill(prompt)
    await page.reload()
    await saveOnly.click()
    await expect(page.getByText('Saved in')).toBeVisible()
  }
  expect(app.read('home/tasks/tidy-in-scans.yaml')).toContain('Tidy.')
  expect(app.read('home/tasks/tidy-in-scans-2.yaml')).toContain('Tidy!')

  const file = app.write('task.yaml', 'folder: scans\nprompt: Tidy up.\nlimits: {stesp: 7, colour: red}\n')
  const route = `/new?path=${encodeURIComponent(file)}`
  await visit(page, route)
  await page.getByRole('button', { name: 'Change it to steps' }).click()
  await page.getByRole('button', { name: 'Remove colour' }).click()
  await goTo(page, 'Settings')
  await page.reload()
  await visit(page, route)
  await expect(page.getByText('Changes are not yet saved')).toBeVisible()
  await saveOnly.click()
  await expect(page.getByText('Saved in')).toBeVisible()
  expect(app.read('task.yaml')).toContain('limits: {steps: 7}')
})

test('Settings saves a price, and keeps the listed ones folded', async ({ page, app }) => {
  await goTo(page, 'Settings')
  const prices = page.getByRole('region', { name: 'Prices', exact: true })
  const { source, date, supplement } = (await app.call('settings', {})).listedPrices
  await expect(prices).toContainText(`from ${source} as of ${date}`)
  await expect(prices.getByRole('row')).toHaveCount(0)

  for (const [label, value] of Object.entries({ Model: 'local-model', Input: '0.125', Output: '2' })) {
    await prices.getByLabel(label, { exact: true }).fill(value)
  }
  await page.reload()
  await expect(prices).toContainText('Not saved yet')
  await app.call('changeSettings', {
    changes: [{ key: ['prices', 'other'], value: { input: 1, output: 1 } }],
  })
  await page.getByRole('button', { name: 'Save price' }).click()
  await page.getByRole('button', { name: 'Remove the price of other' }).click()
  await expect(page.getByRole('row', { name: 'local-model' })).toContainText('$0.125')
  await page.getByRole('button', { name: 'Remove the price of local-model' }).click()
  await expect(page.getByRole('row', { name: 'local-model' })).toBeHidden()

  await prices.getByText('Listed prices').click()
  for (const model of supplement.models)
    await expect(prices.getByRole('row', { name: model }).first()).toContainText(supplement.date)
  await page.getByLabel('Find a price').fill('HAIKU claude')
  await expect(prices.getByRole('rowheader').first()).toContainText('haiku')
  await expect(prices.getByRole('rowheader').filter({ hasNotText: 'haiku' })).toHaveCount(0)
  await expectAccessible(page, 'Find a price')
})
