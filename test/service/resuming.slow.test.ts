import fs from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { awaitsService } from '../../src/main/runs/interrupted.ts'
import { resumeRun } from '../../src/main/runs/resume.ts'
import { keepResuming } from '../../src/main/service/resuming.ts'
import { call, fresh, scene, until } from '../support/scene.ts'

const ASKS = call('delete_file', { path: 'a' })
const BY_SERVICE = { by: 'service' } as const

async function interrupt(s, live) {
  await s.approval()
  live.halt({ reason: 'interrupted', detail: 'The power went.' })
  await live.done
  return live.id
}

async function interrupted({ task = {}, script = [ASKS] } = {}) {
  const s = await scene({ files: { a: '1' }, task: { resume_interrupted: true, ...task }, script })
  return { s, run: await interrupt(s, await s.start()) }
}

test('the service resumes a run three times, and a person still can', async () => {
  const { s, run } = await interrupted()
  for (let n = 0; n < 3; n++) await interrupt(s, await resumeRun(s.host, run, BY_SERVICE))
  await expect(resumeRun(s.host, run, BY_SERVICE)).rejects.toThrow('no longer')
  const halts = s.host.store.pages.after(0).filter(({ event }) => event === 'halted')
  expect(halts[2].text).toContain('The service resumes it')
  expect(halts[3].text).toContain('resumed it 3 times, and will not again')
  await interrupt(s, await resumeRun(s.host, run))
  expect(awaitsService(s.host.store, run)).toBe(false)
  expect(await s.call('summary', { run })).toMatchObject({ resumed_by_service: 3 })
  const resumes = s.events(run).filter(({ type }) => type === 'run.resumed')
  expect(resumes.map(({ by }) => by)).toEqual(['service', 'service', 'service', undefined])
})

test.for([
  ['dismissed it', (s, run) => s.call('dismiss', { run })],
  ['stopped it', (s, run) => s.call('stop', { run })],
  ['undone it, even with nothing to undo', (s, run) => s.call('undo', { run, unseen: true })],
  ['run its task again', (s) => s.run()],
])('not after a person has %s', async ([, act]) => {
  const { s, run } = await interrupted()
  expect(awaitsService(s.host.store, run)).toBe(true)
  await act(s, run)
  await expect(resumeRun(s.host, run, BY_SERVICE)).rejects.toThrow('no longer')
})

test('not unless the task asks, nor after any other ending', async () => {
  const unasked = await interrupted({ task: { resume_interrupted: false } })
  expect(awaitsService(unasked.s.host.store, unasked.run)).toBe(false)
  const s = await scene({ task: { resume_interrupted: true, limits: { steps: 1 } }, script: fresh })
  expect(awaitsService(s.host.store, (await s.run()).run)).toBe(false)
})

test('of two services, one resumes it', async () => {
  const { s, run } = await interrupted()
  const tries = await Promise.allSettled([1, 2].map(() => resumeRun(s.host, run, BY_SERVICE)))
  expect(tries.filter(({ status }) => status === 'fulfilled')).toHaveLength(1)
})

test.for([
  ['service', 1],
  [undefined, 0],
])('resumed by %s, it has %i tries at the boundary against it', async ([by, tries]) => {
  const { s, run } = await interrupted({ script: [call('read_file', { path: '../task.json' }), ASKS] })
  const { journal } = await resumeRun(s.host, run, { by })
  expect(journal.state.boundaryTries).toHaveLength(tries)
})

test('a refused resume pages once, and is tried again later', async () => {
  const { s, run } = await interrupted()
  const { store } = s.host
  const seen = store.pages.lastId()
  fs.renameSync(s.folder, `${s.folder}.away`)
  let now = s.clock.now()
  const clock = { ...s.clock, now: () => now }
  onTestFinished(keepResuming({ ...s.host, clock }, (id) => resumeRun(s.host, id, BY_SERVICE), 10))

  const page = await until(() => store.pages.after(seen)[0])
  expect(page.text).toMatch(/could not be resumed\n.*is not there/)
  fs.renameSync(`${s.folder}.away`, s.folder)
  now += 61_000
  await until(() => s.events(run).some(({ by }) => by === 'service'))
  expect(store.pages.after(seen).filter(({ event }) => event === 'halted')).toHaveLength(1)
})
