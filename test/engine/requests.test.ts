import { expect, onTestFinished, test, vi } from 'vitest'
import { MailboxOperator } from '../../src/main/runs/operator.ts'
import { MINUTE } from '../../src/shared/text/units.ts'
import { fakeClock } from '../support/clock.ts'
import { call, scene, until, write } from '../support/scene.ts'

const INTERRUPTED = { reason: 'interrupted', detail: 'Its process died.' }

async function asking(options = {}) {
  const s = await scene({ files: { a: '1' }, script: [call('delete_file', { path: 'a' })], ...options })
  const run = await s.start()
  const request = await s.approval()
  const fate = () => s.call('fate', { run: run.id, seq: request.seq })
  const decide = (choice) => s.call('decide', { id: request.id, choice })
  const end = (ending) => (run.halt(ending), run.done)
  return { ...s, run, request, fate, decide, end }
}

test.each([
  ['approve', 'Approved by a person. It was done.'],
  ['deny', 'Denied by a person.'],
])('a request names its run and folder, and says what became of "%s"', async (choice, text) => {
  const s = await asking()
  expect(s.request).toMatchObject({ run: s.run.id, folder: s.folder, deadline: null })
  await s.decide(choice)
  await s.run.done
  expect(await s.fate()).toMatchObject({ stage: 'done', text })
})

test('an approval of a file that has changed is not called approved', async () => {
  const s = await asking()
  write(s.folder, { a: 'changed' })
  await s.decide('approve')
  const again = await s.approval()
  expect(again.isAskedAgain).toBe(true)
  expect(await s.fate()).toMatchObject({ label: 'Asked again', stage: 'otherwise', next: again.id })
})

test('nor is one that a hook then objects to', async () => {
  const s = await asking({ task: { hooks: { before_tool: ['test ! -e freeze'] } } })
  write(s.root, { freeze: '' })
  await s.decide('approve')
  await s.run.done
  expect((await s.fate()).label).toBe('Not done')
})

test('a stopped run takes its request with it', async () => {
  const s = await asking()
  await s.call('stop', { run: s.run.id })
  await s.run.done
  expect(await s.call('approvals')).toEqual([])
  expect((await s.fate()).text).toBe('Not done. A person stopped it.')
})

test('an interrupted run’s request can be decided, and that counts once it is resumed', async () => {
  const s = await asking()
  await s.end(INTERRUPTED)
  expect(await s.call('approvals')).toMatchObject([{ id: s.request.id, isInterrupted: true }])
  await s.decide('approve')
  expect([await s.call('approvals'), (await s.fate()).stage, s.exists('a')]).toEqual([[], 'kept', true])
  await s.call('resume', { run: s.run.id, limits: {} })
  await until(async () => (await s.fate()).stage === 'done')
  expect(s.exists('a')).toBe(false)
})

test.each(['dismissed', 'run again'])('it is no longer listed once its task is %s', async (how) => {
  const s = await asking()
  await s.end(INTERRUPTED)
  await (how === 'dismissed' ? s.call('dismiss', { run: s.run.id }) : s.start())
  expect((await s.call('approvals')).map(({ id }) => id)).not.toContain(s.request.id)
})

test('the deadline that is shown is the one that is kept, after a resume and a sleep', async () => {
  let sleptMs = 0
  const awake = fakeClock()
  const clock = { ...awake, now: () => awake.now() + sleptMs }
  const s = await asking({ clock, task: { limits: { approval_wait: '30m' } } })
  const deadline = () => s.host.reader.approvals()[0].deadline
  expect(deadline()).toBe(clock.now() + 30 * MINUTE)

  clock.advance(20 * MINUTE)
  await s.end(INTERRUPTED)
  clock.advance(60 * MINUTE)
  expect(deadline()).toBeNull()
  const waits = vi.spyOn(MailboxOperator.prototype, 'awaitDecision')
  onTestFinished(() => waits.mockRestore())
  await s.call('resume', { run: s.run.id, limits: {} })
  await until(() => waits.mock.calls.length > 0)
  expect(deadline()).toBe(clock.now() + 30 * MINUTE)

  sleptMs = 120 * MINUTE
  clock.advance(MINUTE)
  expect(deadline()).toBe(clock.now() + 29 * MINUTE)
  clock.advance(29 * MINUTE - 1)
  expect(await s.call('approvals')).toHaveLength(1)
  clock.advance(1)
  await until(async () => (await s.fate()).label === 'Timed out')
})
