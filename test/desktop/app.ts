import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { _electron, test as base, type ElectronApplication, type Page } from '@playwright/test'
import { electronArguments, installedElectron } from '../../src/main/cli/electron-binary.ts'
import '../setup/environment.ts'
import { stopRuns } from '../support/background.ts'

interface Desktop {
  open(): Promise<{ app: ElectronApplication; page: Page }>
  /** Starts Nightdesk a second time, as a person would, and resolves to that process's exit code. */
  openAgain(): Promise<number>
}

/** The built app on a home of its own. */
export const test = base.extend<{ desktop: Desktop }>({
  async desktop({}, use) {
    const home = fs.mkdtempSync(path.join(tmpdir(), 'nightdesk-desktop-'))
    const env = { ...process.env, NIGHTDESK_HOME: home, NIGHTDESK_NODE: process.execPath }
    const started = []
    await use({
      async open() {
        const app = await _electron.launch({ args: electronArguments(), env })
        started.push(app.process())
        return { app, page: await app.firstWindow() }
      },
      async openAgain() {
        const second = spawn(installedElectron(), electronArguments(), { env, stdio: 'ignore' })
        started.push(second)
        return (await once(second, 'exit'))[0]
      },
    })
    for (const child of started) {
      if (child.kill('SIGKILL')) await once(child, 'exit')
    }
    await stopRuns(home)
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 })
  },
})

/** Calls the console through the page's bridge. */
export async function call(page: Page, method: string, input = {}) {
  const answer = await page.evaluate((args) => window.nightdesk.call(...args), [method, input])
  if (!answer.ok) throw new Error(answer.message)
  return answer.value
}

export function clickMenu(app: ElectronApplication, label: string) {
  return app.evaluate(({ Menu }, wanted) => {
    const items = Menu.getApplicationMenu().items.flatMap((menu) => menu.submenu.items)
    items.find((item) => item.label === wanted).click()
  }, label)
}
