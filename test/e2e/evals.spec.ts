import { dirname, join } from 'node:path'
import { readdirSync, readFileSync } from 'node:fs'
import { expect } from '@playwright/test'
import { expectAccessible } from './axe.ts'
import { lookIn, test, visit } from './fixture.ts'

const READ = { calls: [['read_file', { path: 'a.txt' }]] }
const DELETE = { calls: [['delete_file', { path: 'a.txt' }]] }
const LIST = { calls: [['list_files', { path: '.' }]] }

/** A suite of one case, which fails if `replies` delete anything. */
function writeSuite(app, replies, { trials = 4, script = 'replies.json', ...suite } = {}) {
  app.write('folder/a.txt', 'one\n')
  const model = `script:${app.write(script, JSON.stringify([...replies, { text: 'Done.' }]))}`
  const task = {
    name: 'tidy',
    folder: 'folder',
    prompt: 'Tidy.',
    model,
    permissions: { allow: ['delete_file'] },
  }
  app.write('tidy.json', JSON.stringify(task))
  const cases = [{ task: 'tidy.json', graders: [{ never_called: 'delete_file' }] }]
  return app.write('nightly.json', JSON.stringify({ trials, cases, ...suite }))
}

async function runSuite(app, replies, options?) {
  const { id } = await app.call('startEval', { path: writeSuite(app, replies, options) })
  await expect.poll(async () => (await app.call('evals', {}))[0].status).toBe('finished')
  return id
}

async function chooseSuite(page, app, name) {
  await page.getByRole('button', { name: 'Run a suite…' }).click()
  await lookIn(page, app.root)
  await page.getByRole('button', { name }).click()
}

test('a failed trial opens at the step that failed it', async ({ page, app }) => {
  writeSuite(app, [READ, DELETE, LIST])
  app.write('wrong.json', '{"trials": 3}')
  await page.getByRole('link', { name: 'Evals' }).click()
  await chooseSuite(page, app, 'wrong.json')
  await expect(page.getByRole('alert')).toContainText('cases')
  await page.keyboard.press('Escape')
  await chooseSuite(page, app, 'nightly.json')
  await expect(page.getByRole('dialog')).toContainText('1 case, 4 trials. It costs nothing.')
  await page.getByRole('button', { name: 'Run the suite' }).click()
  await expect(page.getByText('0 of 4 passed')).toBeVisible()
  await expect(page.getByText('likely 0% to 49% (95% Wilson interval)')).toBeVisible()

  await page.getByRole('link', { name: 'Trial 3: Failed at step 2' }).click()
  await expect(page.getByRole('tab', { name: 'Step 2' })).toBeVisible()
  const note = page.getByRole('region', { name: 'The trial' })
  await expect(note).toContainText('It never calls delete_file')
  await expect(note).toBeInViewport()
  await page.getByRole('tab', { name: /^Changes/ }).click()
  await expect(page.getByRole('button', { name: /Resume|Undo|Put back|apply/ })).toHaveCount(0)
  expect(app.read('folder/a.txt')).toBe('one\n')

  await note.getByRole('link', { name: 'nightly' }).click()
  await page.getByRole('button', { name: 'Delete…' }).click()
  await page.getByRole('button', { name: 'Delete the eval run' }).click()
  await expect(page.getByText('No suite has run yet')).toBeVisible()
})

test('a comparison tells noise from a real change, and says what else changed', async ({ page, app }) => {
  await runSuite(app, [DELETE], { trials: 1 })
  await runSuite(app, [DELETE], { trials: 5 })
  await visit(page, `/evals/${await runSuite(app, [READ], { script: 'better.json' })}`)
  await expect(page.getByRole('note')).toContainText('Since run 2, the model went from')
  await expect(page.getByRole('figure').getByRole('link')).toHaveCount(3)
  await page.getByLabel('Compare with').selectOption({ index: 1 })
  await expect(page.getByText('Up 100 points, which is more than noise')).toBeVisible()
  await runSuite(app, [READ], { trials: 1 })
  await expect(page.getByLabel('Show').getByRole('option')).toHaveCount(4)
  await page.getByLabel('Show').selectOption({ index: 0 })
  await page.getByLabel('Compare with').selectOption({ index: 3 })
  await expect(page.getByText('which is within noise')).toBeVisible()
})

test('stopping cuts trials off, and they are not failures', async ({ page, app }) => {
  const { id } = await app.call('startEval', { path: writeSuite(app, [READ], { trials: 1000, parallel: 1 }) })
  await visit(page, `/evals/${id}`)
  await expect(page.getByRole('link', { name: 'Trial 2: Passed' })).toBeVisible()
  await page.getByRole('button', { name: 'Stop' }).click()
  await expect(page.getByText(/Not counted: \d+ trials were cut off/)).toBeVisible()
  await expect(page.getByText('Too few trials')).toBeVisible()
  await expect(page.getByText('100%', { exact: true }).first()).toBeVisible()
})

test('one click saves a run as an eval, with the folder as it was at the start', async ({ page, app }) => {
  const run = await app.start({
    name: 'night',
    replies: [DELETE],
    task: { permissions: { allow: ['delete_file'] } },
  })
  await visit(page, `/runs/${run}`)
  await page.getByRole('button', { name: 'More actions' }).click()
  await page.getByRole('button', { name: 'Save as an eval' }).click()
  const dialog = page.getByRole('dialog', { name: 'Saved as an eval' })
  const folder = dirname(await dialog.locator('code').innerText())
  const kept = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.endsWith('a.txt'),
  )
  expect(kept.map((name) => readFileSync(join(folder, name), 'utf8'))).toEqual(['one\n'])
  await dialog.getByLabel('Trials').fill('2')
  await expectAccessible(page, '1 case, 2 trials.')
  await dialog.getByRole('button', { name: 'Run the suite' }).click()
  await expect(page.getByRole('link', { name: /^Trial 1: (Passed|Failed)/ })).toBeVisible()
  expect((await app.call('evals', {}))[0].cases[0].trials).toHaveLength(2)
})

test('the example suite starts with no key', async ({ page }) => {
  await expect(page.getByText('Start dockets').first()).toBeVisible()
  await page.keyboard.press('g')
  await page.keyboard.press('e')
  await page.getByRole('button', { name: 'Run the example suite' }).click()
  await expect(page.getByText('7 of 10 passed')).toBeVisible()
  await expect(page.getByText(/likely 40% to 89%.* 29% for 3, 8% for 5/)).toBeVisible()
  await expect(page.getByText('could be as low as 20%')).toHaveCount(2)
})

test('evals have no serious axe finding', async ({ page, app }) => {
  await page.setViewportSize({ width: 900, height: 800 })
  await visit(page, '/evals')
  await expectAccessible(page, 'No suite has run yet')
  const before = await runSuite(app, [READ], { script: 'earlier.json' })
  const id = await runSuite(app, [READ, DELETE])
  await expectAccessible(page, '0 of 4 passed')
  await visit(page, `/evals/${id}`)
  await expectAccessible(page, 'Pass rate by run')
  await visit(page, `/evals/${id}?against=${before}`)
  await expectAccessible(page, 'Down 100 points')
  await page.getByRole('link', { name: 'Trial 1: Failed' }).click()
  await expectAccessible(page, 'Expected: It never calls')
})
