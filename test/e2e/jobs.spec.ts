import { existsSync } from 'node:fs'
import { type Page, expect } from '@playwright/test'
import { parse } from 'yaml'
import { startChat } from '../support/chat.ts'
import { expectAccessible } from './axe.ts'
import { test, visit } from './fixture.ts'
import { expectStanding, newRun } from './journey.ts'
import { listen } from './loopback.ts'

const call = (tool: string, input: object) => ({ calls: [[tool, input]] })
const DONE = { text: 'Done.' }

const preview = (page: Page) => page.getByRole('region', { name: 'Before you start' })
const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click()
const tick = (page: Page, name: string) => page.getByRole('checkbox', { name }).click()

async function expectPreview(page: Page, ...sentences: (string | RegExp)[]): Promise<void> {
  for (const sentence of sentences) await expect(preview(page)).toContainText(sentence)
}

/** Makes a stand-in with a price the usual model. */
async function useModel(app: { write(name: string, text: string): string }, replies: unknown) {
  const chat = await startChat(replies)
  const settings = {
    providers: { 'llama.cpp': { url: chat.url } },
    prices: { 'small-model': { input: 1, output: 2 } },
    new_tasks: { provider: 'llama.cpp', model: 'small-model' },
    daily_usd: 15,
  }
  app.write('home/settings.yaml', JSON.stringify(settings))
  return chat
}

test('documents are read into names and a table, from ticks alone', async ({ page, app }) => {
  const values = { supplier: 'Keane', date: '2026-03-05', weight: '12' }
  const chat = await useModel(app, [
    call('read_file', { path: 'A.TXT' }),
    call('record_item', { item: 'A.TXT', values }),
  ])
  for (const name of ['A.TXT', 'may/b.txt', 'c.md']) app.write(`scans/${name}`, 'Keane, 2026-03-05, 12 kg')
  await newRun(page, 'Read documents')
  await expectPreview(page, 'First choose a folder and tick the kinds of file')
  await expect(page.getByRole('alert')).toHaveCount(0)
  await page.getByLabel('Folder', { exact: true }).fill(app.path('scans'))
  await tick(page, '(.txt)')
  await press(page, 'Remove total')
  await page.getByLabel('Field to add').fill('weight')
  await page.keyboard.press('Enter')
  await tick(page, 'weight')
  await tick(page, 'Second reader')
  await expectPreview(page, 'if a second reading differs')
  await tick(page, 'Second reader')
  await page.getByRole('radio', { name: 'Every few hours' }).click()
  await page.getByLabel('One start is at').fill('14:30')

  await page.getByRole('radio', { name: 'Anything else' }).click()
  await page.getByRole('radio', { name: 'Read documents' }).click()
  await expectPreview(
    page,
    '1 file matches: A.TXT',
    '1 file in subfolders: may/b.txt',
    '1 .md file',
    'A.TXT becomes Acme_2026-03-04_12.TXT',
    /The next starts, in .+ time(.+?:30){3}/,
    'At most $2',
    '$15 of the daily ceiling of $15 is left',
  )
  await expect(preview(page).getByRole('listitem')).toHaveText(['file', 'supplier', 'date', 'weight'])
  await expectAccessible(page, 'Every 6 hours from')
  await press(page, 'Save and start')
  await expectStanding(page, 'Verified')
  expect(app.read('scans/documents.csv')).toContain('Keane_2026-03-05_12.TXT,Keane,2026-03-05,12')
  expect(parse(app.read('home/tasks/read-documents-in-scans.yaml')).schedule).toBe('30 2-23/6 * * *')
  chat.close()
})

test('a check is made to pass, and its tests stay as they are', async ({ page, app }) => {
  const put = (path: string, content: string) => call('write_file', { path, content })
  const chat = await useModel(app, [
    put('test/sum.sh', 'true'),
    call('read_file', { path: 'sum.txt' }),
    put('sum.txt', '4'),
    call('run_command', { command: 'npm test' }),
    DONE,
  ])
  app.write('shop/package.json', '{"scripts": {"test": "sh test/sum.sh"}}')
  app.write('shop/test/sum.sh', 'grep 4 sum.txt')
  app.write('shop/sum.txt', '5')
  await newRun(page, 'Make a check pass')
  await page.getByLabel('Folder', { exact: true }).fill(app.path('shop'))
  await press(page, 'Use npm test')
  await expectPreview(page, '“npm test” passes', 'cannot change the usual test files', 'within 10m is denied')
  await expectAccessible(page, 'Install with npm')
  await press(page, 'Save and start')
  await expectStanding(page, 'Verified')
  expect([app.read('shop/test/sum.sh'), app.read('shop/sum.txt')]).toEqual(['grep 4 sum.txt', '4'])
  chat.close()
})

test('records are pulled from a service, with its secret kept out of the file', async ({ page, app }) => {
  const sent: unknown[] = []
  const vendor = await listen(({ headers }, response) => {
    sent.push(headers.authorization)
    response.end('[{"id": 2, "total": 7}]')
  })
  const url = `${vendor.address}/orders`
  const chat = await useModel(app, [
    call('http_request', { url }),
    call('read_file', { path: 'orders.csv' }),
    call('write_file', { path: 'orders.csv', content: 'id,total\n1,5\n2,7\n' }),
    DONE,
  ])
  app.write('orders/orders.csv', 'id,total\n1,5\n')
  await app.open(page, { SECRET_127_0_0_1: 'dummy-vendor-token' })
  await newRun(page, 'Pull from a service')
  await page.getByLabel('Folder', { exact: true }).fill(app.path('orders'))
  await page.getByRole('radio', { name: 'A token' }).click()
  await page.getByLabel('Address of the records').fill(url)
  await page.getByLabel('File to save them in').fill('orders.csv')
  await expectPreview(page, 'What is in orders.csv.', 'It may add to orders.csv, but not change')
  await page.getByLabel('What every record must have').pressSequentially('id, total')
  await expectPreview(page, 'records that all have id and total')
  await expectAccessible(page, 'SECRET_127_0_0_1')
  await press(page, 'Save and start')
  await expectStanding(page, 'Verified')
  await expect.poll(() => app.read('orders/orders.csv')).toContain('2,7')
  expect(sent).toEqual(['Bearer dummy-vendor-token'])
  expect(app.read('home/tasks/pull-orders-csv.yaml')).not.toContain('dummy-vendor-token')
  vendor.close()
  chat.close()
})

test('anything else is asked for in one’s own words, with a file as its check', async ({ page, app }) => {
  const chat = await useModel(app, [call('write_file', { path: 'summary.md', content: 'One letter.' }), DONE])
  app.write('post/a.txt', 'Dear all')
  await newRun(page, 'Anything else')
  await page.getByLabel('Folder', { exact: true }).fill(app.path('post'))
  await page.getByLabel('What to do').fill('Sum up the post in summary.md.')
  await expectPreview(page, 'only the model’s word')
  await page.getByLabel('A file that it must write').fill('summary.md')
  await expectPreview(page, 'What is in summary.md.')
  await press(page, 'Save and start')
  await expectStanding(page, 'Verified')
  expect(existsSync(app.path('post/summary.md'))).toBe(true)
  chat.close()
})

test('a task written by hand opens as its job, and keeps what fits no question', async ({ page, app }) => {
  app.write('scans/in/a.jpg', 'a')
  const text = `folder: scans
prompt: Read {item}.
schedule: '0 3 1 * *' # monthly
items:
  files: in/*.jpg
  fields: {weight: number}
  rename: '{weight}kg'
`
  await visit(page, `/new?path=${encodeURIComponent(app.write('task.yaml', text))}`)
  const job = page.getByRole('region', { name: 'Read documents' })
  await expect(job.getByLabel('What to do')).toHaveValue('Read {item}.')
  await expect(job).toContainText('Those that match in/*.jpg')
  await expectPreview(page, 'in/a.jpg becomes in/12kg.jpg')
  for (const name of ['Weekdays', 'As it is written']) await page.getByRole('radio', { name }).click()
  await expect(page.getByText('At 03:00, on day 1 of the month')).toBeVisible()
  await page.getByLabel('Table to enter them in').fill('w.csv')
  await press(page, 'Save only')
  await expect(page.getByText('Saved in')).toBeVisible()
  expect(app.read('task.yaml')).toBe(`${text}  table: w.csv\n`)
})
