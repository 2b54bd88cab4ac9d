// The main job as an operator does it. The browser and the desktop tests both run these.
import { type Page, expect } from '@playwright/test'

const PATIENT = { timeout: 120_000 }

export async function goTo(page: Page, screen: string): Promise<void> {
  await page.getByRole('navigation').getByRole('link', { name: screen }).click()
}

export async function newRun(page: Page, job = 'Anything else'): Promise<void> {
  await goTo(page, 'New run')
  await page.getByRole('radio', { name: job }).click()
}

/** Opens these folds of the task's form, if they are closed. */
export async function unfold(page: Page, ...titles: string[]): Promise<void> {
  for (const title of titles) {
    const fold = page.locator(`details[aria-label="${title}"]`)
    if ((await fold.getAttribute('open')) === null) await fold.locator('summary').first().click()
  }
}

export async function startExample(page: Page, name: string): Promise<void> {
  await goTo(page, 'New run')
  await page.getByRole('button', { name: `Start ${name}`, exact: true }).click()
  await expect(page.getByRole('meter', { name: 'Steps' })).toBeVisible(PATIENT)
}

export async function openRun(page: Page, name: RegExp): Promise<void> {
  await goTo(page, 'Runs')
  await page.getByRole('main').getByRole('link', { name }).first().click()
  await expect(page.getByRole('heading', { level: 1, name })).toBeVisible(PATIENT)
}

export async function reading(page: Page, meter: string): Promise<number> {
  return Number(await page.getByRole('meter', { name: meter }).getAttribute('aria-valuenow'))
}

export async function expectStanding(page: Page, standing: string): Promise<void> {
  await expect(page.locator('.page-header').getByText(standing, { exact: true })).toBeVisible(PATIENT)
}

async function scrubToSecondStep(page: Page): Promise<void> {
  const playhead = page.getByRole('slider', { name: 'Playhead' })
  await playhead.press('Home')
  await playhead.press('ArrowRight')
  await expect(page.getByText('Replaying step 2,')).toBeVisible()
  await expect(page.getByRole('tab', { name: 'Step 2', exact: true })).toBeVisible()
  expect(await reading(page, 'Steps')).toBe(2)
}

/** Leaves the run going, with its screen open and live. */
export async function watchDockets(page: Page): Promise<void> {
  await startExample(page, 'dockets')
  await expect.poll(() => reading(page, 'Steps'), PATIENT).toBeGreaterThan(4)
  for (const meter of ['Steps', 'Spend', 'Tokens', 'Time']) {
    const before = await reading(page, meter)
    await expect.poll(() => reading(page, meter), PATIENT).toBeGreaterThan(before)
  }

  const stepsBefore = await reading(page, 'Steps')
  await scrubToSecondStep(page)
  const goesOn = page.getByText(/The run goes on: [\d,]+ steps since/)
  await expect(goesOn).not.toHaveText(await goesOn.innerText(), PATIENT)
  expect(await reading(page, 'Steps')).toBe(2)
  await expect(page.getByRole('button', { name: 'Stop' })).toBeVisible()

  await page.keyboard.press('l')
  await expect(page.getByText('Replaying step')).toBeHidden()
  expect(await reading(page, 'Steps')).toBeGreaterThan(stepsBefore)
}

export async function approvePriceList(page: Page): Promise<void> {
  await startExample(page, 'price-list')
  await page.getByRole('button', { name: /^Review/ }).click(PATIENT)
  const dialog = page.getByRole('dialog')
  await expect(dialog.getByRole('deletion').first()).toBeVisible()
  const added = await dialog.getByRole('insertion').first().innerText()
  await dialog.getByRole('button', { name: 'Approve' }).click()
  await expect(dialog).toBeHidden()
  await expectStanding(page, 'Unchecked')

  await page.getByRole('listitem').filter({ hasText: 'Edited' }).getByRole('button').first().click()
  const inspector = page.getByRole('region', { name: 'Inspector' })
  await expect(inspector.getByText('Approved by a person')).toBeVisible()
  expect(await inspector.getByRole('insertion').first().innerText()).toBe(added)
}

/** Needs both runs to have ended, however they did. */
export async function replayBoth(page: Page): Promise<void> {
  for (const name of [/docket/i, /price/i]) {
    await openRun(page, name)
    await expect(page.getByText(/^Ended after/)).toBeVisible(PATIENT)
    const [steps, spend] = [await reading(page, 'Steps'), await reading(page, 'Spend')]
    await scrubToSecondStep(page)
    expect(await reading(page, 'Spend')).toBeLessThan(spend)
    await page.getByRole('button', { name: 'Back to the end' }).click()
    await expect.poll(() => reading(page, 'Steps')).toBe(steps)
  }
}
