import { AxeBuilder } from '@axe-core/playwright'
import { type Page, expect } from '@playwright/test'

/** The themes differ only in colour, so contrast is all that is checked in both. */
export async function expectAccessible(page: Page, shows: string) {
  await expect(page.getByText(shows).first()).toBeVisible()
  const { violations } = await new AxeBuilder({ page }).analyze()
  await page.emulateMedia({ colorScheme: 'dark' })
  const dark = await new AxeBuilder({ page }).withRules(['color-contrast', 'link-in-text-block']).analyze()
  await page.emulateMedia({ colorScheme: 'light' })
  const findings = [...violations, ...dark.violations]
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`))
  expect.soft(findings, `on the screen that shows "${shows}"`).toEqual([])
}
