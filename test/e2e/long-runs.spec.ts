import { type Page, expect } from '@playwright/test'
import { expectAccessible } from './axe.ts'
import { test, visit } from './fixture.ts'
import { expectStanding, unfold } from './journey.ts'

const CLERK = `export default ({ prompt, n }) => {
  const path = /item only: (.+)/.exec(prompt)[1]
  if (path === 'stuck.txt') return { calls: [['report_blocked', { why: 'The page is torn.', needs: 'a new scan' }]] }
  if (n === 1) return { calls: [['read_file', { path }]] }
  return n === 2 ? { calls: [['move_file', { from: path, to: 'done-' + path }]] } : { text: 'Renamed.' }
}`
const items = { files: '*.txt', renamed_to: '^done-', separately: true }

async function tryFirstFive(page: Page, app, limits: object) {
  for (const letter of 'abcdefgh') app.write(`scans/${letter}.txt`, letter)
  const model = `script:${app.write('clerk.mjs', CLERK)}`
  const task = { name: 'scans', folder: 'scans', prompt: 'Rename it.', model, limits }
  const path = app.write('scans.json', JSON.stringify({ ...task, items: { ...items, separately: false } }))
  await visit(page, `/new?path=${encodeURIComponent(path)}`)
  await unfold(page, 'Limits', 'Other schedules, and crashes')
  await page.getByRole('checkbox', { name: 'Work on each item separately' }).check()
  await page.getByLabel('Items at once').fill('2')
  await page.getByLabel('Context, in tokens').fill('50000')
  await page.getByLabel('Schedule', { exact: true }).fill('0 2 29 2 *')
  await expect(page.getByLabel('Steps', { exact: true })).toHaveAttribute('placeholder', '20 an item')
  await expectAccessible(page, 'Try the first five')
  await page.getByRole('button', { name: 'Try the first five' }).click()
  await expect(page.getByRole('region', { name: 'The ending' })).toContainText('the 3 items left should cost')
  await expect(page.getByRole('region', { name: 'Timeline' })).toContainText('of 50K')
  expect(app.read('scans.json')).toMatch(/parallel"?: ?2/)
  expect(app.read('scans.json')).toContain('0 2 29 2 *')
}

test('a trial waits on the Desk, and one button does the rest', async ({ page, app }) => {
  await tryFirstFive(page, app, {})
  await expectAccessible(page, 'Trial: awaits your decision')
  await visit(page, '/')
  await expectAccessible(page, 'Its schedule waits until you decide.')
  await expect(page.getByRole('heading', { name: 'One thing needs you' })).toBeVisible()
  await expect(page.getByRole('article')).toContainText('9 steps more. That fits the run’s limits.')
  await page.getByRole('button', { name: 'Go on with the 3 items left' }).click()
  await expectStanding(page, 'Verified')
  expect(app.read('scans/done-h.txt')).toBe('h')
})

test('a trial whose forecast passes a limit offers a higher one', async ({ page, app }) => {
  await tryFirstFive(page, app, { steps: 18 })
  await page.getByRole('button', { name: 'Details' }).click()
  await expect(page.getByText('too little room for that: steps.')).toBeVisible()
  await page.getByRole('button', { name: 'Go on with higher limits…' }).click()
  await expect(page.getByRole('dialog').getByLabel('Steps')).toHaveValue('36')
  await page.getByRole('button', { name: 'Resume the run' }).click()
  await expectStanding(page, 'Verified')
})

test('a trial that another run has overtaken says so, and goes on only if a person insists', async ({
  page,
  app,
}) => {
  await tryFirstFive(page, app, {})
  const trial = page.url()
  const { run } = await app.call('startTask', { path: app.path('scans.json') })
  await visit(page, `/runs/${run}`)
  await expectStanding(page, 'Verified')
  await page.goto(trial)
  await expect(page.getByText(`Run ${run} has since done 3 of the 3 items`)).toBeVisible()
  await expect(page.getByRole('button', { name: 'Go on' })).toHaveCount(0)
  await expect(page.getByText('awaits your decision')).toHaveCount(0)
  await page.getByRole('button', { name: 'Resume…' }).click()
  await expectAccessible(page, 'could pay for that work again')
  await expect(page.getByRole('button', { name: 'Resume the run' })).toBeDisabled()
  await page.getByRole('checkbox', { name: 'Go on all the same' }).check()
  await page.getByRole('button', { name: 'Resume the run' }).click()
  await expect(page.getByRole('dialog')).toBeHidden()
})

test('each item has its standing and its own transcript', async ({ page, app }) => {
  const model = `script:${app.write('clerk.mjs', CLERK)}`
  const run = await app.start({
    name: 'scans',
    replies: [],
    files: { 'a.txt': 'apples', 'ask.txt': 'pears', 'stuck.txt': '' },
    task: { model, items, permissions: { ask: ['read_file(ask.txt)'] } },
  })
  await expect(page.getByRole('article')).toContainText('For the item ask.txt')
  await visit(page, `/runs/${run}`)
  await expectAccessible(page, 'Set aside: ')

  await page.getByRole('tab', { name: 'Items' }).click()
  const rows = page.getByRole('list', { name: 'Items' }).getByRole('listitem')
  await expect(rows).toHaveText([/Done.*done-a.txt/, /Waiting.*ask.txt/, /Set aside.*stuck.txt.*torn/])
  await expectAccessible(page, 'Set aside 1')

  await page.getByRole('button', { name: 'Transcript of a.txt' }).click()
  const transcript = page.getByRole('tabpanel', { name: 'Transcript' })
  await expect(transcript.getByRole('listitem')).toHaveText([
    /fresh context/,
    /apples/,
    /done-a.txt/,
    /accounted for/,
    /Renamed/,
  ])
  await expect(page.getByRole('region', { name: 'Inspector' })).toContainText('For the item a.txt')
  await expectAccessible(page, 'Show: a.txt')
  await page.getByRole('button', { name: 'Show everything' }).click()
  await transcript.getByRole('button', { name: 'stuck.txt' }).last().click()
  await expect(transcript.getByRole('listitem')).toHaveText([/fresh context/, /Blocked/, /Set aside/])
})

test('compactions are marked, and a trimmed result can be read whole', async ({ page, app }) => {
  const notes = Array.from({ length: 14 }, (_, n) => [`${n}.txt`, `note ${n} `.repeat(700)])
  const run = await app.start({
    name: 'notes',
    files: Object.fromEntries(notes),
    task: { limits: { context: 16_000 }, permissions: { allow: ['run_command'] } },
    replies: [
      { calls: [['run_command', { command: 'seq 1 400000' }]] },
      ...notes.map(([path]) => ({ calls: [['read_file', { path }]] })),
    ],
  })
  await visit(page, `/runs/${run}`)
  await expectStanding(page, 'Unchecked')
  await expect(page.getByRole('region', { name: 'The ending' }).getByText('has no check')).toHaveCount(1)
  await expect(page.getByRole('region', { name: 'Timeline' })).toContainText(
    /\d compaction.*of 16KCached\d+%/,
  )
  await page.getByRole('button', { name: 'Next compaction' }).click()
  const recap = page.getByRole('listitem').filter({ hasText: 'Compacted' }).first()
  await recap.getByText('Compacted').click()
  await expect(recap).toContainText(/A scripted summary.*\$0\.\d+/s)
  await expectAccessible(page, 'A scripted summary')

  await visit(page, `/runs/${run}?step=1`)
  await page.getByRole('button', { name: 'Show the whole result' }).click()
  const dialog = page.getByRole('dialog')
  await expectAccessible(page, 'Part 1 of')
  await dialog.getByRole('button', { name: 'Last part' }).click()
  await expect(dialog).toContainText('400000')
  await dialog.getByRole('searchbox').fill('261234')
  await expect(dialog).toContainText(/Found in 1 part.*261233\s261234/s)
  await expect(dialog.getByRole('mark')).toBeInViewport()
})

test('the bundled example shows items at work, several at once', async ({ page }) => {
  await page.getByRole('button', { name: 'Start dockets-one-by-one' }).click()
  await page.getByRole('tab', { name: 'Items' }).click()
  await expect(page.getByRole('radio', { name: /^Working [2-4]$/ })).toBeVisible()
})
