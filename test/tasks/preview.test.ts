import path from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { lookThrough } from '../../src/main/preview/folder.ts'
import { itemsPreview } from '../../src/main/preview/items.ts'
import { dangersOf } from '../../src/main/tasks/briefing.ts'
import { nameProblems } from '../../src/main/tasks/name-advice.ts'
import { startsAfter } from '../../src/main/tasks/schedule.ts'
import { checkDraft } from '../../src/main/tasks/task-file.ts'
import { itemsSchema } from '../../src/shared/task/checks.ts'
import { globOf, kindsIn } from '../../src/shared/task/file-kinds.ts'
import {
  HOUR_GAPS,
  NIGHTLY,
  choiceOf,
  cronOf,
  scheduleInWords,
} from '../../src/shared/task/schedule-choice.ts'
import { HOUR } from '../../src/shared/text/units.ts'
import { faultInRecords } from '../../src/main/checks/records.ts'
import { call, say, scene, scratch, write } from '../support/scene.ts'

const named = (...names) => Object.fromEntries(names.map((name) => [name, name]))
const SCANS = named('a.jpg', 'B.JPG', 'c.jpeg', 'd.pdf', 'may/e.jpg', '.f.jpg', 'Thumbs.db', 'g.exe')
const DOCUMENTS = {
  files: '*.jpg',
  fields: { supplier: 'text', total: 'money' },
  rename: '{supplier}_{total}',
  table: 'ledger.csv',
}

async function previewing(options) {
  const s = await scene(options)
  const preview = (task) =>
    s.call('previewTask', { path: s.taskFile, draft: { folder: 'folder', prompt: 'Do it.', ...task } })
  return { ...s, preview }
}

describe('the preview', () => {
  test('counts the files that a run takes, and names those that it only just leaves out', async () => {
    const s = await previewing({ files: SCANS, task: { items: DOCUMENTS, limits: { steps: 1 } } })
    expect(await s.preview({ items: DOCUMENTS })).toMatchObject({
      files: [
        '2 files match: a.jpg and B.JPG.',
        'It leaves out 1 file in subfolders: may/e.jpg.',
        'It leaves out 1 .jpeg file: c.jpeg.',
        'It leaves out 1 .pdf file: d.pdf.',
      ],
      sample: { from: 'a.jpg', to: 'Acme_41.50.jpg' },
      table: { name: 'ledger.csv', headings: ['file', 'supplier', 'total'], isNew: true },
      obstacles: [],
    })
    const [started] = s.events((await s.run()).run)
    expect(started.items).toEqual(['a.jpg', 'B.JPG'])
  })

  test('shows the headings of a table that is there, or why it cannot be used', async () => {
    const files = { 'a.jpg': 'a', 'ledger.csv': 'Total (EUR);Paid\n1;yes\n', 'other.csv': 'x,y\n1,2\n' }
    const s = await previewing({ files })
    expect((await s.preview({ items: DOCUMENTS })).table).toMatchObject({
      headings: ['Total (EUR)', 'Paid', 'file', 'supplier'],
      isNew: false,
    })
    expect(
      (await s.preview({ items: { ...DOCUMENTS, table: 'other.csv', files: '*.png' } })).obstacles,
    ).toEqual([
      expect.stringContaining('No file in the folder matches'),
      expect.stringContaining('other.csv has none of the headings'),
    ])
  })

  test('stops at its limit in a large folder, and says so', async () => {
    const folder = scratch()
    write(folder, named('a.jpg', 'b.jpg', 'c.jpg'))
    expect((await lookThrough(folder, { files: 3, ms: 60_000 })).partial).toBeUndefined()
    const look = await lookThrough(folder, { files: 2, ms: 60_000 })
    expect(itemsPreview(itemsSchema.parse({ files: '*.jpg' }), folder, look).files).toEqual([
      'At least 2 files match: a.jpg and b.jpg.',
      'The folder is large, so only its first 2 files were counted.',
    ])
  })

  test('gives the next three starts in the machine’s zone', async () => {
    const s = await previewing()
    const zone = process.env.TZ
    onTestFinished(() => void vi.stubEnv('TZ', zone))
    vi.stubEnv('TZ', 'Asia/Tokyo')
    const { starts } = await s.preview({ schedule: '30 2 * * 1' })
    expect(starts.zone).toBe('Asia/Tokyo')
    expect(new Set(starts.times).size).toBe(3)
    for (const time of starts.times) expect(time).toMatch(/^Monday.*02:30$/)
  })

  test('says what is left of the daily ceiling after a run', async () => {
    const s = await previewing({
      settings: { daily_usd: 3 },
      script: [{ ...say(), usage: { input: 10_000 } }],
    })
    expect((await s.preview({ limits: { usd: 3 } })).ceiling).toBe('$3 of the daily ceiling of $3 is left.')
    await s.run()
    expect((await s.preview({ limits: { usd: 3 } })).ceiling).toMatch(/^\$[23]\.\d\d of .* stops there\.$/)
    expect((await s.preview({ price: { input: 0, output: 0 } })).ceiling).toBeUndefined()
  })

  test('tells of a key that is not set, or that is in the address', async () => {
    const s = await previewing()
    const network = {
      url: `${s.api.url}/orders?api_key=abc123`,
      headers: { Authorization: '${UNSET_TOKEN}' },
    }
    expect((await s.preview({ network })).obstacles).toEqual([
      expect.stringContaining('UNSET_TOKEN'),
      expect.stringContaining('seems to hold a key'),
    ])
  })

  test('says that any name counts where none is checked', async () => {
    const s = await previewing({ files: SCANS })
    const unchecked = async (items) => (await s.preview({ items })).unchecked.join()
    expect(await unchecked({ files: '*.jpg' })).toContain('any name counts, even untitled1.jpg')
    expect(await unchecked({ files: '*.jpg', renamed_to: '\\.jpg$' })).toContain('any name counts')
    expect(await unchecked({ files: '*.jpg', renamed_to: '^done-' })).not.toContain('any name')
    expect(await unchecked(DOCUMENTS)).not.toContain('any name')
  })

  test('finds the kinds of file, the tables and the checks that a folder has', async () => {
    const manifest = JSON.stringify({ scripts: { lint: 'x', test: 'y', start: 'z' } })
    const s = await scene({ files: { ...SCANS, ...named('l.xlsx', 'yarn.lock'), 'package.json': manifest } })
    const facts = await s.call('folderFacts', { path: s.taskFile, folder: 'folder' })
    expect(facts.kinds[0]).toEqual({ extension: 'jpg', here: 2, below: 1 })
    expect(facts).toMatchObject({ tables: ['l.xlsx'], commands: ['yarn test', 'yarn run lint'] })
    for (const folder of ['', 'gone', 'folder/a.jpg'])
      expect(await s.call('folderFacts', { path: s.taskFile, folder })).toBeNull()
  })
})

describe('a pattern for names', () => {
  function adviceOn(renamedTo, prompt = 'Do it.') {
    const root = scratch()
    const draft = { folder: root, prompt, items: { files: '*.jpg', renamed_to: renamedTo } }
    const checked = checkDraft(draft, path.join(root, 'task.yaml'))
    return 'problems' in checked || nameProblems(checked.task).length > 0
      ? 'refused'
      : dangersOf(checked.task).join()
  }

  test.each([
    'supplier_date_weight',
    'Vendor - Date.jpg',
    '^date-total\\.jpg$',
    '{supplier}_{date}',
    '<shop>_<day>',
    '[supplier]_[date]',
    'YYYY-MM-DD',
  ])('%s describes names, and is refused', (pattern) => expect(adviceOn(pattern)).toBe('refused'))

  test.each(['lieferant_datum_gewicht', 'invoice_date'])('%s may describe names, and warns', (pattern) =>
    expect(adviceOn(pattern)).toContain('the very text'),
  )

  test.each([
    'kg',
    '^done-',
    '_reviewed',
    '^client_total_',
    '(date_total)',
    '^\\p{Lu}\\p{L}+_\\d{4}',
    '(?<supplier>.+)_(?<date>\\d+)_\\k<date>',
    '\\{draft\\}',
  ])('%s is taken as it is', (pattern) => expect(adviceOn(pattern, 'Rename each scan.')).toBe(''))

  test('that is left out warns only if the job is to rename', () => {
    expect(adviceOn(undefined, 'Rename each scan.')).toContain('any name counts, even untitled1.jpg')
    expect(adviceOn(undefined, 'Mend the spelling in each file.')).toBe('')
  })

  test('that describes names is refused when typed, and only warned of in a file that has it', async () => {
    const s = await scene({
      files: named('a.txt'),
      task: { items: { files: '*.txt', renamed_to: 'client_total' } },
      script: [call('move_file', { from: 'a.txt', to: 'client_total_1.txt' }), say()],
    })
    const { draft } = await s.call('readTask', { path: s.taskFile })
    const typed = { ...draft, items: { files: '*.txt', renamed_to: 'supplier_date_weight' } }
    await expect(s.call('saveTask', { path: s.taskFile, draft: typed })).rejects.toThrow(
      /items\.renamed_to.*items\.fields and items\.rename/,
    )
    await s.call('saveTask', { path: s.taskFile, draft: { ...draft, prompt: 'Do it well.' } })
    const { run, warnings } = await s.call('startTask', { path: s.taskFile })
    expect(warnings.join()).toContain('the very text “client_total”')
    await s.host.live.get(run)?.done
    expect((await s.call('summary', { run })).reason).toBe('verified')
  })
})

describe('a check on columns', () => {
  test.each([
    ['o.json', '[{"id": 1, "Total": null}]', undefined],
    ['o.json', '{"errors": [], "orders": [{"id": 1, "total": 2}]}', undefined],
    ['o.jsonl', '{"id": 1, "total": 2}\r\n{"id": 2}\n', 'record 2 lacks total'],
    ['o.json', '{"error": "Try later"}', 'it has no records'],
    ['o.json', '[]', 'it has no records'],
    ['o.csv', '\uFEFFID;Total (EUR)\r\n1;2,5\r\n\r\n', undefined],
    ['o.tsv', 'id\ttotal\n', 'it has no records'],
    ['o.csv', 'id,total\n1,2\nTry later\n', 'row 3 has too few cells'],
    ['o.csv', '<html>Try later</html>', 'its headings lack id and total'],
  ])('%s with %j: %s', (name, text, fault) =>
    expect(faultInRecords(name, Buffer.from(text), ['id', 'total'])).toBe(fault),
  )

  test('sends a saved error back to the model', async () => {
    const put = (content) => call('write_file', { path: 'orders.json', content })
    const script = [put('{"error": 1}'), say(), put('[{"id": 1}]'), say()]
    const s = await scene({ script, task: { done_when: { files: 'orders.json', columns: 'id' } } })
    expect(await s.run()).toMatchObject({ reason: 'verified', steps: 4 })
  })
})

describe('choices', () => {
  test('every gap of hours is even, takes in the chosen time, and reads back', () => {
    const from = new Date(2026, 0, 5).getTime()
    for (const gap of HOUR_GAPS)
      for (const hour of [0, 1, 11, 23]) {
        const cron = cronOf({ ...NIGHTLY, repeat: 'hours', gap, hour, minute: 15 })
        const starts = [...startsAfter(cron, from).take(24 / gap + 1)]
        expect(starts).toEqual(starts.map((_at, place) => starts[0] + place * gap * HOUR))
        expect(starts).toContain(new Date(2026, 0, 5, hour, 15).getTime())
        expect(cronOf(choiceOf(cron))).toBe(cron)
      }
  })

  test.each([
    ['0 2 * * *', true, 'Every day at 02:00'],
    ['30  22 * * 1-5', true, 'Every weekday at 22:30'],
    ['5 9 * * 7,3', true, 'Every Wednesday and Sunday at 09:05'],
    ['0 2-23/6 * * *', true, 'Every 6 hours from 02:00'],
    ['0 9-23/6 * * *', false, expect.stringContaining('between 09:00 and 23:')],
    ['0 */5 * * *', false, expect.stringMatching(/every 5 hours/i)],
    ['0 3 1 * *', false, 'At 03:00, on day 1 of the month'],
    ['nightly', false, 'nightly'],
  ])('the schedule %s is put in words', (cron, fits, words) =>
    expect([choiceOf(cron) !== undefined, scheduleInWords(cron)]).toEqual([fits, words]),
  )

  test('kinds of file read back, and a glob that says more is none', () => {
    for (const glob of ['*.jpg', '**/*.{jpg,pdf}']) expect(globOf(kindsIn(glob))).toBe(glob)
    for (const glob of ['in/*.jpg', 'scan*.jpg', '*.tar.gz', '*']) expect(kindsIn(glob)).toBeUndefined()
  })
})
