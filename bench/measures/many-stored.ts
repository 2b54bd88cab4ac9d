// Search, the Desk and doing nothing, with 1,000 runs in the store and with 100.
import { writeFileSync } from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Bench, type Figure, type Measure, median } from '../measure.ts'
import { startApi } from '../support/api.ts'
import { type Browser, type Served, msToShow, serve, startBrowser, timed, until } from '../support/console.ts'
import { expectFollowed, folderOf, product, reading, taskFile, textOf } from '../support/product.ts'

const STEPS = 5
const AT_ONCE = 10
const ROUNDS = 5
type Query = [text: string, hasMatch: boolean]
const WORDS: Query[] = [
  ['invoice', true],
  ['"Record 17" timber', true],
  ['zeppelin', false],
]
/** Every result has these words, so the index rules out none of them. */
const PHRASES: Query[] = [
  ['"copper pallet damaged"', true],
  ['"harbour harbour harbour harbour harbour"', false],
]
/** Node and Chromium both collect garbage for some seconds after their last work. */
const SETTLE_MS = 10_000
const IDLE = { spells: 3, ms: 5000 }
const LIVE = { steps: 10, replyMs: 500 }

/** Every run reads texts of its own. */
async function addRuns(bench: Bench, served: Served, from: number, to: number): Promise<void> {
  let next = from
  async function work(): Promise<void> {
    const folder = bench.scratch()
    const task = taskFile(bench, { folder })
    while (next < to) {
      const first = next++ * STEPS
      for (let n = 1; n <= STEPS; n++) writeFileSync(path.join(folder, `file-${n}.txt`), textOf(first + n))
      const { run } = await served.call('startTask', { path: task })
      await until('the run has ended', () => !served.store.leases.isHeld(run), 50)
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work))
  while ((await served.call('search', { text: 'record', limit: 1 })).behind > 0);
}

/** The median of the slowest query. */
async function searchMs(bench: Bench, served: Served, queries: Query[]): Promise<number> {
  const medians: number[] = []
  for (const [text, hasMatch] of queries) {
    const ask = async (): Promise<void> => {
      const { matches } = await served.call('search', { text, limit: 50, perRun: 3 })
      if (matches.length > 0 !== hasMatch) throw new Error(`${text} had ${matches.length} matches.`)
    }
    const times: number[] = []
    while (times.length < ROUNDS) times.push(await timed(ask))
    medians.push(median(times))
  }
  bench.say(`searches: ${medians.map(Math.round).join(' ')} ms`)
  return Math.max(...medians)
}

async function shareOfCore(bench: Bench, served: Served, browser: Browser, work: () => Promise<unknown>) {
  const used = async () => ({ server: (await served.sample()).cpuMs, page: await browser.cpuMs() })
  const before = await used()
  const ms = await timed(work)
  const after = await used()
  const [server, page] = [after.server - before.server, after.page - before.page]
  bench.say(`in ${Math.round(ms)} ms: server ${Math.round(server)} ms, Chromium ${Math.round(page)} ms`)
  return ((server + page) * 100) / ms
}

export const measure: Measure = async (bench) => {
  const plan = reading(STEPS)
  const api = await startApi(bench, plan)
  const nightdesk = product(bench, api)
  const slow = product(
    bench,
    await startApi(bench, { ...reading(LIVE.steps), delayMs: LIVE.replyMs }),
    nightdesk.home,
  )
  const served = await serve(bench, nightdesk)
  const browser = await startBrowser(bench)

  async function figures() {
    const words = await searchMs(bench, served, WORDS)
    const phrase = await searchMs(bench, served, PHRASES)
    const page = await browser.open(served, '/runs')
    await page.locator('.run-row').first().waitFor()
    const run = slow.start('run', taskFile(bench, { folder: folderOf(bench, LIVE.steps) }))
    await page.locator('.run-row[data-ended=false]').waitFor()
    const visits: number[] = []
    while (visits.length < ROUNDS) {
      await msToShow(page, '/runs', [['h1', 'Runs']])
      visits.push(await msToShow(page, '/', [['h2', 'Finished']]))
    }
    await run.finished()
    const again = slow.start('run', taskFile(bench, { folder: folderOf(bench, LIVE.steps) }))
    const live = await shareOfCore(bench, served, browser, () => again.finished())
    await served.call('search', { text: 'record', limit: 1 })
    await sleep(SETTLE_MS)
    const idle: number[] = []
    while (idle.length < IDLE.spells)
      idle.push(await shareOfCore(bench, served, browser, () => sleep(IDLE.ms)))
    await page.close()
    return { words, phrase, desk: median(visits), live, idle: median(idle) }
  }

  await addRuns(bench, served, 0, 100)
  const few = await figures()
  await addRuns(bench, served, 100, 1000)
  await expectFollowed(api, plan, 1000)
  const many = await figures()
  const figure = (
    key: keyof typeof few,
    name: string,
    unit: Figure['unit'],
    target: Figure['target'],
  ): Figure => ({
    name: `1,000 runs: ${name}`,
    unit,
    value: many[key],
    baseline: { name: '100 runs', value: few[key] },
    target,
  })
  return [
    figure('words', 'a search', 'ms', { under: 100 }),
    figure('phrase', 'a search for a phrase of words that all have', 'ms', { under: 100 }),
    figure('idle', 'an idle console, of a core', '%', { under: 1 }),
    figure('desk', 'showing the Desk', 'ms', { under: 100 }),
    figure('live', 'the Desk following one run, of a core', '%', { ratio: 2 }),
  ]
}
