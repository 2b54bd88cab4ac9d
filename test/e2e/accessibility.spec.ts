import { expectAccessible } from './axe.ts'
import { test, visit } from './fixture.ts'

test('no screen has a serious axe finding', async ({ page, app }) => {
  await expectAccessible(page, 'Start dockets')
  const halted = await app.halt('ledger')
  await app.start({ name: 'finished', replies: [] })
  await app.ask('prices', 'two\u200B\n')
  await expectAccessible(page, 'Two things need you')
  await page.getByRole('link', { name: 'Open as a dialog' }).click()
  await expectAccessible(page, 'prices asks')

  const screens = {
    '/approvals': 'Select all',
    '/runs': 'newest first',
    [`/runs/${halted}?step=1`]: 'Replaying step',
    '/report': 'ledger',
    '/runs?q=missing': 'missing.txt',
    '/tasks': 'Stops at',
    '/nowhere': 'There is no such screen',
    '/new': 'Start dockets',
    '/settings': 'Ready',
  }
  for (const [route, shows] of Object.entries(screens)) {
    await visit(page, route)
    await expectAccessible(page, shows)
  }
  await page.keyboard.press('Control+k')
  await expectAccessible(page, 'Waiting for you')
  await page.keyboard.press('Escape')
  await page.getByRole('button', { name: 'Shortcuts' }).click()
  await expectAccessible(page, 'Show this sheet')
  await page.keyboard.press('Escape')

  await page.setViewportSize({ width: 400, height: 800 })
  await visit(page, '/approvals')
  await expectAccessible(page, 'Select all')
  await app.served.stop()
  await expectAccessible(page, 'Disconnected')
})
