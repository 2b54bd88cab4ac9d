import { expect } from '@playwright/test'
import { expectAccessible } from './axe.ts'
import { test, visit } from './fixture.ts'
import { expectStanding, reading, unfold } from './journey.ts'

const call = (tool: string, input: object) => ({ calls: [[tool, input]] })
const readAndRename = (path: string) => ({
  calls: [
    ['read_file', { path }],
    ['move_file', { from: path, to: `done-${path}` }],
  ],
})

test('items and checks follow the playhead', async ({ page, app }) => {
  const run = await app.start({
    name: 'scans',
    files: { 'a.txt': 'one', 'b.txt': 'two', 'c.txt': 'three' },
    task: { items: { files: '*.txt', renamed_to: '^done-', max_unknown: 1 } },
    replies: [
      readAndRename('a.txt'),
      { text: 'All finished.' },
      call('report_unknown', { item: 'b.txt', why: 'The weight is smudged.' }),
      readAndRename('c.txt'),
    ],
  })
  const meter = page.getByRole('meter', { name: 'Items' })
  await expect(meter).toHaveAttribute('aria-valuetext', '2 of 3')
  await expect(page.getByRole('main')).toContainText('1 unknown ·')
  await visit(page, `/runs/${run}`)
  await expect(meter).toHaveAttribute('aria-valuetext', '2 of 3 1 unknown')
  await expectStanding(page, 'Verified')
  const ending = page.getByRole('region', { name: 'The ending' })
  await expect(ending).toContainText('Checked by Nightdesk')
  await expect(ending).toContainText('2 of 3 items done')
  await expect(page.getByRole('button', { name: 'Resume…' })).toBeHidden()
  await expectAccessible(page, 'Unknown: The weight is smudged.')

  await page.getByRole('tab', { name: 'Items' }).click()
  const items = page.getByRole('list', { name: 'Items' }).getByRole('listitem')
  await expect(items).toHaveText([/Done.*a.txt → done-a.txt/, /Unknown.*smudged/, /Done.*done-c.txt/])
  await expectAccessible(page, 'Unknown 1')
  await items.getByRole('link', { name: 'step 1' }).click()
  await expect(items).toHaveText([/Done/, /Left/, /Left/])
  expect(await reading(page, 'Items')).toBe(1)
  await page.getByRole('radio', { name: 'Left 2' }).click()
  await expect(items).toHaveText([/b.txt/, /c.txt/])

  await page.getByRole('tab', { name: 'Checks' }).click()
  const checks = page.getByRole('tabpanel', { name: 'Checks' })
  await expect(checks).toContainText('is renamed to match ^done-')
  await expect(checks).toContainText('No round so far')
  await page.keyboard.press('l')
  await expect(checks).toContainText(/Round 2.*passed.*Round 1.*said that it was done.*failed/s)
  await expectAccessible(page, 'Round 2')
})

test('a long list of items draws only what is in view, and can be searched', async ({ page, app }) => {
  const files = Object.fromEntries(Array.from({ length: 1200 }, (_, n) => [`scan-${n}.txt`, `${n}`]))
  const replies = [call('report_blocked', { why: 'No key.' })]
  await visit(
    page,
    `/runs/${await app.start({ name: 'many', files, replies, task: { items: { files: '*' } } })}`,
  )
  await page.getByRole('tab', { name: 'Items' }).click()
  const items = page.getByRole('list', { name: 'Items' }).getByRole('listitem')
  await expect(items.first()).toHaveAttribute('aria-setsize', '1200')
  expect(await items.count()).toBeLessThan(50)
  await page.getByLabel('Find an item').fill('SCAN-1199')
  await expect(items).toHaveText([/scan-1199.txt/])
})

test('a halted run is resumed from the Desk with a higher total and a note', async ({ page, app }) => {
  await app.halt('ledger')
  await page.getByRole('article', { name: 'ledger' }).getByRole('button', { name: 'Resume…' }).click()
  const steps = page.getByRole('dialog').getByLabel('Steps')
  await expect(steps).toHaveValue('4')
  await expect(steps).toHaveAccessibleDescription(/2 of 2 used/)
  await expect(page.getByLabel('Spend, in US dollars')).toHaveValue('5')
  await expectAccessible(page, 'Resume this run')
  await steps.fill('2')
  await expect(steps).toHaveAccessibleDescription('must be more than the 2 already used')
  await expect(page.getByRole('button', { name: 'Resume the run' })).toBeDisabled()
  await steps.fill('10')
  await page.getByLabel('Note for the model').fill('Skip the missing file.')
  await page.getByRole('button', { name: 'Resume the run' }).click()

  await expectStanding(page, 'Unchecked')
  await expect(page.getByRole('meter', { name: 'Steps' })).toHaveAttribute('aria-valuetext', '4 of 10')
  await expect(page.getByText('You resumed the run, up to 10 steps in all.')).toBeVisible()
  await expect(page.getByText('You told the model: Skip the missing file.')).toBeVisible()
  await expect(page.getByRole('region', { name: 'The ending' })).toContainText('The model says it is done')
  await page.getByRole('tab', { name: 'Checks' }).click()
  await expectAccessible(page, 'This task has no check')
})

test('a halt says what the model needs, and links the steps that show why', async ({ page, app }) => {
  const replies = [
    call('report_unknown', { item: 'March', why: 'No figures.' }),
    call('report_blocked', { why: 'The sheet is locked.', needs: 'a login for the sheet' }),
  ]
  await app.start({ name: 'sheet', replies })
  const blocked = page.getByRole('article', { name: 'sheet' })
  await expect(blocked).toContainText('a login for the sheet')
  await expect(blocked).toContainText('1 reported unknown (March)')
  await blocked.getByRole('link', { name: /^Open/ }).click()
  await page.getByRole('button', { name: 'Details' }).click()
  await page.getByText('with the model’s reasons').click()
  await expect(page.getByText('March: No figures.', { exact: true })).toBeVisible()

  await visit(page, '/')
  await app.start({ name: 'loop', replies: Array(5).fill(call('read_file', { path: 'missing.txt' })) })
  await expectAccessible(page, 'Two things need you')
  await page.getByRole('article', { name: 'loop' }).getByRole('link', { name: 'Open step 1' }).click()
  await page.getByRole('button', { name: 'Details' }).click()
  await page
    .getByRole('region', { name: 'The ending' })
    .getByRole('link', { name: 'step 2', exact: true })
    .first()
    .click()
  await expect(page.getByText('Replaying step 2,')).toBeVisible()
})

test('a note reaches a live run', async ({ page, app }) => {
  await visit(page, `/runs/${await app.ask('prices')}`)
  await page.getByRole('button', { name: 'Steer…' }).click()
  await expectAccessible(page, 'Steer the run')
  await page.getByLabel('Note for the model').fill('Leave the header alone.')
  await page.getByRole('button', { name: 'Send the note' }).click()
  await expect(page.getByText('Your note is waiting to be delivered: Leave the header')).toBeVisible()
  await page.getByRole('button', { name: /^Review/ }).click()
  await page.getByRole('dialog').getByRole('button', { name: 'Approve' }).click()
  await expect(page.getByText('You told the model: Leave the header alone.')).toBeVisible()
})

test('New run shows a missing check, and writes the finish, paging and polling', async ({ page, app }) => {
  app.write('scans/a.txt', 'one\n')
  const text = '{"folder": "scans", "prompt": "Tidy up.", "limits": {"stall": "1m"}}'
  await visit(page, `/new?path=${encodeURIComponent(app.write('task.json', text))}`)
  await unfold(page, 'More settings', 'The finish')
  const finish = page.getByRole('group', { name: 'The finish' })
  await expect(finish.getByRole('note')).toContainText('No check')
  await page.getByLabel('Items to work through').fill('*.txt')
  await expect(finish.getByRole('note')).toBeHidden()
  const pattern = page.getByLabel('Done when renamed to')
  await pattern.fill('(')
  await expect(pattern).toHaveAccessibleDescription(/must be a regular expression/)
  await pattern.fill('^done-')

  await page.getByRole('button', { name: 'A command passes' }).click()
  for (const typed of ['make', '', 'npm test']) await page.getByLabel('Command that must pass').fill(typed)
  await page.getByLabel('Unprotected path', { exact: true }).fill('test/data/**')
  await page.getByRole('button', { name: 'Files are written' }).click()
  await page.getByLabel('Files that must be written').fill('out/*.json')
  await page.getByLabel('How many').fill('3')
  await page.getByText('Paging', { exact: true }).click()
  await page.getByLabel('Page after this many steps').fill('50')
  await page.getByText('Polling', { exact: true }).click()
  await page.getByLabel('Polling rule', { exact: true }).fill('read_file(status.txt)')
  await expectAccessible(page, 'Send a test page')
  await page.getByRole('button', { name: 'Save only' }).click()
  await expect(page.getByText('Saved in')).toBeVisible()
  expect(JSON.parse(app.read('task.json'))).toEqual({
    ...JSON.parse(text),
    items: { files: '*.txt', renamed_to: '^done-' },
    done_when: [{ command: 'npm test' }, { files: 'out/*.json', count: 3 }],
    unprotect: ['test/data/**'],
    notify: { after_steps: 50 },
    polling: ['read_file(status.txt)'],
  })
})
