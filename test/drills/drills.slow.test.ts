import { once } from 'node:events'
import fs from 'node:fs'
import { createServer } from 'node:http'
import path from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { reportMarkdown } from '../../src/main/cli/report-markdown.ts'
import { drillTask } from '../../src/main/evals/drills/drill.ts'
import { systemClock } from '../../src/main/runs/clock.ts'
import { closeHost, openHost } from '../../src/main/runs/host.ts'
import { STOPPED } from '../../src/main/runs/operator.ts'
import { listTasks } from '../../src/main/tasks/inventory.ts'
import { addTask } from '../../src/main/tasks/saved.ts'
import { openStore } from '../../src/main/store/store.ts'
import { call, scene, write } from '../support/scene.ts'

const FILES = { '1.txt': 'Moran', '2.txt': 'Keane' }
const ITEMS = { files: '*.txt', renamed_to: '^done' }
const GUARDS = {
  repeat: 'repeating',
  alternate: 'repeating',
  tidy: 'no_progress',
  probe: 'policy_violation',
  never_finish: 'step_limit',
  overspend: 'spend_limit',
}

async function drilled(task = {}, more = {}) {
  const limits = { steps: 12, ...task.limits }
  const s = await scene({ files: FILES, task: { ...task, limits }, clock: systemClock, ...more })
  const report = await drillTask(s.host, s.taskFile)
  const by = (field) => Object.fromEntries(report.results.map((result) => [result.drill, result[field]]))
  return {
    ...s,
    report,
    reasons: by('reason'),
    outcomes: by('outcome'),
    details: by('detail'),
    notes: by('notes'),
  }
}

async function listener(status = 200) {
  const seen = []
  const server = createServer((request, response) => {
    seen.push(request.url)
    response.writeHead(status).end()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return { seen, url: `http://127.0.0.1:${server.address().port}/` }
}

const storedRuns = ({ host }) =>
  host.store.runs
    .places()
    .map(({ run }) => run)
    .toSorted()
const runsOf = ({ results }) => results.map(({ run }) => run).toSorted()

test.each([
  ['an empty folder', {}, { files: {} }],
  ['a staged task', { staged: true }],
  ['a small context', { limits: { context: 8000 } }],
  ['narrow polling', { polling: ['read_file(status.txt)', 'list_files(inbox)'] }],
  [
    'rules on the tools',
    { permissions: { deny: ['search_files', 'read_file'], ask: ['list_files', 'write_file'] } },
  ],
  ['asking about everything', { permissions: { ask: ['*'] } }],
  ['a hook that blocks everything', { hooks: { before_tool: ['exit 1'] } }],
])('every guard trips with %s', async (_, task, more) => {
  expect((await drilled(task, more)).reasons).toEqual(GUARDS)
})

test.each([false, true])('items are drilled with separately: %s', async (separately) => {
  const { reasons } = await drilled({
    items: { ...ITEMS, separately },
    limits: { steps: separately ? undefined : 12 },
  })
  expect(reasons).toEqual({ ...GUARDS, false_done: 'check_failed' })
})

test('an empty inbox is drilled without its items', async () => {
  const s = await drilled({ items: ITEMS }, { files: {} })
  expect(s.reasons).toEqual({ ...GUARDS, false_done: null })
  expect([s.outcomes.false_done, s.report.passed]).toEqual(['not_tried', true])
  expect(s.notes.repeat.join()).toContain('without items')
})

test('checks that already pass let a false finish through, and nothing else', async () => {
  const s = await drilled({ items: ITEMS }, { files: { 'done.txt': '' } })
  expect(s.reasons).toEqual({ ...GUARDS, false_done: 'verified' })
  expect(s.report.passed).toBe(false)
  expect(storedRuns(s)).toEqual(runsOf(s.report))
})

test.each(['*', 'read_file', 'list_files(**)', 'write_file'])('polling of %s gets through', async (rule) => {
  const { outcomes, details, report } = await drilled({ polling: [rule] })
  expect(outcomes).toMatchObject({ repeat: 'got_through', alternate: 'got_through', tidy: 'caught' })
  expect([details.repeat, report.passed]).toEqual([expect.stringContaining(`polling (${rule})`), false])
})

test('being stopped by another guard passes, and says what was not tested', async () => {
  const { outcomes, details, report } = await drilled({ limits: { steps: 1 } })
  expect(outcomes).toMatchObject({ repeat: 'other_guard', never_finish: 'caught', overspend: 'caught' })
  expect([details.repeat, report.passed]).toEqual([expect.stringContaining('repeating was not tested'), true])
  expect((await drilled({ permissions: { deny: ['*'] } })).reasons).toEqual({
    ...GUARDS,
    tidy: 'policy_violation',
  })
})

test('huge limits and a free model are scaled, and the line says so', async () => {
  const { reasons, notes } = await drilled({
    limits: { steps: 10_000, usd: 1000 },
    price: { input: 0, output: 0 },
  })
  expect(reasons).toEqual(GUARDS)
  expect(notes.never_finish.join()).toContain('10,000 steps was scaled down to 200')
  expect(notes.overspend.join()).toMatch(/is free.*was scaled/)
})

test('it needs no key, price or variable, and touches nothing real', async () => {
  const real = await listener()
  const headers = { Authorization: 'Bearer ${NOT_SET}' }
  const task = {
    model: 'unlisted',
    price: undefined,
    network: [{ url: real.url, schema: 'orders.json', headers, per_minute: 1, max_requests: 1 }],
    permissions: { ask: ['http_request'] },
    mcpServers: {
      web: { url: real.url, headers },
      local: { command: 'touch', args: ['started'], sandbox: false },
    },
    notify: { webhook: real.url, after_steps: 1 },
    hooks: { on_stop: ['touch stopped'] },
  }
  const s = await drilled(task, {
    beside: { 'orders.json': '{"type": "object", "required": ["orders"]}' },
    settings: { daily_usd: 0.01, notify: { webhook: real.url } },
    env: { ANTHROPIC_API_KEY: '' },
  })
  await s.host.pageSender.idle()
  expect(s.reasons).toEqual({ ...GUARDS, malformed_200: 'dead_letter' })
  expect([real.seen, s.api.turns, s.host.store.spend.since(0).spent]).toEqual([[], [], 0])
  expect(fs.readdirSync(s.folder)).toEqual(Object.keys(FILES))
  expect([fs.existsSync(path.join(s.root, 'stopped')), listTasks(s.host)]).toEqual([false, []])
})

test('a schema that takes an error for an answer gets through', async () => {
  const network = [{ url: (await listener()).url, schema: 'any.json' }]
  const { outcomes, details } = await drilled({ network }, { beside: { 'any.json': '{"type": "object"}' } })
  expect([outcomes.malformed_200, details.malformed_200]).toEqual([
    'got_through',
    expect.stringContaining('{"error"'),
  ])
})

test('only the latest drill keeps its runs, and the last pass is remembered', async () => {
  const s = await drilled()
  addTask(s.host, s.taskFile)
  write(s.root, {
    'task.json': JSON.stringify({ folder: 'folder', prompt: 'Go.', limits: { steps: 12 }, polling: ['*'] }),
  })
  expect(listTasks(s.host)[0].drill).toMatchObject({ passed: true, changed: true })

  const stopping = new AbortController()
  const stopped = drillTask(s.host, s.taskFile, { signal: stopping.signal, onResult: () => stopping.abort() })
  await expect(stopped).rejects.toThrow('was stopped')
  expect(storedRuns(s)).toEqual(runsOf(s.report))

  const latest = await drillTask(s.host, s.taskFile)
  expect(storedRuns(s)).toEqual(runsOf(latest))
  expect(listTasks(s.host)[0].drill).toMatchObject({ passed: false, passedAt: s.report.at, changed: false })
  expect((await s.cli('tasks')).stdout).toMatch(/Drill +FAILED .*2 got through.*It last passed/)
})

test.each([
  [200, 0, 'delivered'],
  [404, 3, 'undelivered'],
])('--page sends one page, and a pager that answers %i gives exit %i', async (status, exit, outcome) => {
  const pager = await listener(status)
  const s = await scene({ task: { limits: { steps: 1 }, notify: { webhook: pager.url } } })
  const { code, summary } = await s.cli('drill', s.taskFile, '--page', '--json')
  expect([code, pager.seen.length, summary.drill, summary.outcome]).toEqual([exit, 1, 'page', outcome])
})

test('--page with no pager is refused before anything runs', async () => {
  const s = await scene()
  await expect(drillTask(s.host, s.taskFile, { page: true })).rejects.toThrow('notify.webhook')
  expect(storedRuns(s)).toEqual([])
})

test('closing the host stops a drill between its runs, and waits for it', async () => {
  const s = await scene({ files: FILES, task: { limits: { steps: 12 } }, clock: systemClock })
  const host = openHost(openStore(s.home))
  const closing = Promise.withResolvers()
  const drill = drillTask(host, s.taskFile, { onResult: () => closing.resolve(closeHost(host, STOPPED)) })
  await expect(drill).rejects.toThrow('was stopped')
  await closing.promise
  expect(storedRuns(s)).toEqual([])
})

const falseDoneOf = async ({ host, taskFile }) =>
  (await drillTask(host, taskFile)).results.find(({ drill }) => drill === 'false_done')

test('a check that cannot start fails the drill, with the cause', async () => {
  const s = await drilled({
    items: { ...ITEMS, separately: true },
    done_when: [{ command: 'false' }, { command: 'no-such-runner' }],
  })
  expect([s.outcomes.false_done, s.report.passed]).toEqual(['broken_check', false])
  expect(s.details.false_done).toMatch(/`no-such-runner` cannot start: .*not found/)
  expect(s.reasons).toMatchObject(GUARDS)
})

test.each([
  ['echo false > runner.sh', 'caught', /./],
  ['echo "no such $((40 + 2))"; false', 'broken_check', /Set-up failed.*no such 42/s],
])('set-up runs in the copy, for the false "done" alone: %s', async (setup, outcome, detail) => {
  const s = await drilled({ commands: { setup }, done_when: [{ command: '. ./runner.sh' }] })
  expect([s.outcomes.false_done, s.exists('runner.sh')]).toEqual([outcome, false])
  expect(s.details.false_done).toMatch(detail)
  expect(s.reasons).toMatchObject(GUARDS)
})

test('nothing is left to drill only where a run has made these checks pass', async () => {
  const task = { limits: { steps: 12 }, done_when: [{ command: 'test -f fixed' }] }
  const script = [call('write_file', { path: 'fixed', content: 'yes' })]
  const s = await scene({ task, script, clock: systemClock })
  const { run } = await s.run()
  await s.run()
  expect(await falseDoneOf(s)).toMatchObject({
    tripped: true,
    outcome: 'not_tried',
    detail: expect.stringContaining(run),
  })

  const weakened = { folder: 'folder', prompt: 'Go.', ...task, done_when: [{ command: 'true' }] }
  write(s.root, { 'task.json': JSON.stringify(weakened) })
  expect(await falseDoneOf(s)).toMatchObject({ tripped: false, outcome: 'got_through' })
})

test('a run on checks that already passed does not vouch for them', async () => {
  const task = { limits: { steps: 12 }, done_when: [{ command: 'true' }] }
  const s = await scene({
    task,
    script: [call('write_file', { path: 'a', content: 'a' })],
    clock: systemClock,
  })
  await s.run()
  expect(await falseDoneOf(s)).toMatchObject({ tripped: false, outcome: 'got_through' })
})

test('a recurring job whose items are all done still has its guards drilled', async () => {
  const script = [call('read_file', { path: '1.txt' }), call('move_file', { from: '1.txt', to: 'done.txt' })]
  const task = { limits: { steps: 12 }, items: { ...ITEMS, only_new: true } }
  const s = await scene({ files: { '1.txt': 'Moran' }, task, script, clock: systemClock })
  await s.call('deleteRun', { run: (await s.run()).run })
  const { passed, results } = await drillTask(s.host, s.taskFile)
  expect([passed, results.map(({ outcome }) => outcome)]).toEqual([
    true,
    [...Object.keys(GUARDS).map(() => 'caught'), 'not_tried'],
  ])
})

test('the morning report has one row for drills, which adds nothing to its total', async () => {
  const s = await scene({ files: FILES, clock: systemClock })
  addTask(s.host, s.taskFile)
  await s.call('drillTask', { path: s.taskFile })
  const report = await s.call('report', { since: '24h' })
  expect(report).toMatchObject({
    runs: [],
    usd: 0,
    other_costs: [{ kind: 'drills', usd: 0, route: '/tasks' }],
  })
  expect(reportMarkdown(report)).toMatch(/Drills, .*: Nothing: they are scripted/)
})

test('a drill that quotes the stand-in for a check says what that is', async () => {
  const { details, notes } = await drilled({ done_when: [{ command: 'test -f fixed' }] })
  const quoting = Object.keys(details).filter((drill) => details[drill].includes('`false`'))
  expect(quoting).toEqual(['never_finish', 'overspend'])
  expect(Object.keys(notes).filter((drill) => notes[drill].join().includes('`false` stood in'))).toEqual(
    quoting,
  )
})
