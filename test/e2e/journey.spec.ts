import { expect } from '@playwright/test'
import { test } from './fixture.ts'
import { approvePriceList, expectStanding, openRun, replayBoth, watchDockets } from './journey.ts'

test('watches one run, approves another, and replays both after a restart', async ({ page, app }) => {
  await expect(page.getByRole('button', { name: 'Start invoices' })).toBeVisible()
  await watchDockets(page)
  await approvePriceList(page)
  await openRun(page, /docket/i)
  await expectStanding(page, 'Verified')
  await expect(page.getByRole('meter', { name: 'Items' })).toHaveAttribute(
    'aria-valuetext',
    '205 of 214 9 unknown',
  )
  await app.open(page)
  await replayBoth(page)
})
