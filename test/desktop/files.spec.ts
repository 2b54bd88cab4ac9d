import fs from 'node:fs'
import { expect } from '@playwright/test'
import { drop } from '../e2e/drop.ts'
import { call, clickMenu, test } from './app.ts'

function write(name: string, text: string): string {
  fs.mkdirSync(test.info().outputPath('scans'), { recursive: true })
  fs.writeFileSync(test.info().outputPath(name), text)
  return test.info().outputPath(name)
}

/** Answers the system's picker, which a test cannot click. */
const willPick = (app, filePaths: string[]) =>
  app.evaluate(({ dialog }, chosen) => {
    dialog.showOpenDialog = async (_window, { properties }) => {
      globalThis.asked = properties
      return { canceled: chosen.length === 0, filePaths: chosen }
    }
  }, filePaths)

test('a folder and a task file open from the picker or by a drop', async ({ desktop }) => {
  const { app, page } = await desktop.open()
  const task = write('task.yaml', 'folder: scans\nprompt: Tidy up.\n')
  const folder = page.getByLabel('Folder', { exact: true })
  await page.getByRole('navigation').getByRole('link', { name: 'New run' }).click()
  await page.getByRole('radio', { name: 'Anything else' }).click()
  await page.getByLabel('What to do').fill('Half written')

  await willPick(app, [])
  await page.getByRole('button', { name: 'Choose…' }).click()
  await expect.poll(() => app.evaluate(() => globalThis.asked)).toContain('openDirectory')
  await willPick(app, [test.info().outputDir])
  await page.getByRole('button', { name: 'Choose…' }).click()
  await expect(folder).toHaveValue(test.info().outputDir)

  await drop(page, test.info().outputPath('scans'))
  await expect(folder).toHaveValue(test.info().outputPath('scans'))
  await expect(page.getByLabel('What to do')).toHaveValue('Half written')
  await drop(page, task)
  await expect(page.getByLabel('What to do')).toHaveValue('Tidy up.')

  await willPick(app, [write('other.yaml', 'folder: scans\nprompt: Count them.\n')])
  await clickMenu(app, 'Open task…')
  await expect(page.getByLabel('What to do')).toHaveValue('Count them.')
  expect(await call(page, 'tasks')).toEqual([])
})

test('an export is saved byte for byte, and a saved log opens from the menu or by a drop', async ({
  desktop,
}) => {
  const { app, page } = await desktop.open()
  await expect(page.getByRole('main')).toBeVisible()
  const { run } = await call(page, 'startExample', { name: 'invoices' })
  await expect.poll(async () => (await call(page, 'desk')).runs[0].status).toBe('ended')
  const { name, text } = await call(page, 'exportRun', { run, format: 'log' })
  const log = test.info().outputPath('saved.jsonl')
  await app.evaluate(({ session }, path) => {
    session.defaultSession.on('will-download', (_event, item) => {
      globalThis.offered = item.getSaveDialogOptions().defaultPath
      item.setSavePath(path)
    })
  }, log)
  await page.evaluate((id) => (location.hash = `/runs/${id}`), run)
  await page.getByRole('button', { name: 'More actions' }).click()
  await page.getByRole('button', { name: 'Export…' }).click()
  await page.getByRole('button', { name: 'The log' }).click()
  await expect.poll(() => fs.existsSync(log) && fs.readFileSync(log, 'utf8')).toBe(text)
  expect(await app.evaluate(() => globalThis.offered)).toContain(name)
  await page.keyboard.press('Escape')

  await willPick(app, [log])
  await clickMenu(app, 'Open saved log…')
  await expect(page).toHaveURL(/#\/runs\/saved-/)
  await clickMenu(app, 'Desk')
  await expect(page).toHaveURL(/#\/$/)
  await drop(page, log)
  await expect(page).toHaveURL(/#\/runs\/saved-/)
  await expect(page.getByRole('heading', { level: 1 })).toContainText('invoices')
})
