// A person renames, moves, edits or deletes the run's files afterwards. No file may come to be there twice.
import { expect, test } from 'vitest'
import { resumeRun } from '../../src/main/runs/resume.ts'
import { call, say, write } from '../support/scene.ts'
import { freeScene, put } from './trees.ts'

const move = (from, to) => call('move_file', { from, to })
const RENAMES = [move('a.txt', 'done-a.txt'), move('b.txt', 'done-b.txt')]
const HALT = call('report_blocked', { why: 'No light.', needs: 'A lamp.' })

async function ended(script = RENAMES, task = {}) {
  const s = await freeScene({
    files: { 'a.txt': 'paper a', 'b.txt': 'paper b' },
    task: { items: { files: '*.txt', renamed_to: '^done-' }, ...task },
    script,
  })
  const { run } = await s.run()
  return {
    ...s,
    run,
    runAgain: () => s.run(),
    act: (method, input = {}) => s.call(method, { run, unseen: true, ...input }),
    summary: () => s.call('summary', { run }),
    files: () =>
      Object.keys(s.tree())
        .filter((name) => name.endsWith('.txt'))
        .toSorted(),
  }
}

const HAND_EDITS = [
  ['renamed', 'mv FILE mine.txt', /renamed or moved it to mine\.txt/],
  ['moved', 'mkdir sub; mv FILE sub', /renamed or moved it to sub\//],
  ['edited', 'echo mine >> FILE', /changed it/],
  ['deleted', 'rm FILE', /deleted it/],
  ['edited and renamed', 'echo mine >> FILE; mv FILE mine.txt', /moved it away/],
] as const

test.each(HAND_EDITS)(
  'an undo names a file that was %s, each time, and makes no copy',
  async (_, edit, why) => {
    const s = await ended()
    s.shell(edit.replaceAll('FILE', 'done-a.txt'))
    const expected = s.files().map((name) => name.replace('done-b', 'b'))
    for (const unseen of [false, true, true])
      expect((await s.act('undo', { unseen })).conflicts).toEqual([
        { path: 'done-a.txt', why: expect.stringMatching(why) },
      ])
    expect(s.files()).toEqual(expected.toSorted())
  },
)

test.each(HAND_EDITS)('a redo names a file that was %s, and makes no copy', async (_, edit, why) => {
  const s = await ended()
  await s.act('undo')
  s.shell(edit.replaceAll('FILE', 'a.txt'))
  expect((await s.act('undo', { redo: true })).conflicts).toEqual([
    { path: 'a.txt', why: expect.stringMatching(why) },
  ])
  expect([s.exists('done-a.txt'), s.exists('done-b.txt')]).toEqual([false, true])
})

test.each(HAND_EDITS)(
  'an apply names a file that was %s, and records what is on disk',
  async (_, edit, why) => {
    const s = await ended([...RENAMES, HALT], { staged: true })
    s.shell(edit.replaceAll('FILE', 'a.txt'))
    expect((await s.act('apply')).conflicts).toEqual([{ path: 'a.txt', why: expect.stringMatching(why) }])
    expect([s.exists('done-a.txt'), s.exists('done-b.txt')]).toEqual([false, true])
    expect(await s.summary()).toMatchObject({
      files: { changed: 2, on_disk: 1, waiting: 1 },
      folder_detail: '1 of 2 changed files is in the folder; done-a.txt is not.',
    })
  },
)

test('an apply takes the place of an edit that was moved aside, although a backup has the old content', async () => {
  const s = await ended([call('write_file', { path: 'a.txt', content: 'new' }), HALT], { staged: true })
  s.shell('cp a.txt a.txt~; echo mine >> a.txt')
  expect((await s.act('apply')).conflicts).toHaveLength(1)
  s.shell('mv a.txt mine.md')
  expect((await s.act('apply')).conflicts).toEqual([])
  expect([s.read('a.txt'), s.read('mine.md')]).toEqual(['new', 'paper amine\n'])
})

test('a file that a person has saved from a staged deletion is named once, and then kept', async () => {
  const s = await ended([call('delete_file', { path: 'a.txt' }), HALT], { staged: true })
  s.shell('mv a.txt mine.txt')
  expect((await s.act('apply')).conflicts).toHaveLength(1)
  expect((await s.act('apply')).conflicts).toEqual([])
  expect([s.files(), (await s.summary()).staged]).toEqual([['b.txt', 'mine.txt'], false])
})

test('an edit to the copy is brought over once, however many applies it takes to finish', async () => {
  const s = await ended([call('write_file', { path: 'a.txt', content: 'new' }), HALT], { staged: true })
  const copy = s.host.reader.state(s.run).staging.folder
  s.shell('echo mine >> a.txt')
  await s.act('apply')
  for (const text of ['first', 'second']) {
    write(copy, { 'b.txt': text })
    expect((await s.act('apply')).conflicts.map(({ path }) => path)).toEqual(['a.txt'])
    expect(s.read('b.txt')).toBe(text)
  }
  s.shell('echo third > b.txt; mv a.txt mine.md')
  expect((await s.act('apply')).conflicts).toEqual([])
  expect([s.read('a.txt'), s.read('b.txt')]).toEqual(['new', 'third\n'])
})

test('a renamed file stays in conflict for an apply until it has its name back', async () => {
  const s = await ended([...RENAMES, HALT], { staged: true })
  s.shell('mv a.txt mine.txt')
  await s.act('apply')
  expect((await s.act('apply')).conflicts).toHaveLength(1)
  s.shell('mv mine.txt a.txt')
  expect((await s.act('apply')).conflicts).toEqual([])
  expect(s.files()).toEqual(['done-a.txt', 'done-b.txt'])
})

test('a file that the run wrote or edited is not brought back beside its new name', async () => {
  const s = await ended([put('a.txt', 'edited a'), put('new.txt', 'new')], { items: undefined })
  s.shell('mv a.txt one.txt; mv new.txt two.txt')
  expect((await s.act('undo')).conflicts.map(({ path }) => path)).toEqual(['a.txt', 'new.txt'])
  expect(s.files()).toEqual(['b.txt', 'one.txt', 'two.txt'])
})

test('a deleted file comes back when it is asked for by name', async () => {
  const s = await ended()
  s.shell('rm done-a.txt')
  expect((await s.act('undo', { file: 'done-a.txt' })).conflicts).toEqual([])
  expect(s.read('a.txt')).toBe('paper a')
})

test('an item comes back, and is known again, once its edited version has been cleared away', async () => {
  const s = await ended()
  write(s.folder, { 'done-a.txt': 'mine' })
  await s.act('undo')
  s.shell('mv done-a.txt ..')
  expect((await s.act('undo')).conflicts).toEqual([])
  expect([s.read('a.txt'), s.host.reader.state(s.run).ledger.items[0].path]).toEqual(['paper a', 'a.txt'])
})

test('a file that a person has given its old name is no conflict', async () => {
  const s = await ended()
  s.shell('mv done-a.txt a.txt')
  expect((await s.act('undo')).conflicts).toEqual([])
  expect(s.files()).toEqual(['a.txt', 'b.txt'])
})

test('a rename alone is not undone once a later step has renamed the file again', async () => {
  const s = await ended([move('a.txt', 'c.txt'), move('c.txt', 'done-a.txt'), RENAMES[1]])
  expect((await s.act('undo', { onlyStep: 1 })).conflicts).toEqual([
    { path: 'c.txt', why: expect.stringMatching(/later step/) },
  ])
  expect(s.files()).toEqual(['done-a.txt', 'done-b.txt'])
})

test('a run is not called verified once a hand edit has been seen, until that is put back', async () => {
  const s = await ended()
  s.shell('mv done-a.txt mine.txt')
  await s.act('undo', { unseen: false })
  expect(await s.summary()).toMatchObject({
    standing: 'Changed since',
    detail: 'Checked by Nightdesk, and then done-a.txt was changed outside this run: 1 of 2 items done.',
    folder_detail:
      '1 of 2 changed files is in the folder as the run left it; done-a.txt was changed outside this run.',
  })
  s.shell('mv mine.txt done-a.txt')
  write(s.folder, { 'unrelated.md': 'mine' })
  await s.act('undo', { unseen: false })
  expect(await s.summary()).toMatchObject({ standing: 'Verified', files: { on_disk: 2 } })
})

test('opening a run finds what was done to its files, and adds nothing to the log otherwise', async () => {
  const s = await ended()
  const opened = () => s.call('lookAgain', { run: s.run }).then(s.summary)
  const { head } = await s.summary()
  s.shell('touch unrelated.md')
  expect(await opened()).toMatchObject({ standing: 'Verified', head })
  s.shell('rm done-a.txt')
  expect(await opened()).toMatchObject({ standing: 'Changed since', items: { done: 1 } })
})

test('opening a run does not hold a later run against it', async () => {
  const s = await ended()
  await s.runAgain()
  s.shell('rm done-a.txt')
  await s.call('lookAgain', { run: s.run })
  expect((await s.summary()).standing).toBe('Verified')
})

test('a redo brings back a correction with the rest', async () => {
  const s = await ended()
  await s.call('correct', { run: s.run, item: 'a.txt', values: { name: 'done-right.txt' } })
  await s.act('undo')
  await s.act('undo', { redo: true })
  expect([s.files(), (await s.summary()).standing]).toEqual([['done-b.txt', 'done-right.txt'], 'Verified'])
})

test('a redo after a resume says why it cannot be, and names the step that gives the same', async () => {
  const s = await ended([...RENAMES, say(), move('a.txt', 'done-1.txt'), move('b.txt', 'done-2.txt')])
  await s.act('undo')
  await (
    await resumeRun(s.host, s.run)
  ).done
  await expect(s.act('undo', { redo: true })).rejects.toThrow(/resumed after the undo.*--to-step 3$/)
  await s.act('undo', { toStep: 3 })
  expect(s.files()).toEqual(['done-a.txt', 'done-b.txt'])
})

test('an apply says what the staged work lacks', async () => {
  const s = await ended([RENAMES[0], HALT], { staged: true })
  expect((await s.act('apply', { unseen: false })).unfinished).toBe('1 item not done (b.txt).')
})

test('a file that a person renamed before a resume goes back to their name, and only that', async () => {
  const s = await ended([...RENAMES, say(), move('mine.txt', 'done-a.txt')])
  s.shell('mv done-a.txt mine.txt')
  await (
    await resumeRun(s.host, s.run)
  ).done
  expect((await s.act('undo')).conflicts).toEqual([
    { path: 'done-a.txt', why: expect.stringMatching(/between/) },
  ])
  expect(s.files()).toEqual(['b.txt', 'mine.txt'])
})

test('an edit made between an undo and a resume outlasts every later undo', async () => {
  const s = await ended([...RENAMES, say(), ...RENAMES])
  await s.act('undo')
  write(s.folder, { 'a.txt': 'mine' })
  await (
    await resumeRun(s.host, s.run)
  ).done
  expect((await s.act('undo', { toStep: 2 })).conflicts).toHaveLength(1)
  expect((await s.act('undo')).conflicts).toEqual([])
  expect([s.files(), s.read('a.txt')]).toEqual([['a.txt', 'b.txt'], 'mine'])
  expect((await s.summary()).files.changed).toBe(0)
})

test('an undo brings back no name of a file that an apply had to leave out', async () => {
  const s = await ended([move('a.txt', 'c.txt'), move('c.txt', 'done-a.txt'), HALT], { staged: true })
  write(s.folder, { 'a.txt': 'mine' })
  await s.act('apply')
  await s.act('undo', { toStep: 1 })
  expect(s.files()).toEqual(['a.txt', 'b.txt'])
})

test.each([
  ['rm out/report.md', 'Undone', 0],
  ['rm -r out', 'Undone', 0],
  ['mv done-a.txt a.txt', 'Undone', 0],
  ['mv out/report.md mine.md', 'Partly undone', 1],
  ['rm done-a.txt', 'Partly undone', 1],
])('after `%s` and a full undo the run is %s', async (edit, standing, changed) => {
  const s = await ended([put('out/report.md', 'All filed.'), ...RENAMES])
  s.shell(edit)
  await s.act('undo')
  const summary = await s.summary()
  expect(summary).toMatchObject({ standing, files: { changed } })
  if (changed === 0) expect([summary.changed, Object.keys(s.tree())]).toEqual([0, ['a.txt', 'b.txt']])
})

test('an unknown item that an undo made done is unknown again after the redo', async () => {
  const giveUp = call('report_unknown', { item: 'a.txt', why: 'It is smudged.' })
  const s = await ended([RENAMES[0], move('done-a.txt', 'a.txt'), giveUp, RENAMES[1]])
  const { items } = await s.summary()
  await s.act('undo', { toStep: 1 })
  expect((await s.summary()).items).toMatchObject({ done: 1, unknown: 0 })
  await s.act('undo', { redo: true })
  expect(await s.summary()).toMatchObject({ standing: 'Verified', items })
})
