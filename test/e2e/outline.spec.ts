import { expect } from '@playwright/test'
import { test, visit } from './fixture.ts'
import { expectStanding } from './journey.ts'

test('the early steps of a long run are shown whole, in every tab of the inspector', async ({
  page,
  app,
}) => {
  const names = Array.from({ length: 70 }, (_, n) => `${n + 1}.txt`)
  const run = await app.start({
    name: 'long',
    files: Object.fromEntries(names.map((name) => [name, `${'filler '.repeat(100)}the end of ${name}`])),
    replies: names.map((path) => ({ calls: [['read_file', { path }]] })),
    task: { limits: { steps: 100, usd: 50, tokens: 10_000_000 } },
  })
  await visit(page, `/runs/${run}`)
  await expectStanding(page, 'Unchecked')
  await page.reload()
  const inspector = page.getByRole('region', { name: 'Inspector' })
  await visit(page, `/runs/${run}?step=9`)
  await expect(inspector).toContainText('the end of 9.txt')

  await inspector.getByRole('tab', { name: 'What the model saw' }).click()
  await expect(inspector).toContainText('the end of 8.txt')
  await inspector.getByRole('searchbox').fill('the end of 2.txt')
  await expect(inspector).toContainText('1 of 17 messages')

  await inspector.getByRole('tab', { name: 'Raw' }).click()
  await visit(page, `/runs/${run}?step=12`)
  await expect(inspector).toContainText('the end of 12.txt')
  await expect(inspector).not.toContainText('"hash": ""')
})
