// Opening saved logs that were made to hold the console up, while the server is asked and the page is watched.
import { writeFileSync } from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '../../src/shared/text/errors.ts'
import { CRAFTED } from '../../test/sharing/crafted-logs.ts'
import type { Measure } from '../measure.ts'
import { startApi } from '../support/api.ts'
import { type Browser, type Served, msToShow, serve, startBrowser, timed } from '../support/console.ts'
import { longestFreeze } from '../support/freezes.ts'
import { product, reading } from '../support/product.ts'

const ASK_EVERY_MS = 10

/** The longest that the server took over a question of no cost, while `work` went on. */
async function slowestAnswer(served: Served, work: Promise<unknown>): Promise<number> {
  const isOver = work.then(() => true)
  let slowest = 0
  while (!(await Promise.race([isOver, sleep(ASK_EVERY_MS, false)])))
    slowest = Math.max(slowest, await timed(() => served.call('approvals', {})))
  return slowest
}

/** Goes to the first step and through every tab. Gives the longest freeze. */
async function lookThrough(browser: Browser, served: Served, run: string): Promise<number> {
  const page = await browser.open(served, '/')
  await page.getByRole('link', { name: 'Desk' }).first().waitFor()
  const frozen = await longestFreeze(page)
  for (const route of [`/runs/${run}`, `/runs/${run}?step=1`])
    await msToShow(page, route, [['[aria-label=Inspector]', 'Step']])
  for (const tab of await page.getByRole('tab').all()) {
    await tab.focus()
    await tab.and(page.locator('[aria-selected=true]')).waitFor({ state: 'attached' })
  }
  const ms = await frozen()
  await page.close()
  return ms
}

export const measure: Measure = async (bench) => {
  // Made first, since a kept connection goes stale while this process is busy.
  const logs = Object.entries(CRAFTED).map(([name, { make, limit = /^$/ }]) => {
    const file = path.join(bench.scratch(), 'log.jsonl')
    writeFileSync(file, make())
    return { name, file, limit }
  })
  const browser = await startBrowser(bench)
  const served = await serve(bench, product(bench, await startApi(bench, reading(1))))
  const worst = { server: 0, page: 0 }
  for (const { name, file, limit } of logs) {
    const opened = served.call('openLog', { path: file }).then(
      ({ run, warnings }) => ({ run, said: warnings.join(' ') }),
      (error: unknown) => ({ run: undefined, said: messageOf(error) }),
    )
    const looked = opened.then(({ run }) => (run ? lookThrough(browser, served, run) : 0))
    const server = await slowestAnswer(served, looked)
    const [{ said }, page] = [await opened, await looked]
    if (!limit.test(said)) throw new Error(`Of ${name}, the console said "${said}"`)
    bench.say(`${name}: server ${Math.round(server)} ms, page ${Math.round(page)} ms. ${said}`)
    worst.server = Math.max(worst.server, server)
    worst.page = Math.max(worst.page, page)
  }
  const of = `The worst of ${logs.length} crafted logs`
  return [
    { name: `${of}: the server's slowest answer`, unit: 'ms', value: worst.server, target: { under: 1000 } },
    { name: `${of}: the page's longest freeze`, unit: 'ms', value: worst.page, target: { under: 1000 } },
  ]
}
