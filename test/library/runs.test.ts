import path from 'node:path'
import { expect, test } from 'vitest'
import { Refusal, runTask } from '../../src/main/library/main.ts'
import { describeDecision } from '../../src/shared/views/decisions.ts'
import { PRICE } from '../support/api.ts'
import { call, fresh, say, until } from '../support/scene.ts'
import { ALLOWED, hosted, stock } from './support.ts'

const deleting = { files: { 'a.txt': 'a' }, script: [call('delete_file', { path: 'a.txt' })] }
const fail = () => {
  throw new Error('no')
}

test('onEvent gets the stored log, whatever it does with each event', async () => {
  const s = await hosted({ task: { staged: true }, script: [fresh({ n: 1 })] })
  const [events, warnings] = [[], []]
  const summary = await s.runTask({
    onEvent(event) {
      events.push(structuredClone(event))
      for (const value of Object.values(event)) if (Array.isArray(value)) value.length = 0
      return event.seq % 2 ? fail() : Promise.reject(new Error('no'))
    },
    onWarning: (text) => warnings.push(text) && fail(),
  })
  expect(events).toEqual(s.events(summary.run))
  expect([summary.reason, summary.changed > 0, warnings[0]]).toEqual(['answered', true, 'onEvent failed: no'])
  expect(summary).toEqual(await s.call('summary', { run: summary.run }))
})

test.each([
  ['true', () => true, false],
  ['a promise of true', async () => true, false],
  ['false', () => false, true],
  ['"no"', () => 'no', true],
  ['nothing', () => {}, true],
  ['a throw', fail, true],
])('onApproval gives %s', async (_what, onApproval, isKept) => {
  const s = await hosted(deleting)
  const { run, ok } = await s.runTask({ onApproval })
  expect([s.exists('a.txt'), ok]).toEqual([isKept, !isKept])
  const { decision } = s.events(run).find(({ type }) => type === 'approval.decided')
  expect(describeDecision(decision)).toMatch(/by the program/)
})

test('without onApproval, a request waits for the console', async () => {
  const s = await hosted(deleting)
  const running = s.runTask()
  await s.call('decide', { id: (await s.approval()).id, choice: 'approve' })
  expect([(await running).ok, s.exists('a.txt')]).toEqual([true, false])
})

test('a person who decides before the callback wins', async () => {
  const s = await hosted(deleting)
  const onApproval = ({ id }) => s.call('decide', { id, choice: 'deny' }).then(() => true)
  expect([(await s.runTask({ onApproval })).ok, s.exists('a.txt')]).toEqual([false, true])
})

test.each([
  ['Hake', 'The operator answered: Hake'],
  [undefined, 'declined to answer'],
  ['x'.repeat(3000), 'at most 2,000 characters'],
])('onQuestion %# settles a question', async (answer, text) => {
  const s = await hosted({
    task: { permissions: { allow: ['ask_operator'] } },
    script: [call('ask_operator', { question: 'Which fish?' })],
  })
  await s.runTask({ onQuestion: () => answer, onApproval: fail })
  expect(s.resultsOf(1)[0].text).toContain(text)
})

test('a signal that is already aborted gives a stored run, and asks no model', async () => {
  const s = await hosted()
  const { run, reason } = await s.runTask({ signal: AbortSignal.abort() })
  expect([reason, s.api.turns.length]).toEqual(['stopped', 0])
  expect(await s.call('runs')).toMatchObject([{ run }])
})

test.each(['attempt.started', 'approval.requested', 'call.started'])(
  'an abort at %s stops it',
  async (type) => {
    const s = await hosted({ script: [call('stock')] })
    const stop = new AbortController()
    const summary = await s.runTask({
      tools: stock((_input, { signal }) => until(() => signal.aborted)),
      signal: stop.signal,
      onEvent: (event) => event.type === type && stop.abort(),
      onApproval: () => (type === 'approval.requested' ? new Promise(() => {}) : true),
    })
    expect(summary.reason).toBe('stopped')
  },
)

test('a provider that fails is an ending, not a throw', async () => {
  const s = await hosted({ script: [{ status: 401 }] })
  expect((await s.runTask()).reason).toBe('error')
})

test('a folder that another run of the program has is refused', async () => {
  const s = await hosted({ task: ALLOWED, script: [call('stock')] })
  const { reason } = await s.runTask({ tools: stock(() => s.runTask({ tools: stock(fail) })) })
  expect([reason, s.resultsOf(1)[0].text]).toEqual(['answered', expect.stringMatching(/in use/)])
})

test('a task given as an object is resumed and forked, but has no file to reload or save', async () => {
  const s = await hosted({ script: [fresh({ n: 1 }), say()] })
  const folder = path.relative('.', s.folder)
  const { run, name } = await runTask({ folder, prompt: 'Work.', price: PRICE, limits: { steps: 1 } })
  expect(name).toMatch(/^folder \w{6}$/)
  expect(s.host.store.tasks.list()).toEqual([])
  await expect(s.call('resume', { run, reload: true, limits: {} })).rejects.toThrow(/as an object/)
  await s.call('resume', { run, limits: { steps: 5 } })
  expect((await s.host.live.get(run).done).reason).toBe('answered')
  const fork = await s.call('fork', { run, atStep: 1, folder: path.join(s.root, 'fork') })
  expect((await s.host.live.get(fork.run).done).reason).toBe('answered')
})

test('an object skips the items that it has finished, and not those of another task', async () => {
  const s = await hosted({
    files: { 'a.txt': 'a' },
    script: () => call('report_unknown', { item: 'a.txt', why: 'Torn.' }),
  })
  const items = { files: '*.txt', renamed_to: '^done', only_new: true, max_unknown: 1 }
  const totals = []
  for (const prompt of ['One.', 'One.', 'Another.'])
    totals.push((await runTask({ folder: s.folder, prompt, price: PRICE, items })).items.total)
  expect(totals).toEqual([1, 0, 1])
})

test('a bad task or option is a Refusal that names the cause', async () => {
  const s = await hosted()
  const task = { folder: s.folder, prompt: 'Work.', price: PRICE }
  const circle = { ...task, limits: {} }
  circle.limits = circle
  for (const [given, options, message] of [
    [path.join(s.root, 'none.yaml'), {}, /none\.yaml/],
    [undefined, {}, /must be a file's path, or an object/],
    [{ ...task, limit: {} }, {}, /did you mean limits/],
    [{ ...task, limits: { usd: Infinity } }, {}, /limits\.usd/],
    [{ ...task, schedule: '0 2 * * *' }, {}, /schedule/],
    [{ ...task, folder: 'nowhere' }, {}, `which is relative to ${process.cwd()}`],
    [circle, {}, /plain data/],
    [task, { onAproval: fail }, /onAproval/],
    [task, { signal: new AbortController() }, /AbortSignal/],
  ]) {
    const error = await runTask(given, options).catch((thrown) => thrown)
    expect(error).toBeInstanceOf(Refusal)
    expect(error.message).toMatch(message)
  }
  expect(await s.call('runs')).toEqual([])
})
