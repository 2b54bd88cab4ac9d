// `nightdesk serve`, and Chromium to look at it with.
import { setTimeout as sleep } from 'node:timers/promises'
import { type Page, chromium } from '@playwright/test'
import { type Store, openStore } from '../../src/main/store/store.ts'
import type { Input, Method, Output } from '../../src/shared/api/api.ts'
import type { Answer } from '../../src/shared/api/bridge.ts'
import { MINUTE } from '../../src/shared/text/units.ts'
import { launchOptions } from '../../test/e2e/chromium.ts'
import type { Bench } from '../measure.ts'
import type { Measured } from './processes.ts'
import type { Product } from './product.ts'

const PATIENCE_MS = 2 * MINUTE

export interface Served extends Measured {
  /** Its store, as another process finds it. */
  store: Store
  addressOf(route: string): string
  call<M extends Method>(method: M, input: Input<M>): Promise<Output<M>>
}

export async function until(what: string, holds: () => unknown, everyMs = 20): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MS; !(await holds()); await sleep(everyMs))
    if (Date.now() > deadline) throw new Error(`Gave up waiting until ${what}.`)
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now()
  await work()
  return performance.now() - began
}

export async function serve(bench: Bench, nightdesk: Product): Promise<Served> {
  const server = nightdesk.start('serve', '--port', '0')
  // Asked to end, so that it can write its profile.
  bench.defer(() => server.child.kill() && server.finished().catch(() => undefined))
  let printed = ''
  server.child.stdout?.on('data', (chunk: string) => (printed += chunk))
  const address = (): string => /(http:\/\/127\.0\.0\.1:\S+)\s/.exec(printed)?.[1] ?? ''
  await until('the server listens', address)
  const { origin, searchParams } = new URL(address())
  const store = openStore(nightdesk.home)
  bench.defer(() => store.close())
  return {
    ...server,
    store,
    addressOf: (route) => `${address()}#${route}`,
    async call<M extends Method>(method: M, input: Input<M>) {
      const response = await fetch(`${origin}/api/${method}`, {
        method: 'POST',
        headers: { Authorization: `Bearer ${searchParams.get('token')}` },
        body: JSON.stringify(input),
      })
      // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- from our own server
      const answer = (await response.json()) as Answer
      if (!answer.ok) throw new Error(`${method}: ${answer.message}`)
      // oxlint-disable-next-line typescript/no-unsafe-type-assertion
      return answer.value as Output<M>
    },
  }
}

export interface Browser {
  /** A new tab with nothing cached, once `route` has loaded in it. */
  open(served: Served, route: string): Promise<Page>
  /** Of all of Chromium's processes. */
  cpuMs(): Promise<number>
}

export async function startBrowser(bench: Bench): Promise<Browser> {
  const browser = await chromium.launch(launchOptions)
  bench.defer(() => browser.close())
  const session = await browser.newBrowserCDPSession()
  return {
    async open(served, route) {
      const page = await browser.newPage({ viewport: { width: 1440, height: 900 } })
      await page.goto(served.addressOf(route))
      return page
    },
    async cpuMs() {
      const { processInfo } = await session.send('SystemInfo.getProcessInfo')
      return processInfo.reduce((sum, { cpuTime }) => sum + cpuTime * 1000, 0)
    },
  }
}

/** Text that the element at a selector must come to have. */
export type Sight = [selector: string, text: string]

/** Goes to `route`, and gives the milliseconds until a frame with every sight in it is drawn, by the page's clock. */
export function msToShow(page: Page, route: string, sights: Sight[]): Promise<number> {
  return page.evaluate(`(async () => {
    const sights = ${JSON.stringify(sights)}
    const isShown = ([selector, text]) =>
      [...document.querySelectorAll(selector)].some(({ textContent }) => textContent.includes(text))
    const began = performance.now()
    location.replace(${JSON.stringify(`#${route}`)})
    do {
      await new Promise(requestAnimationFrame)
      if (performance.now() - began > ${PATIENCE_MS / 4}) throw new Error('Never shown: ' + sights.filter((s) => !isShown(s)))
    } while (!sights.every(isShown))
    await new Promise((drawn) => setTimeout(drawn))
    return performance.now() - began
  })()`)
}
