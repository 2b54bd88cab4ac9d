import type { Page } from '@playwright/test'

/** The function that it returns gives the longest time since then in which the page could not answer. */
export async function longestFreeze(page: Page): Promise<() => Promise<number>> {
  await page.evaluate(`{
    let last = performance.now()
    window.frozenMs = 0
    setInterval(() => {
      frozenMs = Math.max(frozenMs, performance.now() - last)
      last = performance.now()
    }, 5)
  }`)
  return () => page.evaluate('new Promise((answer) => setTimeout(() => answer(frozenMs), 10))')
}
