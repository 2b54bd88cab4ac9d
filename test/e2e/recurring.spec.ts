import { expect } from '@playwright/test'
import { expectAccessible } from './axe.ts'
import { test, visit } from './fixture.ts'
import { expectStanding, goTo } from './journey.ts'

const TASK = `# Runs every night
name: Receipts
folder: inbox
prompt: Enter each receipt.
items:
  files: '*.txt' # what the scanner leaves
done_when:
  # The accountant's own check
  - command: npm test # takes a minute
unprotect: [test/fixtures/**]
`

test('New run sets the keys of a recurring coding job, and says what they mean', async ({ page, app }) => {
  for (const file of ['inbox/a.txt', 'inbox/b.txt', 'shared/rates.csv']) app.write(file, file)
  await visit(page, `/new?path=${encodeURIComponent(app.write('task.yaml', TASK))}`)
  await page.getByLabel('Only what is new').check()
  await page.getByLabel('May add tests').check()
  await page.getByText('Files that may only grow').click()
  await page.getByLabel('Path that may only grow', { exact: true }).fill('ledger.csv')
  await page.getByText('Commands and checks', { exact: true }).click()
  await page.getByLabel('Command variable to add').fill('TZ')
  await page.keyboard.press('Enter')
  await page.getByLabel('Command variable TZ').fill('UTC')
  await page.getByLabel('Folder that commands may read', { exact: true }).fill('shared')

  const meanings = [
    'It may add to ledger.csv, but not change what is there.',
    'It may add tests, but cannot change the tests and runners that are there, apart from test/fixtures/**.',
    'can also read',
    'run with TZ set',
  ]
  const briefing = page.getByRole('region', { name: 'Before you start' })
  for (const words of ['2 files are new', ...meanings]) await expect(briefing).toContainText(words)
  await expectAccessible(page, 'May add tests')
  await page.getByRole('button', { name: 'Save only' }).click()
  await expect(page.getByText('Saved in')).toBeVisible()
  expect(app.read('task.yaml').match(/#.*/g)).toEqual(TASK.match(/#.*/g))
  expect((await app.call('readTask', { path: app.path('task.yaml') })).draft).toMatchObject({
    items: { only_new: true },
    done_when: [{ command: 'npm test', add_tests: true }],
    append_only: ['ledger.csv'],
    commands: { env: { TZ: 'UTC' }, read: ['shared'] },
  })

  await page.reload()
  await expect(page.getByLabel('May add tests')).toBeChecked()
  await expect(page.getByLabel('Command variable TZ')).toHaveValue('UTC')
  await goTo(page, 'Tasks')
  for (const words of ['Only new files', ...meanings])
    await expect(page.getByRole('main')).toContainText(words)
})

test('the report keeps a skipped unknown file, until it is to be tried again', async ({ page, app }) => {
  const night = {
    name: 'Receipts',
    replies: [{ calls: [['report_unknown', { item: 'a.txt', why: 'The total is smudged.' }]] }],
    task: { items: { files: '*.txt', produces: 'out/{stem}.json', only_new: true } },
  }
  const first = await app.start(night)
  await visit(page, `/runs/${first}`)
  await expectStanding(page, 'Verified')
  await expect(() => app.call('deleteRun', { run: first })).toPass()

  await visit(page, `/runs/${await app.start(night)}`)
  await expect(page.getByRole('main')).toContainText('There was nothing new to do')
  await visit(page, '/report')
  const skipped = page.getByRole('region', { name: 'Still unknown' })
  await expect(skipped).toContainText('The total is smudged.')
  await expectAccessible(page, 'Still unknown')
  await page.getByRole('button', { name: 'Try again: a.txt' }).click()
  await expect(skipped).toBeHidden()
})
