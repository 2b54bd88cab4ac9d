import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { type Page, test as base, expect } from '@playwright/test'
import { stopRuns } from '../support/background.ts'
import { type Served, serve } from './serve.ts'

interface ScriptedTask {
  name: string
  replies: unknown[]
  files?: Record<string, string>
  /** More keys for the task file. */
  task?: Record<string, unknown>
}

/** A served console with a scratch home, and a scratch folder for tasks. */
class App {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'nightdesk-e2e-')))
  served!: Served

  async open(page: Page, env?: Record<string, string>) {
    await this.served?.stop()
    this.served = await serve(this.path('home'), env)
    await page.goto(this.served.url)
  }

  path = (name: string) => join(this.root, name)
  read = (name: string) => readFileSync(this.path(name), 'utf8')

  write(name: string, text: string | Uint8Array) {
    mkdirSync(dirname(this.path(name)), { recursive: true })
    writeFileSync(this.path(name), text)
    return this.path(name)
  }

  /** Starts a run behind the page's back, as another window would. Its folder is `name`. */
  async start({ name, replies, files = { 'a.txt': 'one\n' }, task }: ScriptedTask): Promise<string> {
    for (const [file, text] of Object.entries(files)) this.write(`${name}/${file}`, text)
    const model = `script:${this.write(`${name}.script.json`, JSON.stringify(replies))}`
    const path = this.write(
      `${name}.json`,
      JSON.stringify({ name, folder: name, prompt: 'Do the job.', model, ...task }),
    )
    return (await this.call('startTask', { path })).run
  }

  async call(method: string, input: object) {
    const { origin, searchParams } = new URL(this.served.url)
    const response = await fetch(`${origin}/api/${method}`, {
      method: 'POST',
      headers: {
        Authorization: `Bearer ${searchParams.get('token')}`,
        'Content-Type': 'application/json',
        Origin: origin,
      },
      body: JSON.stringify(input),
    })
    const answer = await response.json()
    expect(answer).toMatchObject({ ok: true })
    return answer.value
  }

  /** A run that waits for leave to write `content` over a.txt. */
  ask(name: string, content = 'two\n') {
    const replies = [{ thinking: 'It needs changing.', calls: [['write_file', { path: 'a.txt', content }]] }]
    return this.start({ name, replies, task: { permissions: { ask: ['write_file'] } } })
  }

  /** A run that halts at its step limit. */
  halt(name: string) {
    const replies = ['a.txt', 'missing.txt', 'a.txt'].map((path) => ({ calls: [['read_file', { path }]] }))
    return this.start({ name, replies, task: { limits: { steps: 2 } } })
  }
}

export const test = base.extend<{ app: App }>({
  app: [
    async ({ page }, use) => {
      const faults: string[] = []
      page.on('pageerror', (error) => faults.push(error.message))
      page.on('console', (message) => {
        if (message.text().includes('Content Security Policy')) faults.push(message.text())
      })
      const app = new App()
      await app.open(page)
      await use(app)
      await app.served.stop()
      await stopRuns(app.path('home'))
      rmSync(app.root, { recursive: true, force: true })
      expect(faults).toEqual([])
    },
    { auto: true },
  ],
})

export async function visit(page: Page, route: string): Promise<void> {
  await page.goto(new URL(`#${route}`, page.url()).href)
}

/** Goes to `folder` in the open chooser. */
export async function lookIn(page: Page, folder: string): Promise<void> {
  const field = page.getByLabel('Look in')
  // The starting folder could otherwise arrive between the two halves of a fill.
  await expect(field).not.toHaveValue('')
  await field.fill(folder)
  await page.keyboard.press('Enter')
}
