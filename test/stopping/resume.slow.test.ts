import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { decide, steerRun, stopRun } from '../../src/main/runs/control.ts'
import { resumeRun } from '../../src/main/runs/resume.ts'
import { deliveryOf } from '../../src/shared/views/delivery.ts'
import { call, fresh, say, scene, times, until } from '../support/scene.ts'
import { SHELL, move, put, read, sh, told } from './steps.ts'

const resumed = async (s, run, limits = {}, note?) => (await resumeRun(s.host, run, { limits, note })).done

const COSTLY = { ...fresh({ n: 1 }), outputTokens: 5000 }

test.each([
  ['answered', {}, [say()]],
  ['blocked', {}, [call('report_blocked', { why: 'No login.' })]],
  ['step_limit', { limits: { steps: 1 } }, [read('a')]],
  ['token_limit', { limits: { tokens: 20_000 } }, times(40, (n) => ({ ...COSTLY, ...fresh({ n }) }))],
  ['spend_limit', { limits: { usd: 0.1 } }, times(40, (n) => ({ ...COSTLY, ...fresh({ n }) }))],
  ['time_limit', { limits: { time: '1m' } }, times(3, () => call('wait', { seconds: 25 }))],
  ['repeating', {}, times(3, () => read('a'))],
  ['no_progress', {}, times(8, (n) => read(`no-${n}`))],
  ['no_progress', {}, [move('a', 'b'), move('b', 'c'), move('c', 'd'), move('d', 'a')]],
  ['no_progress', {}, times(3, () => ({ empty: true }))],
  ['policy_violation', {}, times(3, (n) => read(`../${n}`))],
  ['refused', {}, [{ text: 'No.', stop: 'refusal' }]],
  ['error', {}, [{ status: 400, type: 'invalid_request_error' }]],
  ['check_failed', { done_when: [{ files: 'after' }] }, []],
  ['verified', { done_when: [{ unchanged: 'a' }] }, []],
  ['verified', { items: { files: 'a', renamed_to: 'b' } }, [move('a', 'b')]],
])('a run that ended %s hears the note, goes on and keeps its meters', async (reason, task, first) => {
  let replies = [...first]
  const s = await scene({ files: { a: 'x' }, task, script: () => replies.shift() ?? say() })
  const before = await s.run()
  expect(before.reason).toBe(reason)

  replies = [put('after')]
  const asked = s.api.turns.length
  const after = await resumed(s, before.run, { steps: 99, tokens: 9e6, usd: 9, time: '9h' }, 'Go gently.')
  expect(told(s, asked + 1)).toContain('Go gently.')
  expect(after.reason).toBe(after.checked ? 'verified' : 'answered')
  expect([s.exists('after'), s.api.rejected, after.tokens]).toEqual([true, [], s.api.tokens])
})

test('the breakers count afresh, and halt again', async () => {
  const s = await scene({ files: { a: 'x' }, script: () => read('a') })
  expect(await resumed(s, (await s.run()).run)).toMatchObject({ reason: 'repeating', steps: 6 })
})

test('a resume with no room ends as before, and one of a live run or beside another is refused', async () => {
  const s = await scene({
    files: { a: 'x' },
    task: { limits: { steps: 1 } },
    script: [read('a'), call('delete_file', { path: 'a' })],
  })
  const { run } = await s.run()
  expect(await resumed(s, run)).toMatchObject({ reason: 'step_limit', steps: 1 })
  const both = Promise.allSettled(times(2, () => resumed(s, run, { steps: 9 })))
  const { id } = await s.approval()
  await expect(resumed(s, run)).rejects.toThrow(run)
  decide(s.host, id, 'approve')
  expect((await both).map(({ status }) => status).toSorted()).toEqual(['fulfilled', 'rejected'])
})

test('what a person mends between the halt and the resume counts, and is not undone', async () => {
  const s = await scene({
    files: { a: '1', b: '2' },
    task: { items: { files: '*', renamed_to: '^done' } },
    script: [move('a', 'done-a')],
  })
  const { run } = await s.run()
  fs.renameSync(`${s.folder}/b`, `${s.folder}/done-b`)
  expect((await resumed(s, run)).reason).toBe('verified')
  await s.cli('undo', run)
  expect(fs.readdirSync(s.folder)).toEqual(['a', 'done-b'])
})

test('a run is not verified on work that a person has since removed', async () => {
  const s = await scene({
    files: { a: '1', b: '2' },
    task: { limits: { steps: 1 }, items: { files: '*', renamed_to: '^done' } },
    script: [move('a', 'done-a'), move('b', 'done-b')],
  })
  const { run } = await s.run()
  fs.rmSync(`${s.folder}/done-a`)
  expect((await resumed(s, run, { steps: 9 })).reason).toBe('check_failed')
})

test('a staged run goes on in its copy', async () => {
  const s = await scene({
    task: { staged: true, limits: { steps: 1 }, done_when: [{ command: 'test -e a -a -e b' }] },
    script: [put('a'), put('b')],
  })
  const { run } = await s.run()
  expect(s.exists('a')).toBe(false)
  expect(await resumed(s, run, { steps: 9 })).toMatchObject({ reason: 'verified', staged: false })
  expect(fs.readdirSync(s.folder)).toEqual(['a', 'b'])
})

test.each(['stop', 'kill'])('a waiting approval is still there after a %s', async (how) => {
  const s = await scene({ files: { a: 'x' }, script: [call('delete_file', { path: 'a' })] })
  const first = s.launch('run', s.taskFile)
  const { run, preview } = await s.approval()
  if (how === 'kill') first.child.kill('SIGKILL')
  else stopRun(s.host, run)
  await first.done
  const done = resumed(s, run)
  const again = await s.approval()
  expect([again.preview, s.exists('a')]).toEqual([preview, true])
  decide(s.host, again.id, 'approve')
  expect([(await done).ok, s.exists('a'), s.api.turns.length]).toEqual([true, false, 2])
})

test('a note from another process reaches the next step, even one that was to be the last', async () => {
  const s = await scene({
    async script({ n }) {
      if (n < 3) await s.cli('steer', [...s.host.live.keys()][0], `Note ${n}.`)
      return n === 1 ? put('a') : say()
    },
  })
  const { run } = await s.run()
  expect([told(s, 2), told(s, 3)]).toEqual([
    expect.stringContaining('Note 1.'),
    expect.stringContaining('Note 2.'),
  ])
  expect((await s.cli('steer', run, 'Too late.')).code).toBe(2)
})

test('a note counts as told only once the model has answered a request that held it', async () => {
  const s = await scene({
    task: { limits: { steps: 1 } },
    async script({ n }) {
      if (n > 1) return say()
      const [run] = s.host.live.keys()
      steerRun(s.host, run, 'Mind the dates.')
      await until(() => s.host.reader.state(run).notes.length > 0)
      live = (await s.call('summary', { run })).left
      return put('a')
    },
  })
  let live = ''
  const { run, left } = await s.run()
  const exported = async () => (await s.call('exportRun', { run, format: 'html' })).text
  expect(live).toContain('1 note of yours not yet delivered')
  expect(left).toContain('1 note of yours never delivered')
  expect(await exported()).toContain('Your note was never delivered')

  expect((await resumed(s, run, { steps: 5 })).left).not.toContain('note')
  expect(told(s, 2)).toContain('Mind the dates.')
  expect(await exported()).toContain('You told the model')
  const state = s.host.reader.state(run)
  expect(deliveryOf(state, { type: 'note.added', seq: state.noteSeqs[0] }, 1)).toBe('waiting')
})

test.each([false, true])(
  'a note sent in the instant that the run ends shows as never delivered, and a resume delivers it (separately: %s)',
  async (separately) => {
    const s = await scene({
      files: { 'a.txt': 'a' },
      task: {
        prompt: separately ? 'Enter {item}.' : 'Enter them.',
        staged: true,
        items: { separately, files: '*.txt', fields: { word: 'text' }, table: 'words.csv' },
      },
      script: [call('record_item', { item: 'a.txt', values: { word: 'a' } }), say()],
    })
    const live = await s.start()
    live.journal.onEvent(
      ({ type }) => type === 'staging.applied' && steerRun(s.host, live.id, 'Mind the dates.'),
    )
    expect(await live.done).toMatchObject({
      reason: 'verified',
      left: '1 note of yours never delivered to the model.',
    })
    expect((await resumed(s, live.id)).left).toBe('Nothing.')
    expect(told(s, 2)).toContain('Mind the dates.')
  },
)

test('daily_usd holds over processes that run at once', async () => {
  const names = times(3, (n) => `job-${n}`)
  const s = await scene({
    settings: { daily_usd: 0.6 },
    script: (turn) => ({ ...fresh(turn), outputTokens: 3000 }),
  })
  const task = JSON.parse(fs.readFileSync(s.taskFile, 'utf8'))
  for (const folder of names) {
    fs.mkdirSync(`${s.root}/${folder}`)
    fs.writeFileSync(`${s.root}/${folder}.json`, JSON.stringify({ ...task, folder }))
  }
  const runs = await Promise.all(names.map((name) => s.cli('run', `${name}.json`, '--json')))
  expect(runs.map(({ summary }) => summary.reason)).toEqual(times(3, () => 'spend_limit'))
  expect(s.api.usd).toBeLessThanOrEqual(0.6)
  expect(s.api.usd).toBeGreaterThan(0.45)
})

test('daily_usd forgets what was spent over 24 hours ago', async () => {
  const s = await scene({
    settings: { daily_usd: 0.2 },
    script: (turn) => ({ ...fresh(turn), outputTokens: 3000 }),
  })
  const { run, steps, detail } = await s.run()
  expect(detail).toMatch(/daily|24 hours/)
  s.clock.advance(25 * 3_600_000)
  expect((await resumed(s, run)).steps).toBeGreaterThan(steps)
})

test('time that the process spent asleep is not working time', async () => {
  const asleepMs = 4000
  const s = await scene({
    task: { permissions: SHELL },
    script: [sh('touch begun; until test -e woken; do sleep 0.05; done')],
  })
  const { child, done } = s.launch('run', s.taskFile, '--json')
  await until(() => s.exists('begun'))
  child.kill('SIGSTOP')
  await sleep(asleepMs)
  fs.writeFileSync(`${s.folder}/woken`, '')
  child.kill('SIGCONT')
  const { summary } = await done
  const elapsedMs = Date.parse(summary.ended_at) - Date.parse(summary.started_at)
  expect(elapsedMs - summary.worked_ms).toBeGreaterThan(asleepMs - 1000)
})
