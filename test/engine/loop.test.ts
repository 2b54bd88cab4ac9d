import { describe, expect, test } from 'vitest'
import { decide, stopRun } from '../../src/main/runs/control.ts'
import { call, fresh, scene, times, until, write } from '../support/scene.ts'

test('the meters equal the bill, and most input is read from the cache', async () => {
  const s = await scene({ script: times(30, (n) => ({ ...fresh({ n }), inUs: n % 2 === 0 })) })
  const summary = await s.run()
  expect(summary).toMatchObject({
    reason: 'answered',
    ok: true,
    steps: 31,
    tokens: s.api.tokens,
    answer: 'Done.',
  })
  expect(summary.usd).toBeCloseTo(s.api.usd, 7)
  expect(s.api.cachedTokens / s.api.inputTokens).toBeGreaterThan(0.9)
})

test('the cache survives a step with more calls than the API looks back over', async () => {
  const s = await scene({ script: [fresh({ n: 0 }), { calls: times(30, (n) => fresh({ n }).calls[0]) }] })
  const { run } = await s.run()
  expect(s.host.reader.state(run).steps[2].cached).toBe(s.api.turns[1].tokens)
})

test.each([
  [3, 'answered'],
  [2, 'step_limit'],
])('a job of three steps with a limit of %i ends %s', async (steps, reason) => {
  const s = await scene({ task: { limits: { steps } }, script: [fresh({ n: 1 }), fresh({ n: 2 })] })
  expect(await s.run()).toMatchObject({ reason, steps })
  expect(s.read('out/file-2.txt')).toBe('line 2')
})

test('thinking and effort are asked for, but thinking not of a model that is not known to take it', async () => {
  const known = await scene({ task: { effort: 'low' } })
  await known.run()
  expect(known.api.turns[0].body).toMatchObject({
    thinking: { display: 'summarized' },
    output_config: { effort: 'low' },
  })
  const local = await scene({ task: { model: 'local-7b' } })
  await local.run()
  expect(local.api.turns[0].body).not.toHaveProperty('thinking')
})

test('a lone surrogate from the model is mended before it is stored or sent back', async () => {
  const s = await scene({ script: [{ text: 'half \ud83d of a pair', ...fresh({ n: 1 }) }] })
  expect((await s.run()).reason).toBe('answered')
  expect(s.api.turns[1].raw).toContain('half \ufffd of a pair')
})

describe('time', () => {
  test('runs out in the middle of a reply, whose reservation stays spent', async () => {
    const s = await scene({ task: { limits: { time: '1m' } }, script: [{ fault: 'stall' }] })
    const run = await s.start()
    await until(() => s.api.turns.length === 1)
    s.clock.advance(60_000)
    const summary = await run.done
    expect(summary.reason).toBe('time_limit')
    expect(summary.usd).toBeGreaterThan(s.api.usd)
  })

  test('stands still while a person is awaited', async () => {
    const s = await scene({
      files: { a: '1' },
      task: { limits: { time: '1m' } },
      script: [call('delete_file', { path: 'a' })],
    })
    const run = await s.start()
    const { id } = await s.approval()
    s.clock.advance(3_600_000)
    decide(s.host, id, 'approve')
    expect(await run.done).toMatchObject({ reason: 'answered', worked_ms: 0 })
  })

  test('a reply that goes quiet is tried again', async () => {
    const s = await scene({ task: { limits: { stall: '10s' } }, script: [{ fault: 'stall' }] })
    const run = await s.start()
    await until(() => s.host.store.mailbox.drafts(run.id)[0]?.thinking.includes('Thinking'))
    s.clock.advance(10_000)
    expect((await run.done).reason).toBe('answered')
    expect(s.events(run.id).find(({ type }) => type === 'attempt.failed').error).toMatch(/nothing for 10s/)
    expect(s.host.store.mailbox.drafts(run.id)).toEqual([])
  })
})

describe('approvals', () => {
  const EDIT = {
    files: { 'a.txt': 'first\n' },
    task: { permissions: { allow: ['write_file'], ask: ['write_*'] } },
    script: [call('write_file', { path: 'a.txt', content: 'agent\n' })],
  }

  test('one is decided once, and a denial reaches the model with its reason', async () => {
    const s = await scene(EDIT)
    const run = await s.start()
    const { id } = await s.approval()
    decide(s.host, id, 'deny', 'keep it')
    expect(() => decide(s.host, id, 'approve')).toThrow(/already decided/)
    expect(await run.done).toMatchObject({
      reason: 'answered',
      ok: false,
      flags: [{ kind: 'denied', step: 1 }],
    })
    expect(s.resultsOf(1)[0]).toMatchObject({ isError: true, text: expect.stringContaining('keep it') })
    expect(s.read('a.txt')).toBe('first\n')
  })

  test('one lapses when the file that it showed has changed', async () => {
    const s = await scene(EDIT)
    const run = await s.start()
    const first = await s.approval()
    write(s.folder, { 'a.txt': 'by hand\n' })
    decide(s.host, first.id, 'approve')
    const second = await s.approval()
    expect([second.preview.text, s.read('a.txt')]).toEqual([expect.stringContaining('-by hand'), 'by hand\n'])
    decide(s.host, second.id, 'approve')
    expect([(await run.done).ok, s.read('a.txt')]).toEqual([true, 'agent\n'])
  })

  test('a stop leaves a waiting call undone', async () => {
    const s = await scene(EDIT)
    const run = await s.start()
    const { id } = await s.approval()
    stopRun(s.host, run.id)
    expect((await run.done).reason).toBe('stopped')
    expect(() => decide(s.host, id, 'approve')).toThrow(/No request/)
    expect(s.read('a.txt')).toBe('first\n')
  })

  test('deny beats ask and allow, and a rule that names no tool is refused', async () => {
    const s = await scene({
      ...EDIT,
      task: { permissions: { ...EDIT.task.permissions, deny: ['write_file'] } },
    })
    expect(await s.run()).toMatchObject({ ok: false, flags: [{ kind: 'boundary' }] })
    const typo = await scene({ task: { permissions: { deny: ['delete_files'] } } })
    await expect(typo.start()).rejects.toThrow(/delete_files/)
  })
})
