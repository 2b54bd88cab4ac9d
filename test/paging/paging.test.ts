import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { forkRun } from '../../src/main/runs/fork.ts'
import { openHost } from '../../src/main/runs/host.ts'
import { STOPPED } from '../../src/main/runs/operator.ts'
import { jobFrom, startRun } from '../../src/main/runs/start.ts'
import { watchStore } from '../../src/main/api/watcher.ts'
import { decide } from '../../src/main/runs/control.ts'
import { openStore } from '../../src/main/store/store.ts'
import { DAY, MINUTE, SECOND } from '../../src/shared/text/units.ts'
import { call, fresh, scene, times, until, write } from '../support/scene.ts'
import { serve } from '../support/server.ts'

const SECRET = '/hook/T000-s3cr3t-path'
const HALTS = { task: { limits: { steps: 1 } }, script: fresh }
const remove = (path) => call('delete_file', { path })

/** A scene whose task pages a loopback webhook. */
async function paged({ answer, notify = {}, task = {}, ...rest } = {}) {
  const pager = await serve(answer)
  const s = await scene({ ...rest, task: { ...task, notify: { webhook: pager.url + SECRET, ...notify } } })
  const pages = () => pager.hits.map(({ body }) => JSON.parse(body))
  async function later(ms, hosts = [s.host]) {
    s.clock.advance(ms)
    for (const { pageSender } of hosts) pageSender.sendDue()
    for (const { pageSender } of hosts) await pageSender.idle()
  }
  return { ...s, pager, pages, later, sent: () => pages().map(({ event }) => event) }
}

function alertsOf(host) {
  const seen = { alerts: [], changed: [] }
  onTestFinished(
    watchStore(host, {
      changed: (runs) => seen.changed.push(...runs),
      alert: (one) => seen.alerts.push(one),
    }),
  )
  return seen
}

describe('what is paged', () => {
  test('a halt carries its summary, and tells ntfy to show the text', async () => {
    const s = await paged(HALTS)
    const summary = await s.run()
    expect(s.pages()).toEqual([{ event: 'halted', text: expect.stringContaining(summary.detail), summary }])
    expect(s.pager.hits[0]).toMatchObject({ url: SECRET, headers: { 'x-message': '{{.text}}' } })
  })

  test('a success pages nobody', async () => {
    const s = await paged()
    expect((await s.run()).ok).toBe(true)
    expect(s.sent()).toEqual([])
  })

  test("a long run pages and alerts once, with the settings' count and the task's webhook", async () => {
    const settings = { notify: { after_steps: 2, webhook: '${NOT_THIS_ONE}' } }
    const s = await paged({ settings, script: times(7, (n) => fresh({ n })) })
    const { alerts } = alertsOf(s.host)
    await s.run()
    expect(s.pages().map(({ event, summary }) => [event, summary.steps])).toEqual([['long_run', 2]])
    await until(() => alerts.length)
    expect(alerts).toMatchObject([{ title: 'task is taking long' }])
  })

  test('a finished item starts the count again', async () => {
    const finish = (name) => call('move_file', { from: `${name}.txt`, to: `done-${name}.txt` })
    const s = await paged({
      files: { 'a.txt': '', 'b.txt': '', 'c.txt': '' },
      notify: { after_steps: 2 },
      task: { items: { files: '*.txt', renamed_to: '^done-' } },
      script: [
        fresh({ n: 1 }),
        finish('a'),
        fresh({ n: 2 }),
        finish('b'),
        fresh({ n: 3 }),
        fresh({ n: 4 }),
        finish('c'),
      ],
    })
    await s.run()
    expect(s.pages().map(({ summary }) => summary.steps)).toEqual([6])
  })

  test('each request has its own page at once, and stopping adds none', async () => {
    const s = await paged({ files: { a: '', b: '' }, script: ['a', 'b'].map(remove) })
    const run = await s.start()
    await until(() => s.sent().length)
    decide(s.host, (await s.approval()).id, 'approve')
    const { id } = await s.approval()
    await s.later(0)
    run.halt(STOPPED)
    await run.done
    expect(s.sent()).toEqual(['approval', 'approval'])
    expect(s.pages()[1].text).toContain(id)
  })

  test('a verified staged run that left a conflict pages as a halt', async () => {
    const s = await paged({
      files: { a: 'old', b: '' },
      task: { staged: true, done_when: [{ files: 'a' }] },
      script: [call('write_file', { path: 'a', content: 'new' }), remove('b')],
    })
    const run = await s.start()
    const { id } = await s.approval()
    write(s.folder, { a: 'mine' })
    decide(s.host, id, 'approve')
    expect((await run.done).reason).toBe('verified')
    expect(s.sent()).toEqual(['approval', 'halted'])
  })

  test("a model's words stay text, and the page fits ntfy", async () => {
    const why = `<!channel> @here\r\nX-Click: <a|b> ${'語'.repeat(400)}`
    const unknowns = { calls: times(60, (n) => ['report_unknown', { item: `item ${n}`, why }]) }
    const s = await paged({ script: [unknowns, call('report_blocked', { why, needs: why })] })
    await s.run()
    const [{ text }] = s.pages()
    expect(text).toContain('‹!channel›')
    expect(text).not.toMatch(/[<>\r]|@here/)
    expect(Buffer.byteLength(text)).toBeLessThan(4096)
    expect(Buffer.byteLength(s.pager.hits[0].body)).toBeLessThan(32_768)
  })

  test("a person's own denial raises no system notification, and a halt after it does", async () => {
    const s = await paged({
      files: { a: '' },
      script: [remove('a'), { text: 'Done.' }, call('report_blocked', { why: 'No.' })],
    })
    const run = await s.start()
    const { id } = await s.approval()
    decide(s.host, id, 'deny')
    const { alerts } = alertsOf(s.host)
    expect(await run.done).toMatchObject({ reason: 'answered', ok: false, halted: false })
    expect(s.sent().at(-1)).toBe('halted')
    const blocked = await s.run()
    await until(() => alerts.length)
    expect(alerts.map(({ route }) => route)).toEqual([`/runs/${blocked.run}`])
  })

  test('a trial has no page, heartbeat or alert', async () => {
    const monitor = await serve()
    const s = await paged({ ...HALTS, notify: { heartbeat: monitor.url } })
    const seen = alertsOf(s.host)
    const { run } = await (await startRun(s.host, { ...jobFrom(s.taskFile), trial: { of: 'e1' } })).done
    seen.changed.length = 0
    s.host.store.runs.touch(run)
    await until(() => seen.changed.length)
    expect([s.sent(), monitor.hits, seen.alerts]).toEqual([[], [], []])
  })
})

describe('delivery', () => {
  test('waits out Retry-After, and then one of two processes sends it', async () => {
    const answer = ({ n }) => (n === 1 ? { status: 429, headers: { 'retry-after': '120' } } : {})
    const s = await paged({ ...HALTS, answer })
    const other = openHost(openStore(s.home), s.clock)
    onTestFinished(() => other.store.close())
    await s.run()
    expect(other.store.pages.undelivered()).toMatchObject([
      { tries: 1, error: expect.stringContaining('429') },
    ])
    await s.later(119 * SECOND, [other, s.host])
    expect(s.sent()).toHaveLength(1)
    await s.later(SECOND, [other, s.host])
    expect(s.sent()).toHaveLength(2)
    expect(s.pages()[1].text).toContain('2m late')
    expect(s.host.store.pages.undelivered()).toEqual([])
  })

  test('is given up after a day, and can be retried or dropped by hand', async () => {
    const s = await paged({ ...HALTS, answer: () => ({ status: 500 }) })
    await s.run()
    await s.later(DAY)
    await s.later(DAY)
    const [{ id, ...page }] = s.host.store.pages.undelivered()
    expect(page).toMatchObject({ tries: 2, nextTryAt: null })
    await expect(s.call('retryPage', { id })).rejects.toThrow('answered 500')
    expect(s.sent()).toHaveLength(3)
    await s.call('dropPage', { id })
    expect(s.host.store.pages.undelivered()).toEqual([])
  })

  test('follows no redirect, and shows the path nowhere', async () => {
    const elsewhere = await serve()
    const answer = () => ({ status: 307, headers: { location: elsewhere.url }, body: SECRET })
    const s = await paged({ ...HALTS, answer })
    const { summary, stdout, stderr } = await s.cli('run', s.taskFile, '--json')
    expect(stderr).toMatch(/1 page is undelivered.*redirect/)
    expect(elsewhere.hits).toEqual([])
    const { lines } = await s.cli('doctor', '--json')
    expect(lines.find(({ name }) => name === 'Paging').detail).toContain('undelivered')
    expect(JSON.stringify([stdout, stderr, lines, s.events(summary.run)])).not.toContain('s3cr3t')
  })

  test('a fork pages where its parent did', async () => {
    const s = await paged(HALTS)
    const { run } = await s.run()
    await (
      await forkRun(s.host, run, { atStep: 1, folder: `${s.root}/fork` })
    ).done
    expect(s.pager.hits.map(({ url }) => url)).toEqual([SECRET, SECRET])
  })

  test('a resumed run pages again', async () => {
    const s = await paged(HALTS)
    const { run } = await s.run()
    await s.cli('resume', run, '--steps', '2')
    expect(s.pages().map(({ summary }) => summary.steps)).toEqual([1, 2])
  })

  test('a killed run pages once, from whichever command notices', async () => {
    const s = await paged({ files: { a: '' }, script: [remove('a')] })
    const { child, done } = s.launch('run', s.taskFile)
    await until(() => s.sent().length)
    child.kill('SIGKILL')
    await done
    await Promise.all([s.cli('runs'), s.cli('runs')])
    expect(s.pages().map(({ event, summary }) => [event, summary.reason])).toEqual([
      ['approval', null],
      ['halted', 'interrupted'],
    ])
  })

  test('a page waits for a process that has its variable', async () => {
    const pager = await serve(({ n }) => ({ status: n === 1 ? 503 : 200 }))
    const s = await paged({ ...HALTS, notify: { webhook: '${PAGER}' }, env: { PAGER: pager.url + SECRET } })
    await s.run()
    vi.stubEnv('PAGER', undefined)
    await s.later(MINUTE)
    expect(s.host.store.pages.undelivered()[0].error).toContain('${PAGER}, which is not set')
    vi.stubEnv('PAGER', pager.url + SECRET)
    await s.later(0)
    expect([pager.hits.length, s.host.store.pages.undelivered()]).toEqual([2, []])
  })
})

test('the heartbeat goes every minute of a run, and not after it', async () => {
  const monitor = await serve()
  const s = await paged({ files: { a: '' }, notify: { heartbeat: monitor.url }, script: [remove('a')] })
  const run = await s.start()
  await s.approval()
  await s.later(MINUTE)
  run.halt(STOPPED)
  await run.done
  await s.later(MINUTE)
  await s.call('testPage', { webhook: monitor.url })
  expect(monitor.hits.map(({ method }) => method)).toEqual(['GET', 'GET', 'POST'])
})

test('doctor sends a page only when asked, and a test page fails with its cause', async () => {
  const pager = await serve()
  const s = await scene({ settings: { notify: { webhook: pager.url + SECRET } } })
  const testPage = (input) => s.call('testPage', input)
  expect((await s.call('readiness')).map(({ name }) => name)).toEqual([
    'Settings',
    'Sandbox',
    'Disk',
    'Paging',
  ])
  const { summary } = await s.cli('doctor', '--page', '--offline', '--json')
  expect([summary.name, summary.status, pager.hits.length]).toEqual(['Test page', 'ok', 1])
  pager.close()
  await expect(testPage({ webhook: pager.url })).rejects.toThrow('the connection was refused')
  await expect(testPage({ webhook: 'nights' })).rejects.toThrow('http or https')
})

test('a process that lacks the variable does not use up the try of one that has it', async () => {
  const pager = await serve(({ n }) => ({ status: n === 1 ? 503 : 200 }))
  const task = { ...HALTS.task, notify: { webhook: '${PAGER}' } }
  const s = await scene({ ...HALTS, task, env: { PAGER: pager.url } })
  await s.run()
  const { pageSender, store } = s.host
  s.clock.advance(MINUTE)
  // As read by a run whose page then waits its turn.
  const [page] = store.pages.due(s.clock.now())

  vi.stubEnv('PAGER', undefined)
  pageSender.sendDue()
  await pageSender.idle()
  expect(store.pages.undelivered()).toMatchObject([{ error: expect.stringContaining('PAGER') }])

  vi.stubEnv('PAGER', pager.url)
  pageSender.send(page)
  await pageSender.idle()
  expect([pager.hits.length, store.pages.undelivered()]).toEqual([2, []])
})
