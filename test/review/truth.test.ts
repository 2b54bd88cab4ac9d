import { expect, test } from 'vitest'
import { reportMarkdown } from '../../src/main/cli/report-markdown.ts'
import { summaryText } from '../../src/main/cli/wording.ts'
import { endingPage } from '../../src/main/paging/wording.ts'
import { exportRun } from '../../src/main/review/export/export.ts'
import { morningReport } from '../../src/main/review/report.ts'
import { forkRun } from '../../src/main/runs/fork.ts'
import { resumeRun } from '../../src/main/runs/resume.ts'
import { listTasks } from '../../src/main/tasks/inventory.ts'
import { formatDuration } from '../../src/shared/text/format.ts'
import { needsOf } from '../../src/shared/views/attention.ts'
import { eachTrial, evaluate, writeSuite } from '../evals/support.ts'
import { call, fresh, say, scene, times, write } from '../support/scene.ts'

const cardOf = (s, run) => s.host.reader.cards().find((card) => card.run === run)

/** The summary, once the command line, the report and the export have been seen to say the same. */
async function told(s, run) {
  const summary = await s.call('summary', { run })
  expect(cardOf(s, run)).toMatchObject(summary)
  const page = (await exportRun(s.host, run, 'html')).text
  const texts = [summaryText(summary), reportMarkdown(await morningReport(s.host, '24h')), page]
  for (const text of texts)
    for (const field of ['standing', 'detail', 'done', 'left'])
      expect(text.replaceAll('\\', '')).toContain(summary[field])
  return { ...summary, texts: texts.join('\n') }
}

const ITEMS = {
  files: { 'a.txt': 'a', 'b.txt': 'b' },
  task: { items: { files: '*.txt', renamed_to: '^done-' } },
  script: ['a.txt', 'b.txt'].map((from) => call('move_file', { from, to: `done-${from}` })),
}
const CHECKED = { task: { done_when: [{ files: 'out/file-2.txt' }] }, script: times(2, (n) => fresh({ n })) }

test.each([
  ['items', ITEMS, 'Verified'],
  ['a check', CHECKED, 'Verified'],
  ['no check', { script: CHECKED.script }, 'Unchecked'],
])('an undo takes back what was said of a task with %s', async (_, setting, standing) => {
  const s = await scene(setting)
  const { run, detail } = await s.run()
  const undoTo = (toStep) => s.call('undo', { run, toStep, unseen: true }).then(() => told(s, run))
  const [part, all] = [await undoTo(1), await undoTo(0)]
  expect(part).toMatchObject({
    standing: 'Partly undone',
    folder_state: 'partly_undone',
    files: { changed: 1 },
  })
  expect(all).toMatchObject({ standing: 'Undone', folder_state: 'undone', files: { changed: 0 } })
  expect(listTasks(s.host)[0].last).toMatchObject({ standing: 'Undone', detail: all.detail })
  for (const { texts, done, unfinished } of [part, all]) {
    expect(texts).not.toMatch(/Verified|\(verified\)/)
    expect(done).not.toMatch(/2 of 2|passed/)
    expect(unfinished).toMatch(/work has been undone/i)
  }
  expect(await undoTo(2)).toMatchObject({ standing, detail, folder_state: 'changed', unfinished: null })
})

test('an apply that meets a conflict says what is in the folder and what is not', async () => {
  const s = await scene({
    ...ITEMS,
    task: { ...ITEMS.task, staged: true, limits: { steps: 1 } },
    files: { ...ITEMS.files, 'c.txt': 'c' },
    script: [{ calls: ITEMS.script.flatMap(({ calls }) => calls) }],
  })
  const { run } = await s.run()
  expect(await told(s, run)).toMatchObject({ folder_state: 'staged', files: { on_disk: 0, waiting: 2 } })
  write(s.folder, { 'done-b.txt': 'mine' })
  await s.call('apply', { run, unseen: true })
  const { texts, ...summary } = await told(s, run)
  expect(summary).toMatchObject({
    folder_state: 'partly_applied',
    files: { changed: 2, on_disk: 1, waiting: 1 },
    folder_detail: '1 of 2 changed files is in the folder; done-b.txt is not.',
    unfinished: expect.stringContaining('1 item not done (c.txt)'),
  })
  expect(texts).not.toContain('not yet')
  const rows = (await exportRun(s.host, run, 'csv')).text.trim().split('\r\n')
  expect(rows.map((row) => row.split(',').at(-1))).toEqual(['applied', '"yes"', '"no"', '""'])
})

test.each([
  [{}, /had not finished/],
  [{ done_when: [{ files: 'never.txt' }] }, /never\.txt|yet to pass/],
])('neither staging nor an unknown hides that a run is unfinished: %j', async (task, words) => {
  const s = await scene({
    task: { ...task, staged: true, limits: { steps: 2 } },
    script: [fresh({ n: 1 }), call('report_unknown', { item: 'x', why: 'wet' })],
  })
  const { left, unfinished } = await s.run()
  for (const expected of [words, /reported unknown/, /not applied/]) expect(left).toMatch(expected)
  expect(unfinished).toMatch(words)
})

test('a person who denies a call is not told of a halt, but a refusal by a rule is one', async () => {
  const task = { permissions: { ask: ['write_file'], deny: ['read_file'] } }
  const s = await scene({ task, script: [fresh({ n: 1 }), say(), call('read_file', { path: 'a' }), say()] })
  const live = await s.start()
  await s.call('decide', { id: (await s.approval()).id, choice: 'deny' })
  expect(await live.done).toMatchObject({ reason: 'answered', ok: false, halted: false })
  expect(needsOf(cardOf(s, live.id))).toEqual([])
  expect((await morningReport(s.host, '24h')).decisions).toEqual([])
  expect(endingPage(s.host.reader.state(live.id)).title).toMatch(/finished without what you denied$/)

  expect(needsOf(cardOf(s, (await s.run()).run))).toEqual(['halt', 'flags'])
})

test('a step that failed is counted as failed when it is flagged too', async () => {
  const s = await scene({ script: times(2, () => call('read_file', { path: 'none.txt' })) })
  const { steps } = s.host.reader.state((await s.run()).run)
  expect(steps[1]).toMatchObject({ kind: 'flagged', flagged: true, failed: true })
})

test('the report orders runs by their end, marks a fork, and its rows add up to its total', async () => {
  const s = await scene({ task: { limits: { steps: 1 } }, script: eachTrial(fresh({ n: 1 })) })
  const [first, deleted] = [await s.run(), await s.run()]
  const fork = await (await forkRun(s.host, first.run, { atStep: 1, folder: `${s.root}/fork` })).done
  await s.call('deleteRun', { run: deleted.run })
  await evaluate(s, writeSuite(s))
  s.host.store.spend.charge(0.5, s.clock.now())(0.25)
  const now = s.clock.now.bind(s.clock)
  s.clock.now = () => now() + 5000
  await (
    await resumeRun(s.host, first.run, { limits: { steps: 5 } })
  ).done

  const report = await morningReport(s.host, '24h')
  expect(report.runs.map(({ run }) => run)).toEqual([first.run, fork.run])
  expect(report.other_costs.map(({ kind }) => kind)).toEqual(['eval', 'model_tests', 'deleted'])
  const rows = [...report.runs.map((run) => run.usd_in_period), ...report.other_costs.map(({ usd }) => usd)]
  expect(report.usd).toBeCloseTo(s.api.usd + 0.25, 6)
  expect(rows.reduce((sum, usd) => sum + usd)).toBeCloseTo(report.usd, 6)
  expect(reportMarkdown(report)).toMatch(/ended \S+ \S+ · a fork: 1 step \(\+1 inherited\)/)
  expect(summaryText(fork)).toContain('1 step (+1 inherited)')
})

test('a duration keeps its second unit', () => {
  const seconds = [59, 60, 90, 3599, 3600, 5400]
  expect(seconds.map((n) => formatDuration(n * 1000))).toEqual([
    '59s',
    '1m',
    '1m 30s',
    '59m 59s',
    '1h',
    '1h 30m',
  ])
})

test('a fork that runs out of steps names its own limit', async () => {
  const s = await scene({ task: { limits: { steps: 1 } }, script: times(2, (n) => fresh({ n })) })
  const fork = await forkRun(s.host, (await s.run()).run, { atStep: 1, folder: `${s.root}/fork` })
  expect(await fork.done).toMatchObject({ steps: 2, detail: expect.stringContaining('its limit of 1 step ') })
})
