// Opening a long run in the console, and moving its playhead, until the step's own text is on the screen.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Page } from '@playwright/test'
import { type Bench, type Figure, type Measure, median } from '../measure.ts'
import { type Plan, startApi } from '../support/api.ts'
import { type Browser, type Sight, msToShow, serve, startBrowser } from '../support/console.ts'
import { longestFreeze } from '../support/freezes.ts'
import { expectFollowed, folderOf, product, reading, taskFile, textOf } from '../support/product.ts'

const OPENINGS = 5
/** One step in this many writes a value, so that there is evidence to show. */
const WRITE_EVERY = 100
/** As shares of the run: far jumps both ways. */
const JUMPS = [0.9, 0.1, 0.8, 0.3, 0.95, 0.5, 0.2, 0.7]
/** Between two moves, as when a person reads a little. */
const PAUSE_MS = 150

const NEAR = 'playhead, by one step'
const FAR = 'playhead, far'

const INSPECTOR = '[aria-label=Inspector]'
const inInspector = (text: string): Sight => [`${INSPECTOR} [role=tabpanel]`, text]
/** A line near the end of the file, which the page has only once it has the whole result. */
const resultOf = (step: number): Sight => inInspector(textOf(step).split('\n').at(-3) ?? '')

async function timeMoves(page: Page, run: string, steps: number[], sight: (step: number) => Sight) {
  const times: number[] = []
  for (const step of steps) {
    await sleep(PAUSE_MS)
    times.push(
      await msToShow(page, `/runs/${run}?step=${step}`, [
        sight(step),
        ['.line[aria-current] .line-mark', String(step)],
      ]),
    )
  }
  return times
}

async function timesFor(bench: Bench, browser: Browser, steps: number): Promise<Record<string, number>> {
  const read: Plan['calls'][number] = ['read_file', { path: 'file-{n}.txt' }]
  const write: Plan['calls'][number] = ['write_file', { path: 'note-{n}.txt', content: 'It has 2048 bytes.' }]
  const plan: Plan = {
    steps,
    calls: Array.from({ length: WRITE_EVERY }, (_, i) => (i === 50 ? write : read)),
  }
  const api = await startApi(bench, plan)
  const nightdesk = product(bench, api)
  const task = {
    folder: folderOf(bench, steps),
    prompt: 'Read every file. Each has 2048 bytes.',
    permissions: { allow: ['write_file'] },
  }
  await nightdesk.start('run', taskFile(bench, task)).finished()
  await expectFollowed(api, plan)
  if ((await api.tally()).summaries === 0) throw new Error('The run was never compacted.')
  const brief = product(bench, await startApi(bench, reading(1)), nightdesk.home)
  await brief.start('run', taskFile(bench, { folder: folderOf(bench, 1) })).finished()
  const served = await serve(bench, nightdesk)
  const [other = '', run = ''] = served.store.runs.list().map(({ id }) => id)
  // The index would otherwise be built in the middle of the measure.
  while ((await served.call('search', { text: 'record', limit: 1 })).behind > 0);

  const lastStep: Sight[] = [inInspector('Done.'), ['.line', `Record ${steps} `]]
  const timeline: Sight = ['[aria-label=Timeline]', 'Ended after']
  async function open(sights: Sight[]) {
    // The server keeps the run that it read last, which a first opening would not find.
    await served.call('summary', { run: other })
    const page = await browser.open(served, '/')
    await page.getByRole('link', { name: 'Morning report' }).first().waitFor()
    await sleep(PAUSE_MS)
    const frozen = await longestFreeze(page)
    const ms = await msToShow(page, `/runs/${run}`, sights)
    await page.locator(timeline[0]).waitFor()
    await sleep(PAUSE_MS)
    return { page, ms, frozenMs: await frozen() }
  }
  const [openings, wholes, freezes]: [number[], number[], number[]] = [[], [], []]
  for (let round = 0; round < OPENINGS; round++) {
    const first = await open(lastStep)
    await first.page.close()
    const whole = await open([...lastStep, timeline])
    await whole.page.close()
    openings.push(first.ms)
    wholes.push(whole.ms)
    freezes.push(first.frozenMs)
  }

  const { page } = await open(lastStep)
  const near = (share: number, offset: number): number =>
    Math.floor((share * steps) / WRITE_EVERY) * WRITE_EVERY + offset
  const far = (offset: number): number[] => JUMPS.map((share) => near(share, offset))
  const neighbours = [10, 11, 12, 13, 14, 13, 12, 11, 10, 9].map((offset) => near(0.6, offset))
  const times: Record<string, number[]> = {
    opening: openings,
    'opening, until the playhead can move': wholes,
    'opening, the longest freeze': freezes,
    [NEAR]: await timeMoves(page, run, neighbours, resultOf),
    [FAR]: await timeMoves(page, run, far(20), resultOf),
    'playhead, far, to evidence': await timeMoves(page, run, far(51), (step) => [
      `${INSPECTOR} [role=tabpanel]:has(.evidence)`,
      `note-${step}.txt`,
    ]),
  }
  await page.getByRole('tab', { name: 'What the model saw' }).click()
  times['playhead, far, to a request'] = await timeMoves(page, run, far(80), (step) => resultOf(step - 1))
  await page.close()
  for (const [name, each] of Object.entries(times))
    bench.say(`${steps} steps, ${name}: ${each.map(Math.round).join(' ')} ms`)
  return Object.fromEntries(Object.entries(times).map(([name, each]) => [name, median(each)]))
}

export const measure: Measure = async (bench) => {
  const browser = await startBrowser(bench)
  const short = await timesFor(bench, browser, 900)
  const long = await timesFor(bench, browser, 9000)
  const targetOf = (name: string): Figure['target'] =>
    name.startsWith('playhead')
      ? { under: 100, ratio: 2 }
      : name.endsWith('can move')
        ? { under: 1000 }
        : { ratio: 1.5 }
  return [
    ...Object.entries(long).map(([name, value]): Figure => ({
      name: `9,000 steps: ${name}`,
      unit: 'ms',
      value,
      baseline: { name: '900 steps', value: short[name] ?? NaN },
      target: targetOf(name),
    })),
    {
      name: '9,000 steps: a far move against a near one',
      unit: 'ms',
      value: long[FAR] ?? NaN,
      baseline: { name: 'one step', value: long[NEAR] ?? NaN },
      target: { ratio: 1.2 },
    },
  ]
}
