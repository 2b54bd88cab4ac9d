// A hundred runs in one server, with the Desk open in one tab and a run in another.
import { readFileSync } from 'node:fs'
import { verifyChain } from '../../src/main/store/chain.ts'
import { type Bench, type Figure, type Measure } from '../measure.ts'
import { startApi } from '../support/api.ts'
import { type Browser, type Served, serve, startBrowser, until } from '../support/console.ts'
import { folderOf, product, reading, taskFile } from '../support/product.ts'

const RUNS = 100
const STEPS = 25
/** Faster than any real model answers. */
const REPLY_MS = 1500
/** Runs of their own are stopped, this many each way. */
const STOPS = 5
/** An attempt, a reply, and a call's start and finish; then the start, the loop, the answer's two and the ending. */
const EVENTS_A_RUN = STEPS * 4 + 5

async function start(bench: Bench, served: Served): Promise<string> {
  return (await served.call('startTask', { path: taskFile(bench, { folder: folderOf(bench, STEPS) }) })).run
}

/** Of the server and of the process that it has started for its runs, which must still be going. */
function peakMb({ child: { pid } }: Served): number {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? []
  const kilobytes = [pid, ...children].map((id) =>
    Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${id}/status`, 'utf8'))?.[1] ?? 0),
  )
  return (kilobytes.reduce((sum, each) => sum + each) * 1024) / 1e6
}

/** From the request, which `ask` gives the time of, to the ending in the log. */
async function stopMs({ store }: Served, run: string, ask: () => Promise<number> | number): Promise<number> {
  const askedAt = await ask()
  await until('the run has stopped', () => !store.leases.isHeld(run))
  const last = [...store.log.events(run)].at(-1)
  if (last?.type !== 'run.ended' || last.reason !== 'stopped') throw new Error(`Run ${run} was not stopped.`)
  return last.at - askedAt
}

async function stops(bench: Bench, served: Served, browser: Browser) {
  const page = await browser.open(served, '/')
  await page.evaluate(`addEventListener('click', () => (window.clickedAt = Date.now()), true)`)
  const click = async (): Promise<number> => {
    await page.getByRole('button', { name: 'Stop' }).click()
    return page.evaluate('clickedAt')
  }
  const fromConsole: number[] = []
  const fromOutside: number[] = []
  for (let n = 0; n < STOPS; n++) {
    const [shown, other] = [await start(bench, served), await start(bench, served)]
    await page.evaluate(`location.hash = '/runs/${shown}'`)
    await page.getByText('Live, ').waitFor()
    fromConsole.push(await stopMs(served, shown, click))
    const send = (): number => {
      const at = Date.now()
      served.store.mailbox.send(other, { kind: 'stop' })
      return at
    }
    fromOutside.push(await stopMs(served, other, send))
  }
  await page.close()
  bench.say(`stops from the console ${fromConsole.join(' ')} ms, from outside ${fromOutside.join(' ')} ms`)
  return { 'the console': fromConsole, 'another process': fromOutside }
}

export const measure: Measure = async (bench) => {
  const api = await startApi(bench, { ...reading(STEPS), delayMs: REPLY_MS })
  const served = await serve(bench, product(bench, api))
  const { store } = served
  const browser = await startBrowser(bench)
  const alone = await stops(bench, served, browser)

  const desk = await browser.open(served, '/')
  const runs: string[] = []
  while (runs.length < 2) runs.push(await start(bench, served))
  const aloneMb = peakMb(served)
  while (runs.length < RUNS) runs.push(await start(bench, served))
  const among = await stops(bench, served, browser)
  if (!runs.every((run) => store.leases.isHeld(run))) throw new Error('A run ended before the last Stop.')
  const watched = await browser.open(served, `/runs/${runs.at(-1)}`)
  let peakRssMb = 0
  const haveEnded = (): boolean => {
    peakRssMb = Math.max(peakRssMb, peakMb(served))
    return !runs.some((run) => store.leases.isHeld(run))
  }
  await until('every run has ended', haveEnded, 500)
  await watched.getByText(`Ended after ${STEPS + 1} steps`).waitFor()
  await desk.getByRole('heading', { name: 'Running', exact: true }).waitFor({ state: 'detached' })
  const { cpuMs } = await served.sample()
  bench.say(`the server took ${Math.round(cpuMs)} ms of CPU`)

  const kept = runs.map((run) => verifyChain(store.log.stored(run)).events)
  return [
    {
      name: '100 runs at once: events lost',
      unit: 'count',
      value: kept.reduce((sum, events) => sum + Math.abs(EVENTS_A_RUN - events), 0),
      baseline: { name: 'planned', value: RUNS * EVENTS_A_RUN },
      target: { atMost: 0 },
    },
    {
      name: '100 runs at once: peak memory of the server and its runs',
      unit: 'MB',
      value: peakRssMb,
      baseline: { name: '2 runs', value: aloneMb },
      target: { under: 600 },
    },
    ...(['the console', 'another process'] as const).map((way): Figure => ({
      name: `100 runs at once: slowest Stop from ${way}`,
      unit: 'ms',
      value: Math.max(...among[way]),
      baseline: { name: '2 runs', value: Math.max(...alone[way]) },
      target: { atMost: 200 },
    })),
  ]
}
