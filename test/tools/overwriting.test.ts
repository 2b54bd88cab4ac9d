import { expect, test } from 'vitest'
import { call, say, scene, until, write } from '../support/scene.ts'

const ROWS = 'monday,12.75\ntuesday\nwednesday\n'
const read = (range = {}, path = 'a.csv') => call('read_file', { path, ...range })
const put = (content = 'mine\n', path = 'a.csv') => call('write_file', { path, content })
const append = call('write_file', { path: 'a.csv', content: 'thursday\n', append: true })
const edit = call('edit_file', { path: 'a.csv', old: 'tuesday', new: 'one\ntwo' })
const move = (from: string, to: string) => call('move_file', { from, to })
const sh = (command: string) => call('run_command', { command })
/** A person adds a row while the model is thinking of this reply. */
const afterSave = (reply: object) => ({ ...reply, isSaved: true })

async function night(replies, task = {}) {
  const s = await scene({
    files: { 'a.csv': ROWS },
    task: { permissions: { allow: ['run_command', 'delete_file'] }, ...task },
    script({ n }) {
      const { isSaved, ...reply } = replies[n - 1] ?? say()
      if (isSaved) write(s.folder, { 'a.csv': `${s.read('a.csv')}by hand\n` })
      return reply
    },
  })
  return s
}

const callsOf = (s, run: string) => s.events(run).filter(({ type }) => type === 'call.finished')

test.each([
  ['a read', [read(), afterSave(put())]],
  ['its own write', [put('first\n'), afterSave(put())]],
  ['a read, and then its own edit', [read(), afterSave(edit), put()]],
  ['a read, and then its own append', [read(), afterSave(append), put()]],
  ['a read under another name', [move('a.csv', 'b'), read({}, 'b'), move('b', 'a.csv'), afterSave(put())]],
  ['a read, and then a search', [read(), afterSave(call('search_files', { pattern: 'monday' })), put()]],
  ['a read, and then a read of another page', [read(), afterSave(read({ limit: 1 })), put()]],
  [
    'a read, and then a read in the same reply',
    [read(), afterSave({ calls: [...read().calls, ...put().calls] })],
  ],
  ['a read, by its own command', [read(), sh('echo by hand >> a.csv'), put()]],
])('a write is refused if the file changed after %s', async (_kind, replies) => {
  const s = await night(replies)
  const last = callsOf(s, (await s.run()).run).at(-1)
  expect(last).toMatchObject({ outcome: 'error', text: expect.stringMatching(/a\.csv has changed/) })
  expect(s.read('a.csv')).toContain('by hand')
})

test.each([
  ['it read the file again', [read(), afterSave(read()), put()]],
  ['it read every page', [read({ offset: 3 }), read({ limit: 2 }), put()]],
  ['it edited and appended', [read(), edit, append, put()]],
  ['it read the pages on both sides of an edit', [read({ limit: 2 }), edit, read({ offset: 4 }), put()]],
  ['the file was only touched', [read(), sh('touch a.csv'), put()]],
  [
    'it had read the original of a copy',
    [read(), call('copy_file', { from: 'a.csv', to: 'b' }), put('x', 'b'), put()],
  ],
  ['it had moved that file away', [read(), move('a.csv', 'b'), sh('echo new > a.csv'), put()]],
  [
    'it had deleted that file',
    [read(), call('delete_file', { path: 'a.csv' }), sh('echo new > a.csv'), put()],
  ],
  ['it had printed the file', [sh('cat a.csv'), put()]],
  ['it prints the file, then writes by a command', [sh('cat a.csv'), sh('echo mine > a.csv')]],
  ['its command made the file', [sh('rm a.csv; echo new > b'), move('b', 'a.csv'), put()]],
])('a write is neither refused nor flagged when %s', async (_kind, replies) => {
  const s = await night(replies)
  expect([(await s.run()).flags, s.read('a.csv')]).toEqual([[], 'mine\n'])
})

test.each([
  ['never read', [put()], '3 lines'],
  ['read in part', [read({ limit: 1 }), put()], '2 lines'],
  ['only appended to', [append, put()], '3 lines'],
  ['never read, by a command', [sh('echo mine > a.csv')], '3 lines'],
  ['never read, by a here-document', [sh('cd . && cat > "a.csv" <<END\nmine\nEND')], '3 lines'],
  ['read in part, by tee', [read({ limit: 1 }), sh('echo mine | tee a.csv')], '2 lines'],
  ['only renamed', [move('a.csv', 'b'), put('x', 'b')], '3 lines'],
  ['never read, with some lines kept', [put('wednesday\r\ntuesday\r\n')], '1 line'],
])('dropping lines of a file that was %s is flagged', async (_kind, replies, count) => {
  const s = await night(replies)
  expect((await s.run()).flags).toEqual([
    { kind: 'overwrote_unread', step: replies.length, text: expect.stringContaining(`dropped ${count} `) },
  ])
})

test('the model is given the dropped lines, and putting them back is no invention', async () => {
  const s = await night([put(), put(`${ROWS}mine\n`)])
  expect((await s.run()).flags.map(({ kind }) => kind)).toEqual(['overwrote_unread'])
  expect(s.resultsOf(1)[0].text).toContain(ROWS)
})

test.each([
  ['appends by a command', sh('echo more >> a.csv; echo more | tee -a a.csv'), {}],
  ["is a program's output", sh('date | tee a.csv; date > a.csv'), {}],
  ['keeps every line', put(`${ROWS}more\n`), {}],
  ['makes an item’s output afresh', put(), { items: { files: 'a.txt', produces: '{stem}.csv' } }],
])('a write that %s is not flagged', async (_kind, reply, task) => {
  const s = await night([read({}, 'a.txt'), reply], task)
  write(s.folder, { 'a.txt': 'item' })
  expect(await s.run()).toMatchObject({ ok: true, flags: [] })
})

test('a save while the write waits for approval is shown, and kept even if that is approved too', async () => {
  const s = await night([read(), put()], { permissions: { ask: ['write_file'] } })
  const { done } = await s.start()
  const { id } = await s.approval()
  write(s.folder, { 'a.csv': 'by hand' })
  await s.call('decide', { id, choice: 'approve' })
  const again = await until(() => s.host.reader.approvals().find((asked) => asked.id !== id))
  expect(JSON.stringify(again.preview)).toContain('-by hand')
  await s.call('decide', { id: again.id, choice: 'approve' })
  await done
  expect([s.read('a.csv'), s.resultsOf(2)[0].isError]).toEqual(['by hand', true])
})

test('nobody is asked about a write that would be refused', async () => {
  const s = await night([read(), afterSave(put())], { permissions: { ask: ['write_file'] } })
  await s.run()
  expect(s.resultsOf(2)[0].text).toMatch(/has changed/)
})

test('a save before a resume is kept', async () => {
  const s = await night([read(), put()], { limits: { steps: 1 } })
  const { run } = await s.run()
  write(s.folder, { 'a.csv': 'by hand' })
  await s.cli('resume', run, '--steps', '5')
  expect([s.read('a.csv'), s.resultsOf(2)[0].isError]).toEqual(['by hand', true])
}, 60_000)

test('an append-only file grows by any write, and any other is refused beforehand', async () => {
  const grown = `${ROWS}thursday\nfriday\n`
  const s = await night([append, put(grown), edit, put()], { append_only: ['a.csv'] })
  const refused = {
    outcome: 'refused',
    remedy: 'take a.csv out of append_only',
    text: expect.stringMatching(/append: true/),
  }
  expect(callsOf(s, (await s.run()).run)).toMatchObject([
    { outcome: 'ok' },
    { outcome: 'ok' },
    refused,
    refused,
  ])
  expect(s.read('a.csv')).toBe(grown)
})
