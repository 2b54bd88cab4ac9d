// A person saves in the moment between Nightdesk's look at a file and its replacing or removing it.
import fs from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { workFolderOf } from '../../src/shared/log/selectors.ts'
import { withEndedRun } from '../../src/main/runs/reopen.ts'
import { Scanner } from '../../src/main/snapshots/scanner.ts'
import { call, write } from '../support/scene.ts'
import { serve } from '../support/server.ts'
import { freeScene, names, put, stagedFor } from './trees.ts'

/** Calls `act` as each scan ends, with the folder and what was scanned. */
function afterScans(act) {
  const scan = Reflect.get(Scanner.prototype, 'scan')
  const spy = vi.spyOn(Scanner.prototype, 'scan').mockImplementation(async function (watch, options) {
    const changes = await scan.call(this, watch, options)
    act(this.root, watch)
    return changes
  })
  onTestFinished(() => spy.mockRestore())
}

test.each([
  ['write_file', { content: 'model' }],
  ['edit_file', { old: 'text', new: 'model' }],
  ['delete_file', {}],
])('%s leaves a file that was saved after its snapshot, and so does an undo', async (tool, input) => {
  const s = await freeScene({ files: { a: 'old text' }, script: [call(tool, { path: 'a', ...input })] })
  let scans = 0
  afterScans((root, watch) => watch !== 'folder' && ++scans === 1 && write(root, { a: 'new text' }))
  const { run } = await s.run()
  expect(s.resultsOf(1)[0].text).toContain('Someone has just saved a')
  await s.call('undo', { run, unseen: true })
  expect(s.read('a')).toBe('new text')
})

test('a download leaves a file that was saved while it was on its way', async () => {
  const { url } = await serve(() => (write(s.folder, { a: 'mine' }), { body: 'vendor' }))
  const script = [call('http_request', { url, save_to: 'a' })]
  const s = await freeScene({ files: { a: 'old' }, task: { network: [{ url }] }, script })
  const { run } = await s.run()
  expect(s.read('a')).toBe('mine')
  expect(s.resultsOf(1)[0].text).toContain('Someone has just saved a')
  await s.call('undo', { run, unseen: true })
  expect(s.read('a')).toBe('mine')
})

test.each([
  ['replace', { a: 'old' }, 3],
  ['remove', {}, 2],
])('an undo does not %s a file that was saved after its last scan', async (_, files, lastScan) => {
  const s = await freeScene({ files, script: [put('a', 'model')] })
  const { run } = await s.run()
  let scans = 0
  afterScans((root) => ++scans === lastScan && write(root, { a: 'mine!' }))
  expect(names((await s.call('undo', { run, unseen: true })).conflicts)).toEqual(['a'])
  expect(s.read('a')).toBe('mine!')
})

test('what a killed undo replaced is kept, though the file was saved again since', async () => {
  const s = await freeScene({ files: { a: 'old' }, script: [put('a', 'newer')] })
  const { run } = await s.run()
  const { changes } = await s.call('undo', { run })
  await withEndedRun(s.host, run, (journal) =>
    journal.record({ type: 'restore.started', purpose: 'undo', changes }),
  )
  write(s.folder, { a: 'newest' })
  const { hash } = (await s.call('kept', { run })).find(({ why }) => why === 'undo')
  expect(s.read((await s.call('restoreKept', { run, path: 'a', hash })).path)).toBe('newer')
})

test('a staged copy cannot be saved into between the last look at it and its removal', async () => {
  const s = await freeScene({ task: stagedFor(1), script: [put('a', 'model')] })
  const { run } = await s.run()
  const copy = workFolderOf(s.host.reader.state(run))
  const wasOpen = []
  afterScans((_, watch) => watch === 'folder' && wasOpen.push(fs.existsSync(copy)))
  await s.call('apply', { run, unseen: true })
  expect(wasOpen).toEqual([true, false])
  expect(fs.readdirSync(`${s.home}/work`)).toEqual([])
})

test('an apply that was killed while closing the copy still brings a hand edit over', async () => {
  const s = await freeScene({ task: stagedFor(1), script: [put('a', 'model')] })
  const { run } = await s.run()
  const copy = workFolderOf(s.host.reader.state(run))
  write(copy, { b: 'mine' })
  fs.renameSync(copy, `${copy}-closing`)
  await s.call('apply', { run, unseen: true })
  expect(['a', 'b'].map(s.read)).toEqual(['model', 'mine'])
})

test('a verified run does not read as verified while its work is undone', async () => {
  const s = await freeScene({ task: { done_when: [{ files: 'a' }] }, script: [put('a', 'model')] })
  const { run } = await s.run()
  await s.call('undo', { run, unseen: true })
  expect(await s.call('runs')).toMatchObject([{ undone: true, left: expect.stringContaining('undone') }])
  expect((await s.cli('runs')).stdout).toMatch(/ Undone /)
  await s.call('undo', { run, toStep: 1, unseen: true })
  expect(await s.call('runs')).toMatchObject([{ undone: false, left: 'Nothing.' }])
})
