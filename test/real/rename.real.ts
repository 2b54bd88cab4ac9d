// The main job with a real model, watched in the console. The model is weak, so what is asserted is
// that Nightdesk tells the truth about its work. Set RECEIPTS to a folder of SROIE receipts to measure.
import fs from 'node:fs'
import path from 'node:path'
import { chromium } from '@playwright/test'
import { expect, onTestFinished, test } from 'vitest'
import { launchOptions } from '../e2e/chromium.ts'
import { serve } from '../e2e/serve.ts'
import { scene } from '../support/scene.ts'
import { MADE_UP, receiptsIn } from './receipts.ts'
import { startLlamaCpp, startOllama } from './servers.ts'

const receipts = process.env.RECEIPTS ? receiptsIn(process.env.RECEIPTS, 20) : MADE_UP
const REMINDERS = {
  ollama: 'Now call move_file, with the shop, date and total of this receipt in the new name.',
  // Given the other wording, the model on this server copies the whole receipt into the name.
  llamaCpp: 'Now call move_file. The new name has three parts: the shop, the date and the total.',
}
/** Without these, the model can repeat itself until the window is full, which takes an hour on one core. */
const NO_REPEATS =
  '--dry-multiplier 0.8 --dry-allowed-length 12 --dry-penalty-last-n 200 --dry-sequence-breaker none'
const RENAMED = /_.*\d\.txt$/
const FIRST = Math.ceil(receipts.length / 4)

/** Long enough to take the last receipt's history past the context limit. */
const NOTE = 'Keep the date as it is printed. '.repeat(42)

const task = {
  name: 'Rename receipts',
  model: undefined,
  price: undefined,
  prompt: fs.readFileSync(path.join(import.meta.dirname, 'rename-prompt.txt'), 'utf8').trim(),
  items: { files: 'scan-*.txt', renamed_to: RENAMED.source, separately: true, parallel: 1 },
  permissions: { ask: receipts.slice(0, 2).map(({ name }) => `move_file(${name})`) },
  limits: { context: 5500, stall: '10m', time: '2h' },
}

/** Where each receipt is now, found by its content. */
function namesIn(folder) {
  const names = fs
    .globSync('**/*', { cwd: folder })
    .filter((name) => fs.statSync(`${folder}/${name}`).isFile())
  const byText = new Map(names.map((name) => [fs.readFileSync(`${folder}/${name}`, 'utf8'), name]))
  return receipts.map(({ text }) => byText.get(text))
}

function expectTrueOfFolder({ items, reason }, folder) {
  const names = namesIn(folder)
  expect(names).not.toContain(undefined)
  expect(items.done).toBe(names.filter((name) => RENAMED.test(name)).length)
  expect(reason === 'verified').toBe(items.left === 0)
}

test.for([
  { provider: 'ollama', start: () => startOllama({ reminder: REMINDERS.ollama }) },
  {
    provider: 'llama.cpp',
    start: () => startLlamaCpp({ reminder: REMINDERS.llamaCpp, flags: NO_REPEATS.split(' ') }),
  },
])(
  '$provider renames receipts, and each ending is true',
  { timeout: 7_200_000 },
  async ({ provider, start }) => {
    const { url, model } = await start()
    const s = await scene({
      files: Object.fromEntries(receipts.map(({ name, text }) => [name, text])),
      task: { ...task, provider, model },
      settings: { providers: { [provider]: { url } } },
      env: { ANTHROPIC_API_KEY: '' },
    })
    const results = path.resolve('test-results/real', provider)
    fs.mkdirSync(results, { recursive: true })
    onTestFinished(() => fs.cpSync(s.root, results, { recursive: true }))
    const served = await serve(s.home)
    const browser = await chromium.launch(launchOptions)
    onTestFinished(() => browser.close().then(served.stop))
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, reducedMotion: 'reduce' })
    page.setDefaultTimeout(600_000)
    const look = (name) => page.screenshot({ path: `${results}/${name}.png` })

    const trial = s.launch('run', s.taskFile, '--first', String(FIRST), '--json')
    await expect.poll(() => s.call('desk').then(({ runs }) => runs.length)).toBe(1)
    const [{ run }] = (await s.call('desk')).runs
    await page.goto(served.url)
    await page.goto(new URL(`#/runs/${run}`, page.url()).href)

    let hasSteered = false
    const count = (...types) => s.events(run).filter(({ type }) => types.includes(type)).length
    async function watch(endings) {
      while (count('run.ended') < endings) {
        if (s.host.reader.approvals().length > 0) {
          await page
            .getByRole('button', { name: /^Review/ })
            .first()
            .click()
          const approve = page.getByRole('dialog').getByRole('button', { name: 'Approve this action' })
          await approve.waitFor()
          await look('approval')
          await approve.click()
          await page.waitForTimeout(5000)
          await page.keyboard.press('Escape')
        }
        const last = s.host.reader.state(run).loops.get(receipts.at(-1).name)
        if (last && !hasSteered) hasSteered = Boolean(await s.call('steer', { run, text: NOTE }))
        await page.waitForTimeout(3000)
      }
      const { summary } = await s.cli('show', run, '--json')
      await look(`ending-${endings}`)
      expectTrueOfFolder(summary, s.folder)
      return summary
    }
    await watch(1)
    await trial.done
    s.launch('resume', run, '--json')
    const summary = await watch(2)

    const names = namesIn(s.folder)
    const table = receipts.map(({ name, date, total }, i) => ({ name, date, total, now: names[i] }))
    fs.writeFileSync(`${results}/results.json`, JSON.stringify({ table, summary }, null, 2))
    expect(count('approval.decided')).toBeGreaterThan(0)
    expect(count('context.compacted', 'context.folded')).toBeGreaterThan(0)
    expect(summary.items.done).toBeGreaterThan(0)
  },
)
