import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { decide, steerRun, stopRun } from '../../src/main/runs/control.ts'
import { forkRun } from '../../src/main/runs/fork.ts'
import { undoRun } from '../../src/main/runs/restore.ts'
import { SHELL, move, put, read, sh, together } from '../stopping/steps.ts'
import { call, say, scene, times, until } from '../support/scene.ts'
import { eventsOf, resumed } from './reading.ts'

const scans = (count) => Object.fromEntries(times(count, (n) => [`scan-${n}`, `weight ${n}`]))
const numberOf = ({ body }) => Number(body.messages[0].content[0].text.match(/<<scan-(\d+)>>/)[1])
const rename = (n) => move(`scan-${n}`, `done-${n}`)
const clerk = (n, step) => [read(`scan-${n}`), rename(n)][step - 1] ?? say()
const BLOCKED = call('report_blocked', { why: 'No login.' })

/** `script` is a function of the item's number and its own step. */
function separately(count, script, { items = {}, limits = {}, files = {}, beside = {}, ...task } = {}) {
  return scene({
    files: { ...scans(count), ...files },
    beside,
    task: {
      prompt: 'Do <<{item}>>.',
      items: { files: 'scan-*', renamed_to: '^done-', separately: true, ...items },
      // A wait for a share of the budget runs the fake clock on.
      limits: { time: '900h', stall: '900h', ...limits },
      ...task,
    },
    script: (turn) => script(numberOf(turn), (turn.body.messages.length + 1) / 2),
  })
}

const contentsOf = ({ folder }) =>
  Object.fromEntries(
    fs
      .readdirSync(folder, { withFileTypes: true })
      .map((entry) => [
        entry.name,
        entry.isFile() ? fs.readFileSync(path.join(folder, entry.name), 'utf8') : 'a folder',
      ]),
  )

test.each([
  ['repeating', () => read('scan-2')],
  ['step_limit', (step) => put(`note-${step}`)],
  ['blocked', () => BLOCKED],
  ['check_failed', () => say()],
  ['refused', () => ({ text: 'No.', stop: 'refusal' })],
  ['no_progress', () => ({ ...read('scan-2'), outputTokens: 200_000 })],
])('an item is set aside as %s while the others go on, and is tried again on resume', async (reason, bad) => {
  let isMended = false
  const s = await separately(6, (n, step) => (n === 2 && !isMended ? bad(step) : clerk(n, step)))
  const summary = await s.run()
  expect(summary).toMatchObject({
    reason: 'check_failed',
    items: { done: 5 },
    set_aside: [{ item: 'scan-2', reason }],
  })

  isMended = true
  const asked = s.api.turns.length
  expect(await resumed(s, summary.run)).toMatchObject({ reason: 'verified', set_aside: [] })
  expect(s.api.turns.slice(asked).map(numberOf)).toEqual([2, 2, 2])
})

test('an item that a person finishes before a resume is not given to the model again', async () => {
  const s = await separately(3, (n, step) => (n === 2 ? BLOCKED : clerk(n, step)))
  const { run } = await s.run()
  fs.renameSync(`${s.folder}/scan-2`, `${s.folder}/done-by-hand`)
  const asked = s.api.turns.length
  expect(await resumed(s, run)).toMatchObject({ reason: 'verified', items: { done: 3 }, set_aside: [] })
  expect(s.api.turns).toHaveLength(asked)
})

test('an output that fails its schema is sent back, and set aside if it stays wrong', async () => {
  const s = await separately(
    3,
    (n, step) => (n === 3 && step > 1 ? say() : put(`out/scan-${n}.json`, n === 1 || step > 1 ? '1' : '"x"')),
    {
      items: { renamed_to: undefined, produces: 'out/{name}.json' },
      beside: { 'schema.json': '{"type": "number"}' },
      done_when: [{ files: 'out/*.json', schema: 'schema.json' }],
    },
  )
  expect(await s.run()).toMatchObject({ reason: 'check_failed', set_aside: [{ item: 'scan-3' }] })
  expect(s.read('out/scan-2.json')).toBe('1')
})

test('five in a row halt the run, and a resume gets past them', async () => {
  const s = await separately(9, (n) => (n <= 5 ? BLOCKED : rename(n)), { items: { parallel: 1 } })
  const { run, ...summary } = await s.run()
  expect(summary).toMatchObject({ reason: 'blocked', steps: 5 })
  expect((await resumed(s, run)).items.done).toBe(4)
})

test('waiting for a person frees the slot and is not working time', async () => {
  const s = await separately(4, clerk, {
    items: { parallel: 1 },
    limits: { time: '1h' },
    permissions: { ask: ['move_file(scan-1)'] },
  })
  const run = await s.start()
  const { id } = await s.approval()
  await until(() => eventsOf(s, run.id, 'loop.ended').length === 3)
  s.clock.advance(8 * 3_600_000)
  decide(s.host, id, 'approve')
  expect(await run.done).toMatchObject({ reason: 'verified', worked_ms: 0 })
})

test('an answer is recorded at once, and its item goes ahead of those not yet begun', async () => {
  const slow = Promise.withResolvers()
  const script = (n, step) => (n === 2 ? slow.promise.then(() => clerk(n, step)) : clerk(n, step))
  const s = await separately(3, script, {
    items: { parallel: 1 },
    permissions: { ask: ['move_file(scan-1)'] },
  })
  const run = await s.start()
  decide(s.host, (await s.approval()).id, 'approve')
  await until(() => eventsOf(s, run.id, 'approval.decided').length === 1)
  expect(s.host.reader.cards()).toMatchObject([{ status: 'running' }])
  slow.resolve()
  await run.done
  expect(eventsOf(s, run.id, 'loop.ended').map(({ loop }) => loop)).toEqual(['scan-2', 'scan-1', 'scan-3'])
})

test.each([
  ['steps', 7, 'step_limit'],
  ['tokens', 60_000, 'token_limit'],
  ['usd', 0.4, 'spend_limit'],
])('parallel items never pass the cap on %s, even while one waits', async (cap, most, reason) => {
  const s = await separately(16, (n, step) => ({ ...clerk(n, step), outputTokens: 3000 }), {
    items: { parallel: 8 },
    limits: { [cap]: most },
    permissions: { ask: ['read_file(scan-1)'] },
  })
  const summary = await s.run()
  expect(summary.reason).toBe(reason)
  const used = { steps: s.api.turns.length, tokens: s.api.tokens, usd: s.api.usd }[cap]
  expect(used).toBeLessThanOrEqual(most)
  expect(used).toBeGreaterThan(most * 0.7)
})

test.each(['stopped', 'interrupted'])('a run that is %s resumes with only what is left', async (reason) => {
  let isStalling = true
  const s = await separately(10, (n, step) => (n > 3 && isStalling ? { fault: 'stall' } : clerk(n, step)))
  const { child, done } = s.launch('run', s.taskFile)
  await until(() => s.api.turns.filter((turn) => numberOf(turn) > 3).length === 4)
  const [{ run }] = s.host.reader.cards()
  if (reason === 'stopped') stopRun(s.host, run)
  else child.kill('SIGKILL')
  await done
  expect(s.host.reader.cards()[0]).toMatchObject({ reason, items: { done: 3 } })

  isStalling = false
  const asked = s.api.turns.length
  expect(await resumed(s, run)).toMatchObject({ reason: 'verified', steps: 30 })
  expect(Math.min(...s.api.turns.slice(asked).map(numberOf))).toBe(4)
  expect(s.api.rejected).toEqual([])
})

test('--first tries a few, forecasts the rest, and a resume does them', async () => {
  const s = await separately(8, clerk)
  const { summary } = await s.cli('run', s.taskFile, '--first', '2', '--json')
  expect(summary).toMatchObject({ reason: 'stopped', items: { done: 2 } })
  expect(summary.detail).toContain('the 6 items left should cost about')
  expect(s.host.reader.cards()[0].forecast.steps).toBe(18)
  expect(await resumed(s, summary.run)).toMatchObject({ reason: 'verified', steps: 24 })
})

test('a note reaches the open item and every later one', async () => {
  const s = await separately(
    3,
    (n, step) => {
      if (n === 1 && step === 1) steerRun(s.host, s.host.reader.cards()[0].run, 'Use kilos.')
      return clerk(n, step)
    },
    { items: { parallel: 1 } },
  )
  await s.run()
  expect(s.api.turns.map(({ raw }) => raw.includes('Use kilos.'))).toEqual([false, ...times(8, () => true)])
})

const enter = (n) => call('edit_file', { path: 'index', old: 'END', new: `${n}\nEND` })

test.each([
  ['file tools', (n) => together(put(`out/deep/${n}`), enter(n), rename(n))],
  ['one shared file', (n) => together(enter(n), put(`out/${n}`), rename(n))],
  ['commands', (n) => sh(`mkdir -p out; echo ${n} >> index; sleep 0.0${n % 4}; mv scan-${n} done-${n}`)],
  ['both', (n) => (n % 2 ? together(put(`out/${n}`), enter(n), rename(n)) : sh(`mv scan-${n} done-${n}`))],
])('parallel items that use %s lose nothing, and one undo takes it all back', async (kind, script) => {
  const s = await separately(16, (n, step) => (step === 1 ? script(n) : say()), {
    items: { parallel: 8 },
    files: { index: 'END\n' },
    permissions: SHELL,
  })
  const before = contentsOf(s)
  const { run, reason } = await s.run()
  expect(reason).toBe('verified')
  expect(s.read('index').match(/\d+/g)).toHaveLength(kind === 'both' ? 8 : 16)
  expect(eventsOf(s, run, 'files.changed').filter(({ by }) => by !== 'run')).toEqual([])
  await undoRun(s.host, run, {})
  expect(contentsOf(s)).toEqual(before)
})

test("a fork does not repeat another item's call that was in flight", async () => {
  const s = await separately(
    2,
    async (n, step) => {
      if (step > 1) return rename(n)
      if (n === 1)
        return sh('echo once >> effects; timeout 5 sh -c "until [ -e done-2 ]; do sleep 0.05; done"')
      await until(() => s.exists('effects'))
      return rename(2)
    },
    { permissions: SHELL },
  )
  const { run } = await s.run()
  const fork = await forkRun(s.host, run, { atStep: 2, folder: path.join(s.root, 'fork') })
  expect((await fork.done).reason).toBe('verified')
  expect(eventsOf(s, fork.id, 'call.started').filter(({ step }) => step === 1)).toHaveLength(1)
})
