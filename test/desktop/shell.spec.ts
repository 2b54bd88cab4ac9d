import { once } from 'node:events'
import { expect } from '@playwright/test'
import { call, test } from './app.ts'

/** Starts the example that asks first, which stays live until it is answered. */
async function startWaitingRun(page) {
  await call(page, 'startExample', { name: 'price-list' })
  await expect.poll(async () => (await call(page, 'desk')).approvals.length).toBe(1)
}

test('the page has the bridge and nothing else', async ({ desktop }) => {
  const { app, page } = await desktop.open()
  await expect(page.getByRole('main')).toBeVisible()
  const preferences = await app.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
  )
  expect(preferences).toMatchObject({ sandbox: true, contextIsolation: true, nodeIntegration: false })
  expect(
    await page.evaluate(async () => {
      document.head.append(Object.assign(document.createElement('script'), { text: 'window.ran = true' }))
      return {
        bridge: Object.keys(window.nightdesk),
        node: typeof process,
        inlineScriptRan: 'ran' in window,
        permission: await Notification.requestPermission(),
      }
    }),
  ).toEqual({
    bridge: ['call', 'subscribe', 'pick', 'pathOf'],
    node: 'undefined',
    inlineScriptRan: false,
    permission: 'denied',
  })
})

test('web and mail links open outside, and the window stays where it is', async ({ desktop }) => {
  const { app, page } = await desktop.open()
  await expect(page.getByRole('main')).toBeVisible()
  await app.evaluate(({ shell, BrowserWindow }) => {
    globalThis.seen = []
    shell.openExternal = async (url) => void globalThis.seen.push(url)
    BrowserWindow.getAllWindows()[0].webContents.on('will-frame-navigate', (event) =>
      globalThis.seen.push(`prevented: ${event.defaultPrevented}`),
    )
  })
  await page.evaluate(() => {
    for (const url of ['other://app', 'https://example.invalid/', 'mailto:a@example.invalid'])
      window.open(url)
    location.href = 'nightdesk://elsewhere/'
  })
  await expect
    .poll(() => app.evaluate(() => globalThis.seen))
    .toEqual(['https://example.invalid/', 'mailto:a@example.invalid', 'prevented: true'])
  expect(app.windows()).toHaveLength(1)
})

test('any other page is refused, even with the bridge', async ({ desktop }) => {
  const { app, page } = await desktop.open()
  await expect(page.getByRole('main')).toBeVisible()
  await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].loadURL('data:text/html,other'))
  await expect(call(page, 'desk')).rejects.toThrow('Only the console')
})

test('keeps the machine awake only while a run works, and an approval notifies', async ({ desktop }) => {
  const { app, page } = await desktop.open()
  await app.evaluate(({ Notification, powerSaveBlocker }) => {
    globalThis.awake = []
    powerSaveBlocker.start = () => globalThis.awake.push(true)
    powerSaveBlocker.stop = () => globalThis.awake.push(false)
    Notification.isSupported = () => true
    Notification.prototype.show = function () {
      this.emit('click')
    }
  })
  await startWaitingRun(page)
  await expect.poll(() => app.evaluate(() => globalThis.awake)).toEqual([true, false])
  await expect(page.getByRole('dialog').getByRole('button', { name: 'Approve' })).toBeVisible()
})

test('quitting with a live run asks, and leaves the run going', async ({ desktop }) => {
  const { app, page } = await desktop.open()
  await startWaitingRun(page)
  await app.evaluate(({ dialog }) => {
    const choices = ['Stay open', 'Quit']
    dialog.showMessageBox = async ({ message, buttons }) => {
      globalThis.asked = message
      return { response: buttons.indexOf(choices.shift()) }
    }
  })
  await app.evaluate((electron) => electron.app.quit())
  expect(await app.evaluate(() => globalThis.asked)).toBe('Quit with 1 live run?')
  expect((await call(page, 'desk')).approvals).toHaveLength(1)
  await app.close()
  await expectWaiting(desktop)
})

test('SIGTERM quits without asking, and leaves the run going', async ({ desktop }) => {
  const { app, page } = await desktop.open()
  await startWaitingRun(page)
  const child = app.process()
  child.kill('SIGTERM')
  await once(child, 'exit')
  await expectWaiting(desktop)
})

async function expectWaiting(desktop) {
  const { page } = await desktop.open()
  expect((await call(page, 'desk')).runs).toMatchObject([{ status: 'waiting' }])
}

test('the tray menu lists a waiting run and opens it', async ({ desktop }) => {
  const { app, page } = await desktop.open()
  await app.evaluate(({ Tray }) => {
    Tray.prototype.setContextMenu = (menu) => (globalThis.trayItems = menu.items)
  })
  await startWaitingRun(page)
  await expect
    .poll(() => app.evaluate(() => globalThis.trayItems?.slice(0, 2).map(({ label }) => label)))
    .toEqual(['1 live run', 'Update price list: waiting for you'])
  await app.evaluate(() => globalThis.trayItems[1].click())
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Update price list')
})
