// A scanner that has seen a folder before takes short cuts. It must find all that a new one does.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import * as fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Scanner } from '../../src/main/snapshots/scanner.ts'
import { stampsFromThread } from '../../src/main/snapshots/stamp-thread.ts'
import { stampsAt } from '../../src/main/snapshots/stamps-at.ts'
import { BlobWriter } from '../../src/main/store/blob-writer.ts'
import { Blobs } from '../../src/main/store/blobs.ts'
import { Listings } from '../../src/main/workspace/listings.ts'
import { scratch, write } from '../support/scene.ts'
import { names } from './trees.ts'

/** Until the disk's clock has ticked, no status is trusted. */
const settle = () => sleep(30)
const entriesOf = ({ tree }) => Object.fromEntries([...tree].map(([name, { entry }]) => [name, entry]))

async function scanned(files) {
  const root = scratch()
  const blobs = new Blobs(scratch())
  onTestFinished(() => blobs.close())
  const another = () => new Scanner(root, new BlobWriter(blobs, 'run'))
  const scanner = another()
  write(root, files)
  await settle()
  await scanner.scan('folder')
  return { root, scanner, another }
}

const ACTS = [
  'mkdir -p $1',
  'echo $2 > $1',
  'rm -r $1',
  'mv $1 $2',
  'rm -r $1; mkdir $1; echo $2 > $1/a',
  'chmod 700 $1',
  'ln -s $2 $1',
  'mv $1 x; mv $2 $1; mv x $2',
  // As rsync and tar do, which put a folder's time back.
  'touch -r $1 x; echo new > $1/c; touch -r x $1; rm x',
]
const place = fc
  .array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 3 })
  .map((at) => at.join('/'))
const round = fc.record({
  act: fc.constantFrom(...ACTS),
  places: fc.tuple(place, place),
  isSettled: fc.boolean(),
  isLookedAt: fc.boolean(),
})

test.each([1, 2, 3, 4])('after any changes, a scan agrees with a first one (seed %i)', async (seed) => {
  const { root, scanner, another } = await scanned({ 'a/a/a': '1', 'a/b': '2', 'b/a/c': '3', c: '4' })
  for (const { act, places, isSettled, isLookedAt } of await fc.sample(round, { seed, numRuns: 30 })) {
    spawnSync('sh', ['-c', act, 'sh', ...places], { cwd: root })
    if (isSettled) await settle()
    if (isLookedAt) await scanner.scan([places[0]])
    const first = another()
    for (const each of [scanner, first]) await each.scan('folder')
    expect(entriesOf(scanner), `${act} with ${places.join(' and ')}`).toEqual(entriesOf(first))
  }
})

test('among many files, each edit that keeps the size and the time is found', async () => {
  const paths = Array.from({ length: 12_000 }, (_, n) => `${n % 40}/${n}`)
  const { root, scanner } = await scanned(Object.fromEntries(paths.map((name) => [name, 'old'])))
  const edited = paths.filter((_, n) => n % 97 === 0)
  const save = (name, text) => {
    fs.writeFileSync(path.join(root, name), text)
    fs.utimesSync(path.join(root, name), 1000, 1000)
  }
  for (const text of ['one', 'two']) {
    for (const name of edited) save(name, text)
    await settle()
    expect(names(await scanner.scan('folder'))).toEqual(edited.toSorted())
  }
  expect(await scanner.scan('folder')).toEqual([])
})

test('the second thread reads the stamps that the first does', async () => {
  const { root } = await scanned({ a: '1', 'b/c': '22' })
  const lists = [['a', 'missing'], ['b/c'], ['b', 'a/under-a-file', 'a']]
  const answers = await Promise.all(lists.map((paths) => stampsFromThread(root, paths)))
  expect(answers).toEqual(lists.map((paths) => stampsAt(root, paths)))
})

test('a rename over another file in the middle of a scan is not seen by half', async () => {
  const { root, scanner } = await scanned({ 'in/draft': 'new', 'in/final': 'old' })
  setImmediate(() => fs.renameSync(path.join(root, 'in/draft'), path.join(root, 'in/final')))
  const scans = [await scanner.scan('folder'), await settle().then(() => scanner.scan('folder'))]
  expect(scans.map(names)).toContainEqual(['in/draft', 'in/final'])
})

const isOnExt4 = (folder) => process.platform === 'linux' && fs.statfsSync(folder).type === 0xef53

test("a listing is kept only once the folder's time can tell a later change", async ({ skip }) => {
  const root = scratch()
  skip(!isOnExt4(root))
  const listings = new Listings((folder) => folder)
  onTestFinished(() => void vi.useRealTimers())
  vi.setSystemTime(fs.statSync(root).ctimeMs + 5)
  listings.keeper(root)('too soon')
  vi.useRealTimers()
  await settle()
  expect(listings.get(root)).toBeUndefined()
  listings.keeper(root)('in time')
  expect(listings.get(root)).toBe('in time')
  write(root, { a: '' })
  expect(listings.get(root)).toBeUndefined()
})

test.runIf(process.platform === 'linux')('none is kept where names come and go undated', async () => {
  const listings = new Listings((folder) => folder)
  fs.statSync('/proc/self/fd')
  await settle()
  listings.keeper('/proc/self/fd')('descriptors')
  expect(listings.folders()).toEqual([])
})
