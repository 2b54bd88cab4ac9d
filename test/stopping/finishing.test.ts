import { expect, test } from 'vitest'
import { steerRun, stopRun } from '../../src/main/runs/control.ts'
import { eventsOf, resumed } from '../long-runs/reading.ts'
import { call, fresh, say, scene, times, until } from '../support/scene.ts'
import { SHELL, move, put, read, sh, told } from './steps.ts'

const RENAME = { files: 'scan*', renamed_to: '^acme' }
const RENAMING = [read('scan'), move('scan', 'acme')]
const ANSWER = [{ command: 'grep -qs 42 answer || { echo "got $(cat answer)"; exit 1; }' }]
const CHECK = call('run_checks')

const renaming = (script, task = {}, items = {}) =>
  scene({ files: { scan: 'acme' }, task: { items: { ...RENAME, ...items }, ...task }, script })

test.each([false, true])('what the model left for last is done (separately: %s)', async (separately) => {
  const s = await renaming([...RENAMING, put('ledger.csv', 'acme')], {}, { separately })
  expect(await s.run()).toMatchObject({ reason: 'verified', steps: 4, flags: [] })
  expect(told(s, 3)).toMatch(/accounted for.*5 steps/)
  expect(s.read('ledger.csv')).toBe('acme')
})

test('tidying ends five steps after the last item, and the ending says so', async () => {
  const s = await renaming((turn) => RENAMING[turn.n - 1] ?? fresh(turn))
  expect(await s.run()).toMatchObject({
    reason: 'verified',
    steps: 7,
    detail: expect.stringMatching(/had not finished/),
  })
})

test('an item whose own last steps run out is flagged', async () => {
  const s = await renaming((turn) => RENAMING[turn.n - 1] ?? fresh(turn), {}, { separately: true })
  const { reason, steps, flags } = await s.run()
  expect([reason, steps]).toEqual(['verified', 7])
  expect(flags).toMatchObject([{ kind: 'doubtful_item', text: expect.stringMatching(/cut short/) }])
})

test.each([
  ['a limit', (turn) => fresh(turn), { limits: { steps: 3 } }, {}],
  ['a limit on an item', (turn) => fresh(turn), { limits: { steps: 3 } }, { separately: true }],
  ['a repeat', () => call('list_files'), {}, {}],
])('%s in the last steps does not spoil the ending', async (_name, more, task, items) => {
  const s = await renaming((turn) => RENAMING[turn.n - 1] ?? more(turn), task, items)
  expect(await s.run()).toMatchObject({
    reason: 'verified',
    ok: true,
    detail: expect.stringMatching(/had not finished/),
  })
})

test('work that is spoilt in the last steps is not verified', async () => {
  const s = await renaming([...RENAMING, move('acme', 'other')], { limits: { steps: 3 } })
  expect(await s.run()).toMatchObject({
    reason: 'step_limit',
    detail: expect.stringMatching(/this does not hold: Each of scan/),
  })
})

test('being blocked in the last steps is the ending', async () => {
  const s = await renaming([...RENAMING, call('report_blocked', { why: 'The ledger is locked.' })])
  expect((await s.run()).reason).toBe('blocked')
})

test("an operator's note brings five steps of its own", async () => {
  const s = await renaming((turn) => {
    if (turn.n === 6) steerRun(s.host, s.host.reader.cards()[0].run, 'Write an index too.')
    return RENAMING[turn.n - 1] ?? fresh(turn)
  })
  expect(await s.run()).toMatchObject({ reason: 'verified', steps: 12 })
})

test('the model is shown the failing check first, and trying it is no claim', async () => {
  const script = ['1', '2', '3', '42'].flatMap((answer) => [put('answer', answer), CHECK])
  const s = await scene({ task: { done_when: ANSWER }, script })
  expect(await s.run()).toMatchObject({ reason: 'verified', flags: [] })
  expect(told(s, 1)).toContain('answer: No such file')
  expect(s.resultsOf(6)).toMatchObject([{ isError: true, text: expect.stringMatching(/got 3/) }])
  expect(s.resultsOf(8)).toMatchObject([{ isError: false, text: expect.stringMatching(/Holds/) }])
})

test('a failure in the middle of a long output can be read', async () => {
  const s = await scene({
    task: { done_when: [{ command: 'seq 20000; echo not ok; seq 20000; false' }], limits: { steps: 3 } },
    script: [CHECK, call('read_output', { id: '1-0', offset: 20_000 })],
  })
  await s.run()
  expect(s.resultsOf(2)[0].text).toContain('20000\nnot ok')
})

test('in a small context, a long failure leaves room for the job, which comes last', async () => {
  const s = await scene({ task: { done_when: [{ command: 'seq 9000; false' }], limits: { context: 8000 } } })
  const { run } = await s.run()
  expect(told(s, 1)).toMatch(/9000.*Now do the job: Do the job\./)
  expect(eventsOf(s, run, 'nudge.added').filter(({ text }) => text.length > 2200)).toEqual([])
})

test('an item that asks for the checks is not told of the other items', async () => {
  const s = await scene({
    files: { scan1: '', scan2: '' },
    task: { items: { ...RENAME, separately: true, parallel: 1 }, done_when: [{ command: 'true' }] },
    script: [CHECK, move('scan1', 'acme1'), say(), move('scan2', 'acme2')],
  })
  expect((await s.run()).reason).toBe('verified')
  expect(s.resultsOf(1)[0].text).toContain('scan1')
  expect(s.resultsOf(1)[0].text).not.toContain('scan2')
})

test('run_checks is offered only with done_when', async () => {
  const s = await scene()
  await s.run()
  expect(s.api.turns[0].raw).not.toContain('run_checks')
})

test.each([
  ['42', /without finishing; the checks pass as the folder stands\.$/],
  ['41', /without finishing; this does not hold: `grep/],
])('a limit says how the checks stand on %s', async (answer, detail) => {
  const s = await scene({
    task: { done_when: ANSWER, limits: { steps: 1 } },
    script: [put('answer', answer)],
  })
  const summary = await s.run()
  expect(summary).toMatchObject({ reason: 'step_limit', ok: false, detail: expect.stringMatching(detail) })
  expect(eventsOf(s, summary.run, 'checks.finished').map(({ occasion }) => occasion)).toEqual([
    'start',
    'limit',
  ])
})

test('the checks run after the time limit too, and a staged copy is not applied', async () => {
  const s = await scene({
    task: { staged: true, done_when: ANSWER, limits: { time: '1m' } },
    script: [put('answer', '42'), call('wait', { seconds: 61 })],
  })
  expect(await s.run()).toMatchObject({
    reason: 'time_limit',
    detail: expect.stringMatching(/the checks pass/),
    staged: true,
  })
  expect(s.exists('answer')).toBe(false)
})

test.each([
  ['its overtime', (s) => s.clock.advance(67_000)],
  ['a stop', (s, run) => stopRun(s.host, run)],
])('a check that hangs after a limit is ended by %s', async (_name, end) => {
  const s = await scene({
    task: {
      done_when: [{ command: 'test -f go && touch began && sleep 600' }],
      limits: { steps: 1, time: '1m' },
    },
    script: [put('go')],
  })
  const run = await s.start()
  await until(() => s.exists('began'))
  end(s, run.id)
  expect(await run.done).toMatchObject({ reason: 'step_limit', detail: expect.stringMatching(/cut short/) })
})

test('the checks before the first step are not run again on a resume', async () => {
  const s = await scene({
    task: { done_when: ANSWER, permissions: SHELL, limits: { steps: 1 } },
    script: [sh('true'), put('answer', '42')],
  })
  const { run } = await s.run()
  expect((await resumed(s, run, { steps: 9 })).reason).toBe('verified')
  expect(eventsOf(s, run, 'checks.finished').filter(({ occasion }) => occasion === 'start')).toHaveLength(1)
})

test('a halt at the boundary names what would have allowed it', async () => {
  const s = await scene({
    files: { 'test/a.js': '' },
    task: { protect: ['keep/**'], done_when: ANSWER },
    script: [put('test/a.js'), ...times(2, (n) => put(`keep/${n}`))],
  })
  const { reason, detail } = await s.run()
  expect(reason).toBe('policy_violation')
  expect(detail).toMatch(/To allow it, .*unprotect.*protect/)
})
