import { createCipheriv } from 'node:crypto'
import path from 'node:path'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { hashOf, verifyChain } from '../../src/main/store/chain.ts'
import { Database } from '../../src/main/store/database.ts'
import { MIGRATIONS } from '../../src/main/store/migrations.ts'
import { openStore } from '../../src/main/store/store.ts'
import { scratch } from '../support/scene.ts'

const TIME = { at: 1, workedMs: 0 }
const note = (text) => ({ type: 'note.added', text })
const notes = (count) => Array.from({ length: count }, (_, n) => note(`line ${n}`))

function logIn(home = scratch(), run = 'run') {
  const store = openStore(home)
  onTestFinished(() => store.close())
  const written = []
  const tipAt = (seq) => ({ seq, head: written[seq - 1]?.hash ?? '' })
  const append = (bodies) =>
    bodies.forEach((body) => written.push(store.log.append(run, tipAt(written.length), body, TIME)))
  const rows = () => store.db.all('SELECT seq FROM events WHERE run = ?', run).map(({ seq }) => seq)
  return { ...store, written, tipAt, append, rows }
}

test('every event reads back from any place, whatever its text and size', async () => {
  const text = fc.string({
    unit: fc.oneof(fc.constantFrom('\n', '\0', '"', '\ud800'), fc.string({ unit: 'binary' })),
  })
  const body = fc.oneof(
    { weight: 40, arbitrary: text.map(note) },
    { weight: 4, arbitrary: fc.nat(99).map((step) => ({ type: 'reply.received', step })) },
    { weight: 2, arbitrary: fc.constant({ ...note(''), input: { type: 'reply.received', step: -1 } }) },
    { weight: 1, arbitrary: fc.nat(300_000).map((size) => note('x'.repeat(size))) },
  )
  const home = scratch()
  let runs = 0
  await fc.assert(
    fc.asyncProperty(
      fc.array(body, { minLength: 60, maxLength: 200, size: 'max' }),
      fc.nat(200),
      async (bodies, after) => {
        const run = `run${runs++}`
        const { log, runs: index, written, append } = logIn(home, run)
        append(bodies)
        const hashesOf = (events) => Array.from(events, (event) => event?.hash)
        expect(verifyChain(log.stored(run))).toEqual({
          ok: true,
          events: bodies.length,
          head: written.at(-1).hash,
        })
        expect([...log.events(run, after)]).toEqual(written.slice(after))
        expect(hashesOf(written.map(({ seq }) => log.eventAt(run, seq)))).toEqual(hashesOf(written))
        expect([index.lastSeq(run), log.eventAt(run, bodies.length + 1)]).toEqual([bodies.length, undefined])
        const reply = written.slice(1, after).findLast(({ type }) => type === 'reply.received')
        expect(log.stepBefore(run, after + 1)).toBe(reply?.step ?? 0)
      },
    ),
    { seed: 1, numRuns: 12 },
  )
})

test('the first and the latest events keep their rows, and a run is charged for its packs', () => {
  const { append, rows, runs } = logIn()
  const noise = createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16))
  append(Array.from({ length: 130 }, () => note(noise.update(Buffer.alloc(500)).toString('hex'))))
  expect(rows()).toEqual([1, 64, 128, 129, 130])
  expect(runs.bytesByRun().get('run') / 130).toSatisfy((bytes) => bytes > 500 && bytes < 700)
})

test('a reader misses nothing and repeats nothing while another process packs', () => {
  const home = scratch()
  const { append, written } = logIn(home)
  const { log } = logIn(home)
  append(notes(127))
  const reader = log.events('run', 63)
  const read = [reader.next().value]
  append(notes(100))
  expect([...read, ...reader]).toEqual(written.slice(63))
})

test('a writer that has fallen behind is refused, even where the row has gone', () => {
  const { log, append, tipAt, written } = logIn()
  append(notes(70))
  for (const seq of [10, 63, 69])
    expect(() => log.append('run', tipAt(seq), note('late'), TIME)).toThrow(/writer|UNIQUE/)
  expect([...log.events('run')]).toEqual(written)
})

test('an append that fails leaves the rows that it was packing', () => {
  const { db, log, append, written, rows } = logIn()
  append(notes(63))
  db.run('PRAGMA max_page_count = 1')
  expect(() => append([note('x'.repeat(100_000))])).toThrow(/full/)
  expect([rows().length, [...log.events('run')]]).toEqual([63, written])
})

test('verify names a changed event that has since been packed, and the start of a damaged pack', () => {
  const { db, log, append } = logIn()
  append(notes(140))
  db.run("UPDATE events SET body = replace(body, 'line', 'lime') WHERE seq = 135")
  append(notes(60))
  expect(verifyChain(log.stored('run'))).toMatchObject({ ok: false, first_bad_event: 135 })
  db.run('UPDATE events SET pack = substr(pack, 1, 100) WHERE seq = 128')
  expect(verifyChain(log.stored('run'))).toMatchObject({ ok: false, first_bad_event: 65 })
  expect(() => [...log.events('run')]).toThrow(SyntaxError)
})

test('rows with one missing are left as they are', () => {
  const { db, append, rows } = logIn()
  append(notes(20))
  db.run('DELETE FROM events WHERE seq = 10')
  append(notes(44))
  expect(rows()).toHaveLength(63)
})

test('the stored form of a pack stays readable', () => {
  const { db, log, append } = logIn()
  append(notes(1))
  const pack = Buffer.from('28b52ffd2092d500007861617b22c3a9223a327d0a62337d0a03004c1800818426012c', 'hex')
  db.run("INSERT INTO events VALUES ('run', 4, '{}', '', ?)", pack)
  expect([...log.stored('run', 1)].slice(0, 2)).toMatchObject([
    { hash: 'a'.repeat(64), body: '{"é":2}' },
    { hash: 'b'.repeat(64), body: '{"é":3}' },
  ])
})

test('an older process goes on appending after the upgrade', () => {
  const home = scratch()
  const older = new Database(path.join(home, 'nightdesk.db'), MIGRATIONS.slice(0, 1))
  onTestFinished(() => older.close())
  older.run("INSERT INTO runs (id, started_at) VALUES ('run', 1)")
  let head = ''
  const append = (seq) => {
    const body = JSON.stringify({ v: 1, seq })
    head = hashOf(head, body)
    older.run("INSERT INTO events (run, seq, body, hash) VALUES ('run', ?, ?, ?)", seq, body, head)
  }
  append(1)
  const { log } = logIn(home)
  for (let seq = 2; seq <= 70; seq++) append(seq)
  expect(verifyChain(log.stored('run'))).toEqual({ ok: true, events: 70, head })
})
