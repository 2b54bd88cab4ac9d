import { once } from 'node:events'
import fs from 'node:fs'
import { createServer } from 'node:http'
import { expect } from '@playwright/test'
import { call, test } from './app.ts'

/** An archive that Electron would open as a folder, holding `inner.txt`. */
function archive(text: string): Buffer {
  const index = JSON.stringify({ files: { 'inner.txt': { size: text.length, offset: '0' } } }).padEnd(64)
  const sizes = new Uint32Array([4, index.length + 8, index.length + 4, index.length])
  return Buffer.concat([Buffer.from(sizes.buffer), Buffer.from(index + text)])
}

test('an .asar file is listed, read, moved, deleted and restored as a file', async ({ desktop }) => {
  const at = (name: string) => test.info().outputPath('folder', name)
  const files = {
    'app.asar': archive('One'),
    'old.asar': archive('Two'),
    'notes.asar': Buffer.from('Only text'),
  }
  fs.mkdirSync(at('.'), { recursive: true })
  for (const [name, bytes] of Object.entries(files)) fs.writeFileSync(at(name), bytes)
  const calls = [
    ['list_files', { path: '.' }],
    ['read_file', { path: 'notes.asar' }],
    ['search_files', { pattern: 'Only' }],
    ['write_file', { path: 'new.asar', content: 'New' }],
    ['move_file', { from: 'app.asar', to: 'moved.asar' }],
    ['delete_file', { path: 'old.asar' }],
  ]
  const [script, task] = ['script.json', 'task.json'].map((name) => test.info().outputPath(name))
  fs.writeFileSync(script, JSON.stringify([{ calls }, { text: 'Done.' }]))
  const permissions = { allow: ['delete_file'] }
  fs.writeFileSync(
    task,
    JSON.stringify({ folder: 'folder', prompt: 'Tidy.', model: `script:${script}`, permissions }),
  )

  const { page } = await desktop.open()
  await expect(page.getByRole('main')).toBeVisible()
  const { run } = await call(page, 'startTask', { path: task })
  await expect.poll(async () => (await call(page, 'summary', { run })).status).toBe('ended')
  expect(fs.readdirSync(at('.')).toSorted()).toEqual(['moved.asar', 'new.asar', 'notes.asar'])
  const { text } = await call(page, 'exportRun', { run, format: 'log' })
  expect(text.match(/Only text/g).length).toBeGreaterThanOrEqual(2)
  expect(text).not.toContain('inner.txt')

  await call(page, 'undo', { run, unseen: true })
  const restored = fs.readdirSync(at('.')).map((name) => [name, fs.readFileSync(at(name))])
  expect(Object.fromEntries(restored)).toEqual(files)
})

test('a notification that the system refuses flashes the window', async ({ desktop }) => {
  const { app, page } = await desktop.open()
  await app.evaluate(({ BrowserWindow, Notification, app: { dock } }) => {
    const notice = () => void (globalThis.wasNoticed = true)
    BrowserWindow.getAllWindows()[0].flashFrame = notice
    if (dock) dock.bounce = notice
    Notification.isSupported = () => true
    Notification.prototype.show = function () {
      this.emit('failed', {}, 'The app is not signed.')
    }
  })
  await call(page, 'startExample', { name: 'price-list' })
  await expect.poll(() => app.evaluate(() => globalThis.wasNoticed)).toBe(true)
})

test('the main process sends through a proxy', async ({ desktop }) => {
  const asked = []
  const proxy = createServer((request, response) => response.end(String(asked.push(request.url))))
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening')
  const { app, page } = await desktop.open()
  await app.evaluate((_electron, port) => {
    Object.assign(process.env, { http_proxy: `127.0.0.1:${port}`, no_proxy: 'other.test' })
  }, proxy.address().port)
  await call(page, 'testPage', { webhook: 'http://pages.office.test/nights' })
  expect(asked).toEqual(['http://pages.office.test/nights'])
  proxy.close()
})
