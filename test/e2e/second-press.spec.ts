import { type Locator, type Page, expect } from '@playwright/test'
import { test, visit } from './fixture.ts'

const GAPS_MS = [0, 120, 350]

test.beforeEach(async ({ page }) => {
  await page.clock.install()
  await page.reload()
})

async function centreOf(control: Locator): Promise<[number, number]> {
  await control.click({ trial: true })
  const { x = 0, y = 0, width = 0, height = 0 } = (await control.boundingBox()) ?? {}
  return [x + width / 2, y + height / 2]
}

/** The page's time stands still meanwhile, so that a busy machine cannot stretch a gap. */
async function inOneMoment(page: Page, presses: () => Promise<void>): Promise<void> {
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 60_000)
  await presses()
  await page.clock.resume()
}

/** `count` is 1 where the system does not take the two for a double click. */
async function clickAgain(page: Page, count = 2): Promise<void> {
  await page.mouse.down({ clickCount: count })
  await page.mouse.up({ clickCount: count })
}

/** A button that fills the window as soon as `selector` matches nothing, and counts its clicks in the title. */
async function trapWhenGone(page: Page, selector: string): Promise<void> {
  await page.evaluate((gone) => {
    const trap = Object.assign(document.createElement('button'), { textContent: 'Trap' })
    Object.assign(trap.style, { position: 'fixed', inset: '0', width: '100%', height: '100%' })
    trap.addEventListener('click', () => (document.title += '!'))
    new MutationObserver((_changes, observer) => {
      if (document.querySelector(gone)) return
      observer.disconnect()
      document.body.append(trap)
    }).observe(document.body, { subtree: true, childList: true })
  }, selector)
}

test('a double click neither closes the dialog that it opens nor acts on what a dialog uncovers', async ({
  page,
  app,
}) => {
  await app.ask('prices')
  const dialog = page.getByRole('dialog')
  for (const gap of GAPS_MS) {
    const point = await centreOf(page.getByRole('button', { name: 'Deny…' }))
    await inOneMoment(page, async () => {
      await page.mouse.click(...point)
      await page.clock.runFor(gap)
      await clickAgain(page, gap === 120 ? 1 : 2)
    })
    await expect(dialog.getByLabel('Reason for the model')).toBeFocused()
    await page.keyboard.press('Escape')
  }

  await page.getByRole('button', { name: 'Deny…' }).click()
  await trapWhenGone(page, '[role=dialog]')
  await page.mouse.click(...(await centreOf(dialog.getByRole('button', { name: 'Deny' }))))
  await dialog.waitFor({ state: 'detached' })
  await clickAgain(page)
  await page.getByRole('button', { name: 'Trap' }).click()
  await expect(page).toHaveTitle(/[^!]!$/)
})

test('a double click on Stop presses nothing that takes its place', async ({ page, app }) => {
  const run = await app.ask('prices')
  await visit(page, `/runs/${run}`)
  await expect(page.getByRole('button', { name: /waiting request/ })).toBeVisible()
  const stop = page.getByRole('button', { name: 'Stop' })
  await page.mouse.click(...(await centreOf(stop)))
  await stop.waitFor({ state: 'detached' })
  await clickAgain(page)
  await expect(page.getByText('A person stopped it.').first()).toBeVisible()
  await expect(page.getByRole('dialog')).toHaveCount(0)
})

test('a held or doubled key opens a dialog and does not send it, and typing on does', async ({
  page,
  app,
}) => {
  await app.ask('prices')
  const reason = page.getByLabel('Reason for the model')
  for (const key of ['Enter', 'Space']) {
    await page.getByRole('button', { name: 'Deny…' }).focus()
    await inOneMoment(page, async () => {
      await page.keyboard.press(key)
      for (let repeats = 0; repeats < 5; repeats++) await page.keyboard.down('Enter')
      await page.keyboard.up('Enter')
    })
    await expect(reason).toBeFocused()
    expect(await app.call('approvals', {})).toHaveLength(1)
    await page.keyboard.press('Escape')
  }
  await page.getByRole('button', { name: 'Deny…' }).press('Enter')
  await reason.pressSequentially('Not now\n')
  await expect.poll(() => app.call('approvals', {})).toEqual([])
})

test('quick clicks on a control that stays all count', async ({ page, app }) => {
  await app.ask('prices')
  await visit(page, '/approvals')
  const box = page.getByLabel('Select all')
  await box.click({ clickCount: 3 })
  await expect(box).toBeChecked()
  await box.dblclick()
  await expect(box).toBeChecked()

  const replies = ['b', 'c', 'd', 'e'].map((path) => ({ calls: [['write_file', { path, content: path }]] }))
  const run = await app.start({ name: 'writes', replies })
  await expect.poll(async () => (await app.call('summary', { run })).status).toBe('ended')
  await visit(page, `/runs/${run}?step=1`)
  await page.getByRole('button', { name: 'Next step' }).click({ clickCount: 3, delay: 40 })
  await expect(page).toHaveURL(/step=4/)
})

test.describe('on a phone', () => {
  test.use({ hasTouch: true, isMobile: true, viewport: { width: 400, height: 800 } })

  for (const route of ['/', '/approvals'])
    test(`a double tap on ${route} approves one run`, async ({ page, app }) => {
      const names = ['run1', 'run2', 'run3', 'run4']
      for (const name of names) await app.ask(name)
      await visit(page, route)
      const approve = page.getByRole('button', { name: 'Approve this' })
      for (const [done, gap] of GAPS_MS.entries()) {
        await expect(approve).toHaveCount(names.length - done)
        const point = await centreOf(approve.first())
        await page.touchscreen.tap(...point)
        await page.waitForTimeout(gap)
        await page.touchscreen.tap(...point)
      }
      await expect.poll(() => names.filter((name) => app.read(`${name}/a.txt`) === 'two\n').length).toBe(3)
      expect(await app.call('approvals', {})).toHaveLength(1)
    })
})

test('a double click on Dismiss, Apply, Undo or Go on acts once, and on nothing that comes next', async ({
  page,
  app,
}) => {
  const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true })
  const dialog = page.getByRole('dialog')
  /** The second click comes once the first has changed the screen. */
  async function double(control: Locator, changed: () => Promise<unknown>): Promise<void> {
    await page.mouse.click(...(await centreOf(control)))
    await changed()
    await clickAgain(page)
  }

  for (const name of ['one', 'two']) await app.halt(name)
  await expect(page.getByRole('article')).toHaveCount(2)
  await double(button('Dismiss').first(), () => page.getByText('One thing needs you').waitFor())

  const replies = [{ calls: [['write_file', { path: 'a.txt', content: 'two\n' }]] }]
  const run = await app.start({ name: 'job', replies, task: { staged: true } })
  await visit(page, `/runs/${run}`)
  await page.getByRole('tab', { name: 'Changes 1' }).click()
  for (const [opens, confirms, before, after] of [
    ['Review and apply', 'Apply 1 change', 'one\n', 'two\n'],
    ['Undo everything', 'Make 1 change', 'two\n', 'one\n'],
  ]) {
    await double(button(opens).first(), () => button(confirms).waitFor())
    await expect(dialog).toContainText(`job${app.path('job')} · run ${run}`)
    expect(app.read('job/a.txt')).toBe(before)
    await double(button(confirms), () => button('Done').waitFor())
    await expect(dialog).toContainText('Made 1 change.')
    await button('Done').click()
    expect(app.read('job/a.txt')).toBe(after)
  }

  await visit(page, '/')
  await expect(page.getByRole('article', { name: /^(one|two)$/ })).toHaveCount(1)
  for (const letter of 'abcdefg') app.write(`scans/${letter}.txt`, letter)
  const clerk = `export default ({ prompt, n }) => {
    const from = /item only: (.+)/.exec(prompt)[1]
    return n === 1 ? { calls: [['move_file', { from, to: 'done-' + from }]] } : { text: 'Renamed.' }
  }`
  const items = { files: '*.txt', renamed_to: '^done-', separately: true }
  const task = {
    folder: 'scans',
    prompt: 'Rename it.',
    model: `script:${app.write('clerk.mjs', clerk)}`,
    items,
  }
  const trial = await app.call('startTask', {
    path: app.write('scans.json', JSON.stringify(task)),
    tryFirst: 5,
  })
  await double(button(/^Go on with/), () => page.waitForURL(new RegExp(trial.run)))
  await expect
    .poll(() => app.call('summary', { run: trial.run }))
    .toMatchObject({ reason: 'verified', steps: 14 })
  await expect(page.getByRole('alert')).toHaveCount(0)
})
