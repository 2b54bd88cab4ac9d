import { spawn } from 'node:child_process'
import { createCipheriv, createHash } from 'node:crypto'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import Sqlite from 'better-sqlite3'
import * as fc from 'fast-check'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { editWorkbook } from '../../src/main/documents/sheet-edit/edit.ts'
import { Scanner } from '../../src/main/snapshots/scanner.ts'
import { BlobWriter } from '../../src/main/store/blob-writer.ts'
import { Blobs } from '../../src/main/store/blobs.ts'
import { Database } from '../../src/main/store/database.ts'
import { bytesReader, withDelta, windowsOf } from '../../src/main/store/deltas.ts'
import { BLOB_MIGRATIONS, MIGRATIONS } from '../../src/main/store/migrations.ts'
import { openStore } from '../../src/main/store/store.ts'
import { chainOf } from '../../src/main/store/versions.ts'
import { scratch } from '../support/scene.ts'

const disk = vi.hoisted(() => ({ freeBytes: vi.fn(() => 1e12) }))
vi.mock('node:fs', async (original) => ({
  ...(await original()),
  statfsSync: () => ({ bavail: disk.freeBytes(), bsize: 1 }),
}))

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex')
const noise = (size, seed = 0) =>
  createCipheriv('aes-128-ctr', Buffer.alloc(16, seed), Buffer.alloc(16)).update(Buffer.alloc(size))
const row = (n) => `row-${n},Acme Supplies Limited,delivered to the north yard,paid\n`
const ledger = (size) =>
  Buffer.from(Array.from({ length: size / 50 }, (_, n) => row(n)).join('')).subarray(0, size)
const splice = (bytes, at, cut, added) =>
  Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + cut)])

function storeIn(home = scratch()) {
  const blobs = new Blobs(home)
  onTestFinished(() => blobs.close())
  const folder = scratch()
  const file = path.join(folder, 'file')
  /** Gives a function that saves a version, and returns its hash once the run has seen it. */
  const saverFor = (run) => {
    const scanner = new Scanner(folder, new BlobWriter(blobs, run))
    return async (bytes) => {
      fs.writeFileSync(file, bytes)
      await scanner.scan('folder')
      return sha256(bytes)
    }
  }
  const files = () => fs.readdirSync(blobs.folder).filter((name) => !name.startsWith('index.db'))
  const stored = () => blobs.db.all('SELECT total(coalesce(delta_size, size)) AS bytes FROM pieces')[0].bytes
  const expectKept = (hashes) => expect(hashes.map((hash) => sha256(blobs.read(hash)))).toEqual(hashes)
  return { home, blobs, folder, file, saverFor, files, stored, expectKept }
}

const CONTENTS = {
  text: ledger,
  noise,
  zeros: (size) => Buffer.alloc(size),
  repeats: (size) => Buffer.alloc(size, 'the same line\n'),
}
const EDITS = [
  (bytes, n) => splice(bytes, bytes.length, 0, row(n)),
  (bytes, n) => splice(bytes, 0, 0, row(n)),
  (bytes, n) => splice(bytes, bytes.length >> 1, 0, row(n)),
  (bytes, n) => splice(splice(bytes, 100 + n, 3, 'one'), bytes.length - 200 - n, 3, 'another'),
  (bytes) => splice(bytes, bytes.length >> 2, 40, ''),
]

// The largest grows from a row into a file.
describe.each([1000, 100_000, 999_900])('a file of %i bytes', (size) => {
  test.each(Object.keys(CONTENTS))('of %s costs what changes in it, wherever that is', async (kind) => {
    const { blobs, folder, saverFor, stored, expectKept } = storeIn()
    const save = saverFor('run')
    let bytes = CONTENTS[kind](size)
    const hashes = [await save(bytes)]
    const first = stored()
    for (let n = 0; n < 10; n++) hashes.push(await save((bytes = EDITS[n % EDITS.length](bytes, n))))
    expect(stored() - first).toBeLessThan(10 * 200)
    expectKept(hashes)
    await blobs.copyTo(hashes.at(-1), path.join(folder, 'copy'))
    expect(fs.readFileSync(path.join(folder, 'copy')).equals(bytes)).toBe(true)
  })
})

test('a first version is compressed if that halves it, and is refused once damaged', async () => {
  const { blobs, folder, saverFor, stored, expectKept } = storeIn()
  const hashes = [await saverFor('run')(noise(5000))]
  expect(stored()).toBe(5000)
  hashes.push(await saverFor('run')(ledger(5000)))
  expect(stored()).toBeLessThan(6000)
  expectKept(hashes)
  blobs.db.run('UPDATE pieces SET data = substr(data, 1, 100)')
  await expect(blobs.copyTo(hashes[1], path.join(folder, 'copy'))).rejects.toThrow(/missing or damaged/)
})

test('a workbook that gains a row costs a part of its size, however long it is', async () => {
  const { saverFor, stored, expectKept } = storeIn()
  const save = saverFor('run')
  const cellsOf = (n) => [
    [`A${n}`, noise(12, n).toString('hex')],
    [`B${n}`, n * 7919],
  ]
  const edit = async (bytes, rows) =>
    (await editWorkbook({ name: 'a.xlsx', bytes, cells: Object.fromEntries(rows.flatMap(cellsOf)) })).bytes
  const bytes = await edit(
    undefined,
    Array.from({ length: 740 }, (_, n) => n + 1),
  )
  const hashes = [await save(bytes)]
  const first = stored()
  hashes.push(await save(await edit(bytes, [741])))
  expect(bytes.length).toBeGreaterThan(10_000)
  expect(stored() - first).toBeLessThan(2500)
  expectKept(hashes)
})

test('a ledger grows in step with its rows, and its chains stay short', () => {
  const { blobs, stored, expectKept } = storeIn()
  const writer = new BlobWriter(blobs, 'run')
  let bytes = ledger(50_000)
  const hashes = [writer.add(bytes)]
  for (let n = 0; n < 300; n++) {
    writer.flush()
    bytes = splice(bytes, (n * 7919) % bytes.length, 0, row(n))
    hashes.push(writer.add(bytes, { previous: hashes.at(-1) }))
  }
  writer.flush()
  expect(stored()).toBeLessThan(50_000 + 300 * 200)
  expect(Math.max(...hashes.map((hash) => chainOf(blobs.db, hash).length))).toBe(31)
  expectKept(hashes)
})

test('every version reads back, whatever was cut, moved or added', async () => {
  const edit = fc.record({
    at: fc.nat(),
    cut: fc.nat(400_000),
    size: fc.nat(400_000),
    from: fc.option(fc.nat()),
  })
  const versions = fc.array(fc.array(edit, { maxLength: 2 }), { maxLength: 5 })
  const start = fc.tuple(
    fc.constantFrom(...Object.values(CONTENTS)),
    fc.constantFrom(2000, 900_000, 1 << 20, 1 << 21),
  )
  await fc.assert(
    fc.asyncProperty(start, versions, async ([make, size], steps) => {
      const { saverFor, expectKept } = storeIn()
      const save = saverFor('run')
      let bytes = make(size)
      const hashes = [await save(bytes)]
      for (const edits of steps) {
        for (const { at, cut, size: more, from } of edits) {
          const added =
            from === null ? noise(more, cut) : bytes.subarray(from % bytes.length).subarray(0, more)
          bytes = splice(bytes, at % bytes.length, cut, added)
        }
        hashes.push(await save(bytes))
      }
      expectKept(hashes)
    }),
    { seed: 1, numRuns: 25 },
  )
})

test('the stored form of a delta stays readable', () => {
  const base = () => windowsOf(bytesReader(Buffer.from('delivered to the north yard')))
  const read = (hex) => withDelta(base(), bytesReader(Buffer.from(hex, 'hex')))().toString()
  expect(read('00000000')).toBe('delivered to the north yard')
  expect(read('1500000028b52ffd2021650000302c207061696401001e4e20')).toBe('delivered to the north yard, paid')
})

test("a file that looks like one of Zstandard's own dictionaries is kept", async () => {
  const { saverFor, expectKept } = storeIn()
  const save = saverFor('run')
  const bytes = Buffer.concat([Buffer.from('37a430ec', 'hex'), noise(5000)])
  expectKept([await save(bytes), await save(splice(bytes, 9, 0, 'new'))])
})

test('a version that is mostly new is stored whole, and needs nothing before it', async () => {
  const { blobs, saverFor } = storeIn()
  const save = saverFor('run')
  for (const size of [5000, 1_500_000]) {
    await save(noise(size, 1))
    expect(chainOf(blobs.db, await save(noise(size, 2)))).toHaveLength(1)
  }
})

test('a later run builds on a large file, which outlives the run that stored it and then goes', async () => {
  const { blobs, saverFor, files, stored, expectKept } = storeIn()
  const first = saverFor('first')
  const bytes = noise(1_500_000)
  await first(bytes)
  const longer = Buffer.concat([bytes, noise(300_000, 1)])
  await first(longer)
  const hash = await saverFor('second')(splice(longer, 9, 0, 'new'))
  const unshared = await first(splice(longer, 99, 0, noise(5000, 2)))
  // An insertion shifts every window, and there are two.
  expect(blobs.bytesByRun().get('first')).toBeCloseTo(2 * 5000, -3)
  expect(blobs.bytesByRun().get('second')).toBeLessThan(500)

  blobs.collect((run) => run === 'second')
  expectKept([hash])
  expect([blobs.has(unshared), blobs.bytesByRun()]).toEqual([false, new Map([['second', stored()]])])
  blobs.collect(() => false)
  expect([stored(), files()]).toEqual([0, []])
})

test('a base that is collected while a delta is being made is not built on', async () => {
  const { home, blobs, saverFor, expectKept } = storeIn()
  const bytes = noise(1_500_000)
  await saverFor('first')(bytes)
  const other = storeIn(home).blobs
  // Room is asked for once the base has been opened and compared.
  disk.freeBytes.mockImplementationOnce(() => {
    other.collect((run) => run === 'second')
    return 1e12
  })
  const hash = await saverFor('second')(splice(bytes, 9, 0, 'new'))
  expect(blobs.has(sha256(bytes))).toBe(false)
  expectKept([hash])
})

test.each([
  ['a changed base', (base) => fs.writeFileSync(base, noise(1_500_000, 9))],
  ['a missing base', (base) => fs.rmSync(base)],
  ['a short delta', (_, delta) => fs.truncateSync(delta, 50_000)],
  ['a changed delta', (_, delta) => fs.writeFileSync(delta, 'x'.repeat(20), { flag: 'r+' })],
])('%s is refused and leaves no file, and the next version is still kept', async (_, damage) => {
  const { blobs, folder, saverFor, expectKept } = storeIn()
  const save = saverFor('run')
  const base = await save(noise(1_500_000))
  const bytes = Buffer.concat([noise(1_500_000), noise(300_000, 1)])
  const hash = await save(bytes)
  damage(blobs.fileOf(base), blobs.fileOf(hash))
  expect(() => blobs.read(hash)).toThrow(/missing or damaged/)
  await expect(blobs.copyTo(hash, path.join(folder, 'copy'))).rejects.toThrow(/missing or damaged/)
  expect(fs.readdirSync(folder)).toEqual(['file'])
  expectKept([await save(splice(bytes, 9, 0, 'new'))])
})

test('copying never replaces or removes a file that is there', async () => {
  const { blobs, file, saverFor } = storeIn()
  for (const size of [5000, 1_500_000]) {
    const hash = await saverFor('run')(noise(size))
    await expect(blobs.copyTo(hash, file)).rejects.toMatchObject({ code: 'EEXIST' })
    expect(fs.statSync(file).size).toBe(size)
  }
})

test('a nearly full disk takes a small change to a large file, and refuses a large one whole', async () => {
  const { blobs, saverFor, files, expectKept } = storeIn()
  const save = saverFor('run')
  const bytes = noise(2_000_000)
  const first = await save(bytes)
  disk.freeBytes.mockReturnValue(1_400_000)
  onTestFinished(() => void disk.freeBytes.mockReset())
  expectKept([await save(splice(bytes, 9, 0, 'new'))])
  for (const refused of [Buffer.concat([bytes, noise(500_000, 1)]), noise(2_000_000, 2)]) {
    expect([blobs.has(await save(refused)), files()]).toEqual([false, [first]])
  }
})

test('a writer that is killed, while another process collects, leaves only whole versions', async () => {
  const { home, blobs, file, files, expectKept } = storeIn()
  fs.writeFileSync(file, noise(3_000_000))
  const script = `
    import { randomBytes } from 'node:crypto'
    import fs from 'node:fs'
    import { BlobWriter } from './src/main/store/blob-writer.ts'
import { Blobs } from './src/main/store/blobs.ts'
    const [home, file, run] = process.argv.slice(1)
    const writer = new BlobWriter(new Blobs(home), run)
    for (let n = 0; ; n++) {
      fs.appendFileSync(file, randomBytes(n % 2 ? 10 : 110_000))
      console.log((await writer.addFile(file, { path: 'file' })).hash)
    }`
  for (let round = 0; round < 4; round++) {
    const run = `run${round}`
    const flags = ['--input-type=module', '-e']
    const child = spawn(process.execPath, [...flags, script, home, file, run])
    onTestFinished(() => void child.kill('SIGKILL'))
    let said = ''
    child.stdout.on('data', (text) => (said += text))
    const collectAndCount = () => {
      blobs.collect((user) => user === run)
      return said.split('\n').length
    }
    await expect.poll(collectAndCount, { interval: 7 + round }).toBeGreaterThan(2)
    child.kill('SIGKILL')
    await once(child, 'close')
    expectKept([
      ...said.trim().split('\n'),
      ...blobs.db.all('SELECT hash FROM pieces').map(({ hash }) => hash),
    ])
  }
  blobs.collect(() => false)
  expect(files()).toEqual([])
})

test('an older release with the snapshots open can add but not collect, and what it stored is built on', async () => {
  const home = scratch()
  const index = path.join(home, 'snapshots/index.db')
  fs.mkdirSync(path.dirname(index))
  const older = new Database(index, BLOB_MIGRATIONS.slice(0, 1))
  onTestFinished(() => older.close())
  const bytes = noise(5000)
  older.run('INSERT INTO blobs VALUES (?, ?, ?)', sha256(bytes), bytes.length, bytes)

  const { blobs, saverFor, expectKept } = storeIn(home)
  const save = saverFor('run')
  const hashes = [await save(bytes), await save(splice(bytes, 9, 0, 'new'))]
  expect(chainOf(blobs.db, hashes[1])).toHaveLength(2)
  const later = noise(5000, 1)
  older.run('INSERT INTO blobs (hash, size, data) VALUES (?, ?, ?)', sha256(later), later.length, later)
  hashes.push(sha256(later))
  expect(older.all('SELECT data FROM blobs WHERE hash = ?', sha256(later))).toEqual([{ data: later }])
  expect(older.all('SELECT 1 FROM blobs WHERE hash = ?', hashes[1])).toHaveLength(1)
  expect(() => older.run('DELETE FROM blobs')).toThrow(Sqlite.SqliteError)
  expect(() => new Database(index, BLOB_MIGRATIONS.slice(0, 1))).toThrow(/newer Nightdesk/)
  openStore(home).close()
  expect(() => new Database(path.join(home, 'nightdesk.db'), MIGRATIONS.slice(0, 1))).toThrow(
    /newer Nightdesk/,
  )
  expectKept(hashes)
})
