import { expect, test } from 'vitest'
import { dayOf } from '../../src/main/engine/situation.ts'
import { resumed } from '../long-runs/reading.ts'
import { move, put, read, told } from '../stopping/steps.ts'
import { call, fresh, say, scene, times } from '../support/scene.ts'

const systemOf = (s, n = 1) => JSON.stringify(s.api.turns[n - 1].body.system)
/** The numbers of the requests that end with these words. */
const whenTold = (s, words) => times(s.api.turns.length, (n) => n).filter((n) => words.test(told(s, n)))
const wait = (seconds) => call('wait', { seconds })

test('the model is told where it stands', async () => {
  const s = await scene({
    files: Object.fromEntries(times(30, (n) => [`scan-${n}`, ''])),
    task: {
      limits: { steps: 137, usd: 1.25, time: '90m', approval_wait: '10m' },
      items: { files: 'scan-*' },
      permissions: {
        allow: ['run_command(make check*)'],
        deny: ['read_file(pay/**)', 'list_files(affair/**)'],
      },
      protect: ['originals/**'],
      append_only: ['ledger.csv'],
    },
    script: [call('report_blocked', { why: 'Enough.' })],
  })
  await s.run()
  const facts = [dayOf(s.clock.now()), s.folder, 'Linux', '137 steps', '$1.25', '1h 30m', 'At most 3 items']
  const rules = ['make check*', 'CI=1', 'up to 10m', 'read_file(pay/**)', 'originals/**', 'ledger.csv']
  for (const fact of [...facts, ...rules, '3 steps with a refused call']) expect(systemOf(s)).toContain(fact)
  expect(systemOf(s)).not.toContain('affair')
  expect(told(s, 1)).toMatch(/30 items to do: scan-1, scan-2, .* and scan-30/)
})

test.each([
  [{}, {}, /protected too: tests \(nor can any be added\)/],
  [{ unprotect: ['test/**'] }, {}, /except test\/\*\*, are protected/],
  [{}, { add_tests: true }, /you may add new test files/],
])('it is told what a check really protects', async (task, check, words) => {
  const s = await scene({ task: { done_when: [{ command: 'true', ...check }], ...task } })
  await s.run()
  expect(systemOf(s)).toMatch(words)
})

test('each limit is announced once as it nears, and the history only grows', async () => {
  const s = await scene({ task: { limits: { steps: 40 } }, script: fresh })
  const { run } = await s.run()
  expect(whenTold(s, /You have 4 steps left/)).toEqual([37])
  expect(whenTold(s, /steps? left/)).toEqual([37])

  await resumed(s, run, { steps: 50 })
  expect(whenTold(s, /are now 50 steps/)).toEqual([41])
  expect(whenTold(s, /steps? left/)).toEqual([37, 46])
  expect(systemOf(s, 50)).toBe(systemOf(s, 1))
  expect(s.api.cachedTokens / s.api.inputTokens).toBeGreaterThan(0.9)
})

test.each([
  [{ usd: 0.5 }, 'spend_limit'],
  [{ tokens: 90_000 }, 'token_limit'],
])('the model has a few steps of warning before %o runs out', async (limits, reason) => {
  const s = await scene({ task: { limits }, script: (turn) => ({ ...fresh(turn), outputTokens: 2000 }) })
  const summary = await s.run()
  const [warned, again] = whenTold(s, /nearly spent/)
  expect([summary.reason, again]).toEqual([reason, undefined])
  expect(summary.steps - warned).toBeOneOf([0, 1, 2, 3, 4])
})

test('it is told when time is short, and when the day changes', async () => {
  const s = await scene({ task: { limits: { time: '27h' } }, script: times(25, () => wait(3600)) })
  await s.run()
  expect(whenTold(s, /You have 2h left/)).toEqual([26])
  const days = whenTold(s, /Today is/)
  expect(told(s, days.at(-1))).toContain(dayOf(s.clock.now()))
  expect(days.length).toBeOneOf([1, 2])
})

test.each([false, true])(
  'a new name that does not fit is pointed out (separately: %s)',
  async (separately) => {
    const s = await scene({
      files: { scan: 'acme' },
      task: { items: { files: 'scan', renamed_to: '^acme', separately } },
      script: [read('scan'), move('scan', 'other'), read('other'), move('other', 'acme')],
    })
    expect((await s.run()).reason).toBe('verified')
    expect(whenTold(s, /new name other does not match \^acme/)).toEqual([3])
  },
)

test("the harness's own figures are no source, and today's date is none for an item's name", async () => {
  const s = await scene({
    files: { scan: 'no date' },
    task: { limits: { steps: 137 }, items: { files: 'scan' } },
    script: ({ n }) => {
      const today = dayOf(s.clock.now())
      return (
        [read('scan'), put('log.csv', `entered,${today}`), put('kg.csv', 'kg,137'), move('scan', today)][
          n - 1
        ] ?? say()
      )
    },
  })
  const { flags } = await s.run()
  expect(flags.map(({ kind, step }) => [kind, step])).toEqual(
    [3, 4].map((step) => ['unsupported_value', step]),
  )
})

test('no tool has a pattern in its schema, which llama.cpp may refuse', async () => {
  const s = await scene({
    task: { permissions: { allow: ['run_command'] }, network: [{ url: 'http://127.0.0.1:9' }] },
  })
  await s.run()
  expect(JSON.stringify(s.api.turns[0].body.tools)).not.toContain('"pattern":"')
})
