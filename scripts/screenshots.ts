// Spends a night as the operator, on the bundled examples, and takes the pictures in docs/images on the way.
// Given a folder, it also saves every screen there, on a laptop and on a phone, in both themes.
import { spawnSync } from 'node:child_process'
import { mkdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { type Page, type ViewportSize, chromium, expect } from '@playwright/test'
import { launchOptions } from '../test/e2e/chromium.ts'
import { expectStanding, goTo, openRun, startExample } from '../test/e2e/journey.ts'
import { BIN, serve } from '../test/e2e/serve.ts'

const IN_THE_MANUAL = new Set(['desk', 'run'])
const EXAMPLES = [
  'dockets-careless',
  'dockets',
  'dockets-one-by-one',
  'invoices',
  'failing-tests',
  'vendor-pull',
  'impossible-sheet',
  'hostile-note',
  'price-list',
]
const FOR_THE_MANUAL = { width: 1440, height: 900 }
const SIZES = [
  { width: 1280, height: 800 },
  { width: 400, height: 800 },
]
const PATIENT = { timeout: 300_000 }
/** Long enough for a chart to be drawn. */
const SETTLE_MS = 800

const everyScreenTo = process.argv[2] && resolve(process.env.INIT_CWD ?? '.', process.argv[2])

async function shoot(
  page: Page,
  path: string,
  size: ViewportSize,
  colorScheme: 'light' | 'dark',
): Promise<void> {
  await page.setViewportSize(size)
  await page.emulateMedia({ colorScheme })
  await page.waitForTimeout(SETTLE_MS)
  await page.screenshot({ path })
}

async function capture(page: Page, name: string): Promise<void> {
  await page.mouse.move(0, 0)
  if (IN_THE_MANUAL.has(name))
    await shoot(
      page,
      fileURLToPath(new URL(`../docs/images/${name}.png`, import.meta.url)),
      FOR_THE_MANUAL,
      'dark',
    )
  if (!everyScreenTo) return
  for (const size of SIZES)
    for (const theme of ['light', 'dark'] as const)
      await shoot(page, join(everyScreenTo, `${name}-${size.width}-${theme}.png`), size, theme)
  await page.setViewportSize(FOR_THE_MANUAL)
}

async function runTheExamples(page: Page): Promise<void> {
  await capture(page, 'first-start')
  for (const name of EXAMPLES) await startExample(page, name)
  await expectStanding(page, 'Waiting')
  await goTo(page, 'Desk')
  await capture(page, 'desk')
  await goTo(page, 'Approvals')
  await capture(page, 'approvals')
  await page.getByRole('button', { name: 'Approve this action' }).click()
  for (const name of [/One docket at a time/, /carelessly/]) {
    await openRun(page, name)
    await expect(page.locator('.page-header').getByText('Verified', { exact: true })).toBeVisible(PATIENT)
  }
}

async function findTheInventedWeight(page: Page): Promise<void> {
  await page.getByRole('button', { name: 'Next flag' }).click()
  await expect(page.getByRole('region', { name: 'Inspector' })).toContainText('scan-061', PATIENT)
  await page.getByRole('heading', { level: 1 }).click()
  await capture(page, 'run')
  for (const tab of ['Items', 'Changes', 'Checks', 'What the model saw']) {
    await page.getByRole('tab', { name: tab }).click()
    await capture(page, `run-${tab.toLowerCase().replaceAll(' ', '-')}`)
  }
}

async function visitTheRest(page: Page, home: string): Promise<void> {
  const suite = join(home, '..', 'invoices')
  for (const args of [
    ['example', 'evals', suite],
    ['eval', join(suite, 'suite.yaml')],
    ['tasks', 'add', join(suite, 'task.yaml')],
    ['drill', join(suite, 'task.yaml')],
  ])
    spawnSync(process.execPath, [BIN, ...args], { env: { ...process.env, NIGHTDESK_HOME: home } })
  for (const screen of ['Report', 'Runs', 'Tasks', 'New run', 'Settings', 'Evals']) {
    await goTo(page, screen)
    await capture(page, screen.toLowerCase().replace(' ', '-'))
  }
  await page.getByRole('main').getByRole('link').first().click()
  await capture(page, 'eval')
}

// A fixed name, since the pictures show it.
const root = join(tmpdir(), 'night')
const home = join(root, 'nightdesk')
mkdirSync(root)
const browser = await chromium.launch(launchOptions)
const served = await serve(home)
try {
  const page = await browser.newPage({ viewport: FOR_THE_MANUAL })
  await page.goto(served.url)
  await runTheExamples(page)
  await findTheInventedWeight(page)
  if (everyScreenTo) await visitTheRest(page, home)
} finally {
  await browser.close()
  await served.stop()
  rmSync(root, { recursive: true, force: true })
}
