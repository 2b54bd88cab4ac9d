import { AxeBuilder } from '@axe-core/playwright'
import { type Page, expect } from '@playwright/test'

export async function expectAccessible(page: Page, shows: string) {
  await expect(page.getByText(shows).first()).toBeVisible()
  const { violations } = await new AxeBuilder({ page }).analyze()
  const findings = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`))
  expect.soft(findings, `on the screen that shows "${shows}"`).toEqual([])
}
