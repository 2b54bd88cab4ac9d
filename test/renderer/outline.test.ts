import { expect, test, vi } from 'vitest'
import { messagesSentAt, outlinesIn } from '../../src/renderer/run/request/history.ts'
import { extendRecord } from '../../src/renderer/run/record.ts'
import { lastStepsOf } from '../../src/renderer/run/tail/last-steps.ts'
import { isOutline } from '../../src/shared/log/outline.ts'
import { cardOf } from '../../src/shared/views/summary.ts'
import { call, scene, times } from '../support/scene.ts'

test('a log in outline gives the same figures, and the same requests once its results are filled in', async () => {
  const s = await scene({
    files: Object.fromEntries(times(70, (n) => [`${n}.txt`, `note-${n} costs $& 😀. `.repeat(40)])),
    task: { limits: { context: 16_000, steps: 100, usd: 50, tokens: 10_000_000 } },
    script: times(70, (n) => call('read_file', { path: `${n}.txt` })),
  })
  const { run } = await s.run()
  const whole = extendRecord(undefined, s.events(run))
  const record = extendRecord(undefined, (await s.call('events', { run, after: 0 })).events)
  expect(record.state.steps).toHaveLength(71)
  expect([cardOf(record.state), record.readings]).toEqual([cardOf(whole.state), whole.readings])
  expect(messagesSentAt(record, 5)).not.toEqual(messagesSentAt(whole, 5))

  for (const { step } of whole.state.steps) {
    const seqs = outlinesIn(record, messagesSentAt(record, step))
      .filter(isOutline)
      .map(({ seq }) => seq)
    for (const event of await s.call('wholeEvents', { run, seqs }))
      Object.assign(record.events[event.seq - 1], event)
    expect(messagesSentAt(record, step)).toEqual(messagesSentAt(whole, step))
  }
})

test('wherever a log is cut, its tail gives the last steps as the whole log does', async () => {
  const s = await scene({
    files: { 'a.txt': 'a' },
    script: [call('read_file', { path: 'a.txt' }), call('read_file', { path: 'b.txt' }), call('list_files')],
  })
  const { run } = await s.run()
  const events = s.events(run)
  const { rows, state } = extendRecord(undefined, events)
  for (let cut = 1; cut < events.length; cut++)
    expect(
      lastStepsOf({ card: cardOf(state), traits: state.start.traits, events: events.slice(cut) }),
    ).toEqual(rows.filter(({ type, seq }) => type === 'step' && seq > cut))
})

test('what a screen asks of an ended run takes one replay, and another once its log has gone on', async () => {
  const s = await scene({ script: [call('write_file', { path: 'a.txt', content: 'a' })] })
  const { run } = await s.run()
  const readings = vi.spyOn(s.host.store.log, 'events')
  for (const method of ['summary', 'lookAgain', 'obstacles', 'resumeRoom', 'whyStale'])
    await s.call(method, { run })
  expect(readings.mock.calls.length).toBeLessThan(2)
  const before = s.host.reader.state(run)
  await s.call('undo', { run, unseen: true })
  expect([cardOf(before).changed, (await s.call('summary', { run })).changed]).toEqual([1, 0])
})

test('the Desk is sent only the ended runs that have changed', async () => {
  const s = await scene({ script: [] })
  const [first, second] = [(await s.run()).run, (await s.run()).run]
  const { revision: since, runs } = await s.call('desk', {})
  expect(runs).toHaveLength(2)
  expect(await s.call('desk', { since })).toMatchObject({ runs: [], order: [second, first] })
  await s.call('dismiss', { run: first })
  await s.call('deleteRun', { run: second })
  expect(await s.call('desk', { since })).toMatchObject({
    runs: [{ run: first, dismissed: true }],
    order: [first],
  })
})
