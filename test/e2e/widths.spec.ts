import { expect } from '@playwright/test'
import { SCREENS } from '../../src/shared/api/screens.ts'
import { test, visit } from './fixture.ts'

const LONG = 'Rename-the-harbour-dockets-from-the-March-landings-and-enter-them'

test('no screen scrolls sideways, in a small window or on a phone', async ({ page, app }) => {
  async function expectToFit(route: string) {
    await visit(page, route)
    await expect(page.getByRole('heading', { level: 1 })).toBeVisible()
    await expect(page.getByText('Loading…')).toHaveCount(0)
    for (const width of [900, 400]) {
      await page.setViewportSize({ width, height: 800 })
      const overflow = () =>
        page
          .locator('html, .screen, .sidebar, .sidebar nav')
          .evaluateAll((boxes) => Math.max(...boxes.map((box) => box.scrollWidth - box.clientWidth)))
      await expect.poll(overflow, `${route} at ${width} px`).toBe(0)
    }
  }

  await expectToFit('/')
  const run = await app.start({
    name: LONG,
    replies: [{ calls: [['record_item', { item: 'a.txt', values: { total: 12 } }]] }],
    task: { items: { files: '*.txt', fields: { total: 'money' }, table: 'ledger.csv' } },
  })
  await app.halt('ledger')
  await app.ask('prices')
  const suite = app.write(
    `${LONG}.suite.json`,
    JSON.stringify({ trials: 1, cases: [{ task: `${LONG}.json` }] }),
  )
  const { id } = await app.call('startEval', { path: suite })
  await expect.poll(async () => (await app.call('evals', {}))[0].status).toBe('finished')

  const inner = ['runs?q=harbour', `runs/${run}`, `review/${run}`, `evals/${id}`]
  for (const route of [...SCREENS.map(({ screen }) => screen), ...inner]) await expectToFit(`/${route}`)
})
