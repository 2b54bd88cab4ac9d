import { type Page, expect } from '@playwright/test'
import { longLists, longTexts } from '../sharing/crafted-logs.ts'
import { test, visit } from './fixture.ts'

/** What is drawn beyond its share. A diff's share is in characters, which may be a great many lines. */
const excessIn = (page: Page): Promise<string[]> =>
  page.locator('body *').evaluateAll((elements) =>
    elements.flatMap((element) => {
      const nodes = [...element.childNodes]
      const isLong = nodes.some((node) => node instanceof Text && node.length > 6000)
      const isCrowded = element.childElementCount > 100 && !element.matches('.diff, :has(> code)')
      const { tagName, className, parentElement } = element
      return isLong || isCrowded ? `${parentElement?.className} > ${tagName}.${className}` : []
    }),
  )

for (const [kind, log] of [
  ['texts', () => longTexts(60_000)],
  ['lists', () => longLists(500)],
] as const)
  test(`no screen draws more than a share of a saved log’s long ${kind}`, async ({ page, app }) => {
    const { run, warnings } = await app.call('openLog', { path: app.write('log.jsonl', log()) })
    expect(warnings).toEqual([])
    const look = async (where: string) => expect.soft(await excessIn(page), where).toEqual([])
    await visit(page, `/runs/${run}`)
    await page.getByRole('button', { name: 'Details' }).dispatchEvent('click')
    for (const step of [2, 1]) {
      await visit(page, `/runs/${run}?step=${step}`)
      for (const tab of (await page.getByRole('tab').all()).toReversed()) {
        await tab.focus()
        await expect(tab).toHaveAttribute('aria-selected', 'true')
        await page
          .locator('details')
          .evaluateAll((folds) => folds.map((fold) => fold.setAttribute('open', '')))
        await look(`Step ${step}, ${await tab.textContent()}`)
      }
    }
    const transcript = page.locator('.transcript')
    for (const share of [0, 0.3, 0.6, 1]) {
      await transcript.evaluate((list, at) => {
        list.scrollTo({ top: list.scrollHeight * at })
        return new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))
      }, share)
      await look(`The transcript at ${share}`)
    }
    await page.getByRole('button', { name: /^Show: / }).dispatchEvent('click')
    await expect(page.getByPlaceholder('Find a tool')).toBeVisible()
    await look('The filters')
    await visit(page, `/review/${run}`)
    await expect(page.getByText('This is a saved log')).toBeAttached()
    await look('The review')
  })

test('the rest of a long text is a press away', async ({ page, app }) => {
  const { run } = await app.call('openLog', { path: app.write('log.jsonl', longTexts(6000)) })
  await visit(page, `/runs/${run}`)
  const thought = page.getByRole('heading', { name: 'It thought' }).locator('+ p')
  await thought.getByRole('button', { name: '5,000 of 5,999 characters shown' }).press('Enter')
  await expect(thought).toHaveText('a `b` '.repeat(1000))
})
