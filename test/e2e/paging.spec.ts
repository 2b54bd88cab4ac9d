import { expect } from '@playwright/test'
import { parse } from 'yaml'
import { expectAccessible } from './axe.ts'
import { test } from './fixture.ts'
import { goTo } from './journey.ts'
import { listen } from './loopback.ts'

async function startWebhook(status: number) {
  const answers = { status, accepted: 0 }
  const server = await listen((_request, response) => {
    if (answers.status === 200) answers.accepted += 1
    response.writeHead(answers.status).end()
  })
  return Object.assign(answers, server)
}

test('Settings saves the ceiling and paging, each keeping the rest of the file', async ({ page, app }) => {
  const webhook = await startWebhook(404)
  await goTo(page, 'Settings')
  await page.getByLabel('Webhook').fill(webhook.address)
  await page.getByRole('button', { name: 'Send a test page' }).click()
  await expect(page.getByRole('region', { name: 'Paging' }).getByRole('alert')).toContainText('404')
  webhook.status = 200
  await page.getByRole('button', { name: 'Send a test page' }).click()
  await expectAccessible(page, 'The webhook accepted it.')
  expect(webhook.accepted).toBe(1)

  const prices = { mine: { input: 1, output: 2 } }
  app.write('home/settings.yaml', 'prices:\n  mine: {input: 1, output: 2}\n')
  await page.getByLabel('Page after this many steps').fill('50')
  await page.getByRole('button', { name: 'Save paging' }).click()
  await expect(page.getByRole('row', { name: 'mine' })).toBeVisible()
  await page.getByLabel('US dollars in 24 hours').fill('15')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('meter', { name: 'Spent in 24 h' })).toContainText('$0 of $15')
  const notify = { webhook: webhook.address, after_steps: 50 }
  expect(parse(app.read('home/settings.yaml'))).toEqual({ prices, notify, daily_usd: 15 })

  await page.getByLabel('US dollars in 24 hours').fill('0')
  await page.keyboard.press('Enter')
  await expect(page.getByText('may spend $0 in')).toBeVisible()
  const broken = 'daily_usd: 0\nnotify: {after_steps: lots}\n'
  app.write('home/settings.yaml', broken)
  await page.getByLabel('US dollars in 24 hours').fill('20')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('alert').filter({ hasText: 'after_steps' }).first()).toBeVisible()
  expect(app.read('home/settings.yaml')).toBe(broken)
  webhook.close()
})

test('an undelivered page waits on the Desk until it is dismissed or retried', async ({ page, app }) => {
  const webhook = await startWebhook(404)
  app.write('home/settings.yaml', `notify: {webhook: "${webhook.address}"}\n`)
  await app.halt('ledger')
  await app.halt('prices')
  const card = page.getByRole('article', { name: 'Undelivered pages' })
  await expectAccessible(page, '2 pages did not reach the webhook')
  await expect(card).toContainText('404')
  await card.getByRole('button', { name: 'Dismiss' }).first().click()
  await expect(card).toContainText('1 page did not')
  webhook.status = 200
  await card.getByRole('button', { name: 'Retry now' }).click()
  await page.mouse.move(0, 0)
  await expect(card).toBeHidden()
  await expect.poll(() => webhook.accepted).toBe(1)
  webhook.close()
})

test('Settings tests the replies topic there and back', async ({ page }) => {
  let reply = ''
  const ntfy = await listen((request, response) => {
    if (request.method === 'GET')
      response.write(`${JSON.stringify({ id: 'm1', event: 'message', message: reply })}\n`)
    else request.on('data', (body) => (reply = String(body))).on('end', () => response.end())
  })
  const topic = (name: string) => new URL(name, ntfy.address).href
  await goTo(page, 'Settings')
  await page.getByLabel('Webhook').fill(topic('/nights'))
  await page.getByLabel('Replies topic').fill(topic('/answers'))
  await page.getByRole('button', { name: 'Send a test page' }).click()
  await expectAccessible(page, 'and a reply came back.')
  ntfy.close()
})
