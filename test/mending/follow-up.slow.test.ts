import fs from 'node:fs'
import { expect, test } from 'vitest'
import { call, say, times, write } from '../support/scene.ts'
import { move, put, read, together } from '../stopping/steps.ts'
import { mending } from './mend.ts'

const files = { 'a.txt': 'Total 12' }
const RENAMED = { files: '*.txt', renamed_to: '^done' }
const FIELDS = { files: '*.txt', fields: { total: 'number' } }
const renaming = [together(read('a.txt'), move('a.txt', 'done.txt')), say()]
const recording = [read('a.txt'), call('record_item', { item: 'a.txt', values: { total: 12 } })]

test.each([
  [RENAMED, renaming],
  [{ ...RENAMED, separately: true }, renaming],
  [FIELDS, recording],
  [{ ...FIELDS, separately: true }, recording],
  [{ files: '*.jpg', only_new: true }, []],
])('with the items %j, a follow-up is heard, takes its steps and is checked', async (items, first) => {
  const s = await mending(first, { files, task: { items } })
  const { run, reason } = await s.run()
  expect(reason).toBe('verified')
  const after = await s.resume(
    run,
    { note: 'Write seven notes.' },
    times(7, (n) => put(`${n}.md`)),
  )
  expect(JSON.stringify(s.lastRequest())).toContain('Write seven notes.')
  expect([after.reason, s.exists('7.md')]).toEqual(['verified', true])
  expect(s.events(run).at(-2).type).toMatch(/checks.finished|doubts.found/)

  const cut = await s.resume(run, { note: 'More.', limits: { steps: after.steps + 1 } }, [put('8.md')])
  expect(cut.reason).toBe('step_limit')
  await s.resume(run, { limits: { steps: 99 } }, [put('9.md')])
  expect(s.exists('9.md')).toBe(true)
})

test('a follow-up that spoils an item is not verified', async () => {
  const s = await mending(renaming, { files, task: { items: { ...RENAMED, separately: true } } })
  const { run } = await s.run()
  expect((await s.resume(run, { note: 'Go.' }, [move('done.txt', 'b.txt')])).reason).toBe('check_failed')
})

test('a moved folder is resumed, forked, remembered and undone where it is now, under the same rules', async () => {
  const s = await mending(renaming, { files: { ...files, 'keep.md': 'Mine' } })
  s.edit({ items: { ...RENAMED, only_new: true }, protect: [`${s.folder}/keep.md`] })
  const { run } = await s.run()
  const [moved, other] = [`${s.root}/moved (1)`, `${s.root}/other`]
  write(other, { 'done.txt': 'Another total', 'keep.md': 'Not mine' })
  await expect(s.call('relocate', { run, folder: other })).rejects.toThrow(/still at/)
  fs.renameSync(s.folder, moved)
  await expect(s.call('undo', { run, unseen: true })).rejects.toThrow(`nightdesk relocate ${run}`)
  await expect(s.call('relocate', { run, folder: other })).rejects.toThrow(/not this run's folder/)
  const lease = s.host.store.leases.claim('another', moved)
  await expect(s.call('relocate', { run, folder: moved })).rejects.toThrow(/in use by run another/)
  lease.release()
  await s.call('relocate', { run, folder: moved })

  const steps = [read('keep.md'), put('keep.md'), put('new.md')]
  expect((await s.resume(run, { note: 'Go.' }, steps)).folder).toBe(moved)
  await s.reload(run, steps, { note: 'Again.' })
  expect(fs.readFileSync(`${moved}/keep.md`, 'utf8')).toBe('Mine')
  const fork = await s.fork(run, 1, 'fork', steps)
  expect(fs.readFileSync(`${fork.folder}/keep.md`, 'utf8')).toBe('Mine')

  s.edit({ folder: moved, protect: [] })
  expect((await s.run()).items.total).toBe(0)
  await s.call('undo', { run, unseen: true })
  expect(fs.readdirSync(moved)).toEqual(['a.txt', 'keep.md'])
})

test('globs that name the folder by any path hold after it has moved', async () => {
  const names = ['a', 'b', 'c', 'd', 'e']
  const s = await mending([], { files: Object.fromEntries(names.map((name) => [name, 'Mine'])) })
  fs.symlinkSync(s.root, `${s.root}/link`)
  s.edit({
    protect: ['../folder/a', `${s.root}/link/folder/b`, './c'],
    append_only: [String.raw`..\folder\d`],
    permissions: { deny: ['write_file(./../folder/e)'] },
  })
  const { run } = await s.run()
  const moved = `${s.root}/moved`
  fs.renameSync(s.folder, moved)
  await s.call('relocate', { run, folder: moved })
  const steps = [together(...names.map((name) => read(name))), together(...names.map((name) => put(name)))]
  await s.resume(run, { note: 'Go.' }, steps)
  await s.reload(run, steps, { note: 'Again.' })
  expect(names.filter((name) => fs.readFileSync(`${moved}/${name}`, 'utf8') !== 'Mine')).toEqual([])

  s.edit({ protect: ['../elsewhere/a'] })
  const { warnings } = await s.call('previewReload', { run })
  expect(warnings).toContain(`The protect pattern ../elsewhere/a matches no file in ${moved}.`)
})

test("a fork keeps its rules and checks when its parent's folder has gone", async () => {
  const s = await mending([], { files: { a: 'Mine', b: 'Mine', c: 'Mine' } })
  s.edit({ protect: [`${s.folder}/a`, '../folder/b'], done_when: [{ unchanged: `${s.folder}/c` }] })
  const { run } = await s.run()
  const early = await s.fork(run, 1, 'early')
  fs.rmSync(s.folder, { recursive: true })
  const steps = [together(...['a', 'b', 'c'].map((name) => put(name)))]
  const late = await s.fork(run, 0, 'late', steps)
  const note = { note: 'Go.' }
  const ends = [late, await s.resume(early.run, note, steps), await s.reload(late.run, steps, note)]
  for (const { folder, reason } of ends) {
    expect(['a', 'b'].map((name) => fs.readFileSync(`${folder}/${name}`, 'utf8'))).toEqual(['Mine', 'Mine'])
    expect(reason).toBe('check_failed')
  }
})

test('a staged run is applied in its moved folder, and its task file moves with it', async () => {
  const s = await mending([put('b')], {
    beside: { 'one/in/a': 'x', 'one/task.json': '{"folder":"in","prompt":"Do.","staged":true}' },
  })
  const { run } = await s.call('startTask', { path: `${s.root}/one/task.json` })
  await s.host.live.get(run).done
  fs.renameSync(`${s.root}/one`, `${s.root}/two`)
  await s.call('relocate', { run, folder: `${s.root}/two/in` })
  expect(await s.call('previewReload', { run })).toMatchObject({
    file: `${s.root}/two/task.json`,
    changes: [],
    kept: [],
  })
  await s.call('apply', { run, unseen: true })
  expect(fs.readdirSync(`${s.root}/two/in`)).toEqual(['a', 'b'])
})
