import { expect } from '@playwright/test'
import { expectAccessible } from './axe.ts'
import { test, visit } from './fixture.ts'
import { expectStanding } from './journey.ts'

test('a long run shows how it ended before the rest is read, and nothing moves when that comes', async ({
  page,
  app,
}) => {
  const names = Array.from({ length: 1050 }, (_, n) => `${n + 1}.txt`)
  const reads = Object.values(Object.groupBy(names, (_, n) => Math.floor(n / 10)))
  const run = await app.start({
    name: 'long',
    files: Object.fromEntries(names.map((name) => [name, `the text of ${name}`])),
    replies: reads.map((paths = []) => ({ calls: paths.map((path) => ['read_file', { path }]) })),
    task: { limits: { steps: 200, usd: 500, tokens: 100_000_000 } },
  })
  await expect.poll(async () => (await app.call('tail', { run }))?.card.steps, { timeout: 200_000 }).toBe(106)
  const { promise: isLetThrough, resolve: letThrough } = Promise.withResolvers<void>()
  await page.route('**/api/events', (route) => isLetThrough.then(() => route.continue()))
  await visit(page, `/runs/${run}`)
  await expectStanding(page, 'Unchecked')
  await expectAccessible(page, 'Reading all 106 steps')
  const inspector = page.getByRole('region', { name: 'Inspector' })
  await expect(inspector.getByRole('tab')).toHaveText('Step 106')
  await expect(page.getByText('the text of 1050.txt')).toBeInViewport()
  await page.getByRole('button', { name: 'Details' }).click()
  const place = await inspector.boundingBox()

  await page.getByRole('button', { name: 'Step 105' }).click()
  await expect(inspector).toBeHidden()
  letThrough()
  await expect(inspector).toContainText('the text of 1041.txt')
  await expect(page.getByRole('button', { name: 'Details' })).toHaveAttribute('aria-expanded', 'true')
  expect(await inspector.boundingBox()).toEqual(place)
})
