import { expect } from '@playwright/test'
import { SCREENS } from '../../src/shared/api/screens.ts'
import { approvePriceList, openRun, reading, replayBoth, watchDockets } from '../e2e/journey.ts'
import { call, clickMenu, test } from './app.ts'

test('watch a run, close and reopen the window, approve an edit, restart and replay', async ({ desktop }) => {
  const first = await desktop.open()
  await watchDockets(first.page)
  await first.page.screenshot({ path: test.info().outputPath('run.png') })

  const stepsAtClose = await reading(first.page, 'Steps')
  await Promise.all([
    first.page.waitForEvent('close'),
    first.app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close()),
  ])
  const [page, secondExit] = await Promise.all([first.app.waitForEvent('window'), desktop.openAgain()])
  expect(secondExit).toBe(0)
  await openRun(page, /docket/i)
  await expect.poll(() => reading(page, 'Steps')).toBeGreaterThan(stepsAtClose)

  await approvePriceList(page)
  const endings = async () => (await call(page, 'desk')).runs.map((run) => run.reason)
  await expect.poll(endings, { timeout: 200_000 }).toEqual(['answered', 'verified'])
  await first.app.close()

  await replayBoth((await desktop.open()).page)
})

test('the menu opens each screen', async ({ desktop }) => {
  const { app, page } = await desktop.open()
  await expect(page.getByRole('heading', { level: 1 })).toBeVisible()
  for (const { label } of SCREENS.toReversed()) {
    await clickMenu(app, label)
    await expect(page.getByRole('navigation').locator('[aria-current]')).toHaveText(label)
  }
  await clickMenu(app, 'Keyboard shortcuts')
  await expect(page.getByRole('dialog', { name: 'Keyboard shortcuts' })).toBeVisible()
  await clickMenu(app, 'Go to…')
  await expect(page.getByRole('combobox')).toBeFocused()
})
