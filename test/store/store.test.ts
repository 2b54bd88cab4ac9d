import { createHash } from 'node:crypto'
import fs from 'node:fs'
import Sqlite from 'better-sqlite3'
import { expect, test } from 'vitest'
import { jobFrom, startRun } from '../../src/main/runs/start.ts'
import { lineOf, verifyChain } from '../../src/main/store/chain.ts'
import { openStore } from '../../src/main/store/store.ts'
import { call, fresh, scene, scratch, until, write } from '../support/scene.ts'

test('a saved log follows the documented hash recipe', async () => {
  const s = await scene({ script: [fresh({ n: 1 })] })
  const { run, head } = await s.run()
  let previous = ''
  for (const line of [...s.host.store.log.stored(run)].map(lineOf)) {
    const stored = line.replace(/,"hash":"\w{64}"\}$/, '}')
    previous = createHash('sha256').update(`${previous}\n${stored}`).digest('hex')
    expect(JSON.parse(line)).toMatchObject({ v: 2, hash: previous })
  }
  expect(previous).toBe(head)
})

test('a change to the stored log names the first bad event', async () => {
  const s = await scene({ script: [fresh({ n: 1 })] })
  const { run } = await s.run()
  s.host.store.db.run("UPDATE events SET body = replace(body, 'line 1', 'line 2')")
  const { seq } = s.events(run).find(({ type }) => type === 'reply.received')
  expect(verifyChain(s.host.store.log.stored(run))).toMatchObject({ ok: false, first_bad_event: seq })
})

test('a store from a newer version is refused untouched', () => {
  const home = scratch()
  new Sqlite(`${home}/nightdesk.db`).exec('CREATE TABLE later (a); PRAGMA user_version = 999').close()
  const before = fs.readFileSync(`${home}/nightdesk.db`)
  expect(() => openStore(home)).toThrow(/newer Nightdesk/)
  expect(fs.readFileSync(`${home}/nightdesk.db`)).toEqual(before)
})

test('a file that is no database is refused by name', () => {
  const home = scratch()
  write(home, { 'nightdesk.db': 'not a database '.repeat(100) })
  expect(() => openStore(home)).toThrow(/nightdesk\.db: the database is damaged/)
})

test('a folder in use is refused, nested ones too, until its run ends', async () => {
  const s = await scene({
    files: { 'inner/a': '1' },
    beside: {
      'inner.json': '{"folder":"folder/inner","prompt":"Go."}',
      'twin.json': '{"folder":"folder2","prompt":"Go."}',
      'folder2/b': '',
    },
    script: [{ fault: 'stall' }],
  })
  const start = (name) => startRun(s.host, jobFrom(`${s.root}/${name}.json`))
  const first = await s.start()
  await until(() => s.api.turns.length === 1)
  await expect(s.start()).rejects.toThrow(first.id)
  await expect(start('inner')).rejects.toThrow(first.id)
  expect((await (await start('twin')).done).reason).toBe('answered')
  first.halt({ reason: 'stopped', detail: '' })
  await first.done
  expect((await (await start('inner')).done).reason).toBe('answered')
})

test('a killed run reads as interrupted at once, with its reservation spent', async () => {
  const s = await scene({ script: [{ fault: 'stall' }] })
  const { child, done } = s.launch('run', s.taskFile)
  await until(() => s.api.turns.length === 1)
  child.kill('SIGSTOP')
  expect(s.host.reader.cards()).toMatchObject([{ status: 'running', usd: 0 }])
  child.kill('SIGKILL')
  await done
  const [card] = s.host.reader.cards()
  expect(card.reason).toBe('interrupted')
  expect(card.usd).toBeGreaterThan(s.api.usd)
  expect(s.host.store.spend.since(0).spent).toBeCloseTo(card.usd, 7)
})

test('a locked database ends the run as an error, before the effect, and loses nothing', async () => {
  let other
  const s = await scene({
    script: (turn) => {
      if (turn.n === 2) other = new Sqlite(`${s.home}/nightdesk.db`).exec('BEGIN IMMEDIATE')
      return fresh(turn)
    },
  })
  const ended = { reason: 'error', steps: 1, detail: expect.stringContaining('locked') }
  const summary = await s.run()
  expect(summary).toMatchObject(ended)
  expect(s.host.reader.cards()).toMatchObject([ended])
  other.close()
  expect(s.host.reader.cards()).toMatchObject([ended])
  expect(s.events(summary.run).at(-1)).toMatchObject({ type: 'run.ended', reason: 'error' })
  expect(verifyChain(s.host.store.log.stored(summary.run), summary.head).ok).toBe(true)
  expect([s.exists('out/file-1.txt'), s.exists('out/file-2.txt')]).toEqual([true, false])
})

test('a full database ends the run as an error and loses nothing', async () => {
  const s = await scene({
    script: ({ n }) => call('write_file', { path: `${n}.txt`, content: 'x'.repeat(20_000) }),
  })
  const [{ page_count: pages }] = s.host.store.db.all('PRAGMA page_count')
  s.host.store.db.all(`PRAGMA max_page_count = ${pages + 20}`)
  const summary = await s.run()
  expect(summary).toMatchObject({ reason: 'error', detail: expect.stringContaining('disk is full') })
  expect(summary.steps).toBeGreaterThan(0)
  expect(s.exists(`${summary.steps + 1}.txt`)).toBe(false)
  expect((await s.cli('show', summary.run, '--json')).summary).toMatchObject({
    reason: 'error',
    steps: summary.steps,
  })
  expect((await s.cli('verify', summary.run, '--head', summary.head)).code).toBe(0)
})
