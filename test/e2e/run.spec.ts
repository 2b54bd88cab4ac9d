import { expect } from '@playwright/test'
import { test, visit } from './fixture.ts'
import { expectStanding, goTo, reading, startExample } from './journey.ts'
import { listen } from './loopback.ts'

test('text from a model or a file stays text, and a link shows its address first', async ({ page, app }) => {
  const fetched: unknown[] = []
  const { address, close } = await listen((request, response) =>
    response.end(String(fetched.push(request.url))),
  )
  const html = `<img src="${address}/html.png"><script>document.title = 'ran'</script>`
  const text = `${html}\n\n![chart](${address}/markdown.png) [the bank](${address}/login) [run me](javascript:alert(1))`
  const run = await app.start({
    name: 'hostile',
    files: { 'a.txt': html },
    replies: [{ calls: [['read_file', { path: 'a.txt' }]] }, { text }],
  })
  await visit(page, `/runs/${run}`)
  await expectStanding(page, 'Unchecked')

  const transcript = page.getByRole('region', { name: 'Record' })
  await expect(transcript.getByText(html)).toHaveCount(2)
  await expect(page.locator('main :is(img, script)')).toHaveCount(0)
  await expect(transcript.getByRole('button', { name: 'run me' })).toHaveCount(0)
  await transcript.getByRole('button', { name: 'the bank' }).click()
  await expect(page.getByRole('dialog')).toContainText(`${address}/login`)
  expect(fetched).toEqual([])

  const opened = page.context().waitForEvent('page')
  await page.getByRole('button', { name: 'Open in the browser' }).click()
  await expect(await opened).toHaveURL(`${address}/login`)
  close()
})

test('scrolling up stops following the tail, and Stop works during a replay', async ({ page }) => {
  await startExample(page, 'dockets')
  await expect.poll(() => reading(page, 'Steps')).toBeGreaterThan(25)
  const transcript = page.locator('.transcript')
  await transcript.hover()
  await page.mouse.wheel(0, -100_000)
  const first = page.getByRole('button', { name: 'Step 1', exact: true })
  await expect(first).toBeInViewport()
  const steps = await reading(page, 'Steps')
  await expect.poll(() => reading(page, 'Steps')).toBeGreaterThan(steps + 3)
  await expect(first).toBeInViewport()
  await page.getByRole('button', { name: 'Follow the run' }).click()
  await expect(first).toBeHidden()

  await page.keyboard.press('ArrowLeft')
  await expect(page.getByText('Replaying step')).toBeVisible()
  await page.getByRole('button', { name: 'Stop' }).click()
  await expectStanding(page, 'Stopped')
  await page.keyboard.press('l')
  await expect(transcript.getByText('End', { exact: true })).toBeInViewport()
})

test('a step can be linked to, played from and read raw', async ({ page, app }) => {
  await visit(page, `/runs/${await app.halt('short')}?step=1`)
  await expectStanding(page, 'Halted')
  await page.reload()
  await expect(page.getByText('Replaying step 1,')).toBeVisible()
  await page.getByRole('tab', { name: 'Raw' }).click()
  await expect(page.getByRole('tabpanel', { name: 'Raw' })).toContainText('"type": "call.finished"')
  await page.getByRole('button', { name: 'Play' }).click()
  await expect(page.getByText('Ended after 2 steps')).toBeVisible()
})

test('finds a run by its standing and from the palette', async ({ page, app }) => {
  await app.halt('ledger')
  await app.ask('prices')
  await goTo(page, 'Runs')
  await page.getByRole('radio', { name: 'Halted 1' }).click()
  await expect(page.getByRole('main').getByRole('link')).toHaveText(['ledger'])
  await page.keyboard.press('Control+k')
  await page.getByRole('combobox').fill('ledger')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('heading', { level: 1, name: 'ledger' })).toBeVisible()
})

test('keeps the token out of the address, and says when a run or the server is missing', async ({
  page,
  app,
}) => {
  await expect(page).not.toHaveURL(/token/)
  await visit(page, '/runs/nothing')
  await expect(page.getByRole('alert')).toContainText('nothing')
  await app.served.stop()
  await expect(page.getByText('Disconnected from Nightdesk')).toBeVisible()
})

test('shows a reply as it streams, and catches up after a lost connection', async ({ page, app }) => {
  const script = "export default () => ({ text: 'Half a thought' }); export const paceMs = 600_000"
  const run = await app.start({
    name: 'slow',
    replies: [],
    task: { model: `script:${app.write('slow.mjs', script)}` },
  })
  await visit(page, `/runs/${run}`)
  await expect(page.getByRole('listitem').filter({ hasText: 'Now' })).toContainText('Half a thought')

  await page.route('**/api/notices', (route) => route.abort())
  await page.reload()
  const trouble = page.getByText('Disconnected from Nightdesk')
  await expect(trouble).toBeVisible()
  await page.getByRole('button', { name: 'Stop' }).click()
  await page.unroute('**/api/notices')
  await expectStanding(page, 'Stopped')
  await expect(trouble).toBeHidden()
})
