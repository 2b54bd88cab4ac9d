import fs from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { startsAfter } from '../../src/main/tasks/schedule.ts'
import { loadTask } from '../../src/main/tasks/task-file.ts'
import { scratchExample } from '../../src/main/tasks/examples.ts'
import { openHost } from '../../src/main/runs/host.ts'
import { resumeRun } from '../../src/main/runs/resume.ts'
import { jobFrom, startRun } from '../../src/main/runs/start.ts'
import { clearTask, listTasks } from '../../src/main/tasks/inventory.ts'
import { addTask } from '../../src/main/tasks/saved.ts'
import { Client } from '../../src/main/api/client.ts'
import { keepSchedules } from '../../src/main/tasks/scheduler.ts'
import { openStore } from '../../src/main/store/store.ts'
import { serve } from '../support/server.ts'
import { joinKeepers } from '../../src/main/store/keepers.ts'
import { DAY, HOUR, MINUTE } from '../../src/shared/text/units.ts'
import { KEY, call, fresh, say, scene, times, until, write } from '../support/scene.ts'

/** An hourly task, saved on the hour. */
async function hourly({ task = {}, ...rest } = {}) {
  vi.stubEnv('TZ', 'UTC')
  const s = await scene({ task: { schedule: '0 * * * *', ...task }, ...rest })
  addTask(s.host, s.taskFile)
  return {
    ...s,
    pages: () => s.host.store.pages.after(0).filter(({ event }) => event === 'missed'),
    /** What the task shows while something keeps its schedule. */
    next() {
      const leave = joinKeepers(s.home)
      const { next } = listTasks(s.host)[0]
      leave()
      return next
    },
    spend: (usd, ago) => s.host.store.spend.charge(usd, s.clock.now() - ago),
    /** Lets time pass with these consoles up, then waits for their runs. */
    async pass(ms, hosts = [s.host], meanwhile = () => {}) {
      const stops = hosts.map((host) =>
        keepSchedules(host, (path) => new Client(host).call('startTask', { path })),
      )
      meanwhile()
      s.clock.advance(ms)
      await Promise.all(stops.map((stop) => stop()))
      await Promise.all(hosts.flatMap(({ live }) => [...live.values()].map(({ done }) => done)))
    },
    runs: () => s.host.store.runs.list(),
    saved: () => listTasks(s.host)[0],
  }
}

test.each(['nightly', '61 2 * * *', '* * * * * *', '0 2 30 2 *', '@reboot', '2030-01-01T02:00:00'])(
  'the schedule %s is refused with its line',
  async (schedule) => {
    const s = await scene({ beside: { 'bad.yaml': `folder: folder\nprompt: Go\nschedule: "${schedule}"\n` } })
    expect(() => loadTask(`${s.root}/bad.yaml`)).toThrow(/3.*schedule/s)
  },
)

test('a nightly start happens once on both nights that the clocks change', () => {
  vi.stubEnv('TZ', 'Europe/Berlin')
  onTestFinished(() => void vi.unstubAllEnvs())
  const starts = (from, schedule = '30 2 * * *') =>
    [...startsAfter(schedule, Date.parse(from)).take(2)].map((at) => new Date(at).toISOString().slice(5, 16))
  expect(starts('2026-03-28T12:00Z')).toEqual(['03-29T01:00', '03-30T00:30'])
  expect(starts('2026-10-24T12:00Z')).toEqual(['10-25T00:30', '10-26T01:30'])
  expect(starts('2026-10-25T01:10Z')[0]).toBe('10-26T01:30')
  expect(starts('2026-10-25T01:10Z', '*/15 * * * *')[0]).toBe('10-25T01:15')
})

test('two consoles start it once', async () => {
  const s = await hourly()
  const other = openHost(openStore(s.home), s.clock)
  onTestFinished(() => other.store.close())
  await s.pass(HOUR, [s.host, other])
  await s.pass(MINUTE, [s.host, other])
  expect(s.runs()).toHaveLength(1)
  expect(s.saved()).toMatchObject({ missed: null, refused: null, last: { reason: 'answered' } })
})

test.each([
  [3 * HOUR, 3],
  [400 * DAY, 100],
])('after %d ms away, starts are shown as missed and none is made', async (away, count) => {
  const s = await hourly()
  const at = s.clock.now() + away
  await s.pass(away + 10 * MINUTE)
  expect(s.runs()).toEqual([])
  expect(s.saved()).toMatchObject({ missed: { count, at }, nextAt: at + HOUR })
})

test('of several starts that are only just late, one is made', async () => {
  const s = await hourly({ task: { schedule: '* * * * *' } })
  await s.pass(4 * MINUTE)
  expect([s.runs().length, s.saved().missed.count]).toEqual([1, 3])
})

test('a halt holds the schedule until it is cleared, and a new halt holds it again', async () => {
  const s = await hourly({ task: { limits: { steps: 1 } }, script: fresh })
  await s.pass(HOUR)
  await s.pass(HOUR)
  expect(s.runs()).toHaveLength(1)
  expect(s.saved()).toMatchObject({ held: true, refused: { why: expect.stringContaining('halted') } })
  clearTask(s.host, s.taskFile)
  expect(s.saved()).toMatchObject({ held: false, refused: null })
  await s.pass(HOUR)
  expect([s.runs().length, s.saved().held]).toEqual([2, true])
})

test('resuming lifts the hold, and a namesake does not', async () => {
  const s = await hourly({ task: { limits: { steps: 1 } }, script: [call('list_files'), say(), say()] })
  const { run } = await s.run()
  write(s.root, {
    'twin.json': JSON.stringify({ ...JSON.parse(fs.readFileSync(s.taskFile, 'utf8')), name: 'task' }),
  })
  await (
    await startRun(s.host, jobFrom(`${s.root}/twin.json`))
  ).done
  expect(s.saved()).toMatchObject({ path: s.taskFile, held: true })
  await (
    await resumeRun(s.host, run, { limits: { steps: 5 } })
  ).done
  await s.pass(HOUR)
  expect(s.runs()).toHaveLength(3)
  expect(listTasks(s.host).map(({ refused }) => refused?.why)).toEqual([
    undefined,
    expect.stringContaining('its own name'),
  ])
})

test.each([
  ['in use by run abc', (s) => onTestFinished(s.host.store.leases.claim('abc', s.folder).release)],
  ['task.json', (s) => fs.writeFileSync(s.taskFile, '{"folder": [')],
  ['task.json', (s) => fs.rmSync(s.taskFile)],
  ['does not exist', (s) => fs.rmdirSync(s.folder)],
])('a refused start is shown with its cause: %s', async (cause, spoil) => {
  const s = await hourly()
  spoil(s)
  await s.pass(HOUR)
  await s.pass(HOUR)
  expect(s.saved().refused).toMatchObject({ count: 2, why: expect.stringContaining(cause) })
  expect(s.pages()).toMatchObject([{ text: expect.stringContaining(cause) }])
})

test('an edit on disk takes effect, and a forgotten task does not start', async () => {
  const s = await hourly()
  const edit = () =>
    fs.writeFileSync(s.taskFile, fs.readFileSync(s.taskFile, 'utf8').replace('0 * *', '30 * *'))
  await s.pass(HOUR, [s.host], edit)
  expect(s.runs()).toHaveLength(0)
  await s.pass(HOUR / 2)
  s.host.store.tasks.forget(s.taskFile)
  await s.pass(HOUR)
  expect(s.runs()).toHaveLength(1)
})

test('the tasks folder and files that were run are saved; a scratch example is not', async () => {
  const s = await scene()
  write(s.home, {
    'tasks/own.yaml': `folder: ${s.folder}\nprompt: Go`,
    'tasks/row.json': '{"type": "object"}',
  })
  await s.run()
  const example = await startRun(s.host, jobFrom(await scratchExample('invoices', s.home)))
  example.halt({ reason: 'stopped', detail: 'Enough.' })
  await example.done
  expect(listTasks(s.host).map(({ name }) => name)).toEqual(['own', 'task'])
})

test.each(['task', 'settings'])(
  'a task that no longer parses pages the webhook of the %s once, from two processes',
  async (place) => {
    const pager = await serve()
    const s = await hourly({ [place]: { notify: { webhook: pager.url } } })
    const other = openHost(openStore(s.home), s.clock)
    onTestFinished(() => other.store.close())
    fs.writeFileSync(s.taskFile, '{"folder": [')
    for (let hour = 0; hour < 3; hour++) await s.pass(HOUR, [s.host, other])
    for (const { pageSender } of [s.host, other]) pageSender.sendDue()
    await Promise.all([s.host.pageSender.idle(), other.pageSender.idle()])
    expect(pager.hits.map(({ body }) => JSON.parse(body))).toEqual([
      { event: 'missed', text: expect.stringMatching(/task did not start.*task\.json/s), summary: null },
    ])
    await s.pass(DAY)
    expect(s.pages()).toHaveLength(2)
  },
)

test('a missed start pages though a listing counted it first, and is in the report', async () => {
  const s = await hourly()
  s.clock.advance(HOUR + 10 * MINUTE)
  expect(s.saved().missed.count).toBe(1)
  await s.pass(MINUTE)
  await s.pass(MINUTE)
  expect(s.pages()).toMatchObject([{ text: expect.stringMatching(/was missed.*asleep.*service/s) }])
  expect(JSON.stringify(await s.call('report', { since: '24h' }))).toMatch(/was missed.*asleep/)
})

test('the next start is promised only while something keeps the schedule', async () => {
  const s = await hourly()
  expect(s.next()).toEqual({ kind: 'runs', at: s.clock.now() + HOUR, why: null })
  expect(s.saved().next).toMatchObject({ kind: 'unkept', at: null })
})

test.each([
  ['no price', { price: undefined, model: 'unheard-of' }],
  ['no provider', { provider: 'nowhere' }],
])('a start that will be refused for %s is said so beforehand', async (cause, task) => {
  const s = await hourly({ task })
  const { kind, why } = s.next()
  expect([kind, why]).toEqual(['refused', expect.stringContaining(cause)])
  await s.pass(HOUR)
  expect(s.saved().refused.why).toBe(why)
})

test('the schedule waits while the first five await a decision', async () => {
  const s = await hourly({
    files: Object.fromEntries(times(7, (n) => [`${n}.txt`, '?'])),
    task: {
      prompt: 'Do {item}.',
      items: { files: '*.txt', produces: '{stem}.out', separately: true, parallel: 1 },
    },
    script: ({ n }) => (n % 2 ? call('write_file', { path: `${(n + 1) / 2}.out`, content: 'x' }) : say()),
  })
  const { run } = await s.call('startTask', { path: s.taskFile, tryFirst: 5 })
  await s.host.live.get(run).done
  expect(s.runs()[0].card.awaitsGoAhead).toBe(true)
  await s.pass(HOUR)
  expect([s.runs().length, s.next().kind]).toEqual([1, 'waits'])
  await (
    await resumeRun(s.host, run, {})
  ).done
  expect(s.next().kind).toBe('runs')
})

test.each([
  ['clearing it', (s) => s.call('clearTask', { path: s.taskFile })],
  ['running the task', (s) => s.run()],
])('a hold outlives its run, until %s', async (_, lift) => {
  const s = await hourly({ task: { limits: { steps: 1 } }, script: [call('list_files'), say()] })
  const { run } = await s.run()
  await s.call('deleteRun', { run })
  await s.pass(HOUR)
  expect(s.runs()).toEqual([])
  expect(s.next()).toMatchObject({ kind: 'held', why: expect.stringContaining('deleted') })
  await lift(s)
  expect(s.next().kind).toBe('runs')
})

test('deleting a good run does not bring back the halt before it', async () => {
  const s = await hourly({ task: { limits: { steps: 1 } }, script: [call('list_files'), say()] })
  await s.run()
  await s.call('deleteRun', { run: (await s.run()).run })
  expect(s.next().kind).toBe('runs')
})

test('a used-up ceiling postpones the start until there is room', async () => {
  const s = await hourly({ settings: { daily_usd: 10 } })
  const at = s.clock.now() + HOUR + 20 * MINUTE
  s.spend(9.99, DAY - HOUR - 20 * MINUTE)
  expect(s.next()).toMatchObject({ kind: 'postponed', at })
  await s.pass(HOUR)
  await s.pass(19 * MINUTE)
  expect([s.runs(), s.next()]).toMatchObject([[], { kind: 'postponed', at }])
  await s.pass(MINUTE)
  expect([s.runs().length, s.pages()]).toEqual([1, []])
  expect(s.saved()).toMatchObject({ missed: null, refused: null, last: { reason: 'answered' } })
})

test('a postponed start is missed if nothing is up when there is room', async () => {
  const s = await hourly({ settings: { daily_usd: 10 } })
  s.spend(10, DAY - HOUR - 20 * MINUTE)
  await s.pass(HOUR)
  await s.pass(40 * MINUTE)
  expect([s.runs(), s.saved().missed.count, s.pages().length]).toEqual([[], 1, 1])
})

test('a run that ended on the ceiling holds nothing, and no start is postponed past the next', async () => {
  const s = await hourly({ settings: { daily_usd: 10 } })
  s.spend(10, DAY - 2.5 * HOUR)
  expect(await s.run()).toMatchObject({ reason: 'spend_limit' })
  await s.pass(HOUR)
  expect(s.saved()).toMatchObject({ held: false, refused: { why: expect.stringContaining('ceiling') } })
  await s.pass(HOUR)
  await s.pass(HOUR / 2)
  expect(s.saved().last.reason).toBe('answered')
})

test.each([
  ['no API key', { env: { ANTHROPIC_API_KEY: '' } }],
  [
    'UNSET_TOKEN',
    { task: { network: [{ url: 'http://127.0.0.1:9/', headers: { token: '${UNSET_TOKEN}' } }] } },
  ],
])('what the keeper of the schedule lacks is said to every process: %s', async (cause, setting) => {
  const s = await hourly(setting)
  await s.pass(MINUTE)
  vi.stubEnv('ANTHROPIC_API_KEY', KEY)
  vi.stubEnv('UNSET_TOKEN', 'set-in-this-shell')
  expect(s.next()).toMatchObject({ kind: 'refused', why: expect.stringContaining(cause) })
  await s.pass(MINUTE)
  expect(s.next().kind).toBe('runs')
})

test("a start that is refused for a lack pages in the keeper's words", async () => {
  const s = await hourly({ env: { ANTHROPIC_API_KEY: '' } })
  const start = (path) => s.call('startTask', { path })
  const stop = keepSchedules(s.host, start, { explain: async () => ['Add it to service.env.'] })
  await until(() => s.saved().next.kind === 'refused')
  s.clock.advance(HOUR)
  await stop()
  expect(s.pages()).toMatchObject([{ text: expect.stringContaining('service.env') }])
})
