// Takes the pictures in docs/images from the built console, running the bundled examples.
import { spawnSync } from 'node:child_process'
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { type Page, chromium, expect } from '@playwright/test'
import { launchOptions } from '../test/e2e/chromium.ts'
import { expectStanding, goTo, openRun, reading, startExample } from '../test/e2e/journey.ts'
import { BIN, serve } from '../test/e2e/serve.ts'

async function capture(page: Page, name: string): Promise<void> {
  await page.mouse.move(0, 0)
  await page.screenshot({ path: fileURLToPath(new URL(`../docs/images/${name}.png`, import.meta.url)) })
}

/** Runs an example with too few steps to finish, so that the Desk has a halt to show. */
function haltOneRun(home: string): void {
  const env = { ...process.env, NIGHTDESK_HOME: home }
  const task = join(home, 'short', 'task.yaml')
  spawnSync(process.execPath, [BIN, 'example', 'invoices', join(home, 'short')], { env })
  appendFileSync(task, 'limits: { steps: 4 }\n')
  spawnSync(process.execPath, [BIN, 'run', task], { env })
}

async function takePictures(page: Page): Promise<void> {
  await startExample(page, 'invoices')
  await expectStanding(page, 'Unchecked')
  await startExample(page, 'dockets')
  await expect.poll(() => reading(page, 'Steps'), { timeout: 120_000 }).toBeGreaterThan(120)
  await startExample(page, 'price-list')
  await expectStanding(page, 'Waiting')

  await goTo(page, 'Desk')
  await expect(page.getByRole('button', { name: 'Approve' })).toBeEnabled()
  await capture(page, 'desk')

  await openRun(page, /docket/i)
  await page.getByRole('slider', { name: 'Playhead' }).fill('101')
  await expect(page.getByRole('button', { name: 'Step 101' })).toBeInViewport()
  await page.getByRole('heading', { level: 1 }).click()
  await capture(page, 'run')
}

const home = mkdtempSync(join(tmpdir(), 'nightdesk-'))
const browser = await chromium.launch(launchOptions)
const served = await serve(home)
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, colorScheme: 'dark' })
  haltOneRun(home)
  await page.goto(served.url)
  await takePictures(page)
} finally {
  await browser.close()
  await served.stop()
  rmSync(home, { recursive: true, force: true })
}
