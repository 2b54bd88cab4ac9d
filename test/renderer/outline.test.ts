import { expect, test } from 'vitest'
import { messagesSentAt, outlinesIn } from '../../src/renderer/run/request/history.ts'
import { extendRecord } from '../../src/renderer/run/record.ts'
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
