import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { eventsOfStep, extendRecord, readingOf } from '../../src/renderer/run/record.ts'
import { seriesOf } from '../../src/renderer/run/timeline/series.ts'
import { replay } from '../../src/shared/log/reducer.ts'
import { resolvedTaskSchema } from '../../src/shared/task/task.ts'

const task = resolvedTaskSchema.parse({ name: 'Job', folder: '/folder', prompt: 'Work.' })
const cost = { tokens: 10, usd: 0.01 }

function logOf(steps: { calls: number; retried: boolean; context: number }[]) {
  const bodies = steps.flatMap(({ calls, retried, context }, index) => {
    const step = index + 1
    const attempt = { type: 'attempt.started', reserved: cost, maxTokens: 10 }
    const content = Array.from({ length: calls }, (_, call) => ({
      type: 'call',
      id: `${step}-${call}`,
      name: 'read_file',
      input: {},
    }))
    return [
      ...(retried ? [attempt, { type: 'attempt.failed', error: 'Overloaded', cost }] : []),
      attempt,
      {
        type: 'reply.received',
        step,
        content,
        stop: 'calls',
        cost,
        usage: { input: context, cacheRead: 1, cacheWrite: 0, output: 1 },
      },
      ...content.flatMap((_, call) => [
        { type: 'call.started', step, call },
        { type: 'call.finished', step, call, outcome: 'ok', text: `result ${step}-${call}` },
      ]),
    ]
  })
  return [
    { type: 'run.started', run: 'r', task, system: '', tools: [], traits: {} },
    { type: 'loop.started', opening: 'Work.' },
    ...bodies,
  ].map((body, index) => ({ ...body, v: 1, seq: index + 1, at: index, workedMs: index, hash: '' })) as never[]
}

const logs = fc
  .array(fc.record({ calls: fc.nat(3), retried: fc.boolean(), context: fc.nat(1000) }), {
    minLength: 1,
    maxLength: 30,
  })
  .map(logOf)
const SEEDED = { seed: 1, numRuns: 50 }

test('the meters at any step equal a replay to that step, however the log was paged', async () => {
  await fc.assert(
    fc.property(logs, fc.integer({ min: 1, max: 9 }), (log, pageSize) => {
      let record = extendRecord(undefined, log.slice(0, 1))
      for (let from = 0; from < log.length; from += pageSize)
        record = extendRecord(record, log.slice(from, from + pageSize + 1))
      expect(record).toEqual(extendRecord(undefined, log))
      expect(record.readings).toEqual(
        record.state.steps.map(({ lastSeq }) => readingOf(replay(log, lastSeq))),
      )
    }),
    SEEDED,
  )
})

test('every event is in the raw view of exactly one step', async () => {
  await fc.assert(
    fc.property(logs, (log) => {
      const record = extendRecord(undefined, log)
      expect(record.state.steps.flatMap(({ step }) => eventsOfStep(record, step))).toEqual(log)
    }),
    SEEDED,
  )
})

test('a failed attempt is a row of its own, and each result stays with its call', () => {
  const { rows } = extendRecord(undefined, logOf([{ calls: 2, retried: true, context: 1 }]))
  expect(rows).toMatchObject([
    { type: 'loop.started' },
    { type: 'attempt.failed' },
    { type: 'step', calls: [{ result: { text: 'result 1-0' } }, { result: { text: 'result 1-1' } }] },
  ])
})

test('a thinned chart keeps the peak of the context and the final spend', async () => {
  await fc.assert(
    fc.property(logs, (log) => {
      const { steps } = replay(log)
      const points = seriesOf(steps, 4)
      expect(points.length).toBeLessThanOrEqual(5)
      expect(points.at(-1)).toMatchObject({ step: steps.length, usd: steps.at(-1)?.totalUsd })
      expect(Math.max(...points.map(({ context }) => context))).toBe(
        Math.max(...steps.map(({ context }) => context)),
      )
    }),
    SEEDED,
  )
})
