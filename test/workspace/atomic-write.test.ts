import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { expect, test } from 'vitest'
import { writeAtomically } from '../../src/main/workspace/atomic-write.ts'
import { moveWithoutReplacing } from '../../src/main/workspace/move.ts'
import { folderWith } from './folder.ts'

test('writes through a link, and keeps the mode', async () => {
  const folder = folderWith({ a: 'old' })
  fs.chmodSync(folder.at('a'), 0o751)
  fs.symlinkSync('a', folder.at('link'))
  await writeAtomically(folder.at('link'), 'new')
  await writeAtomically(folder.at('key'), 'k')
  expect([folder.text('a'), folder.names()]).toEqual(['new', ['a', 'key', 'link']])
  expect(fs.statSync(folder.at('a')).mode & 0o777).toBe(0o751)
})

test('a write that runs out of room leaves the old file and nothing else', () => {
  const folder = folderWith({ a: 'old' })
  const module = new URL('../../src/main/workspace/atomic-write.ts', import.meta.url).href
  const script = `const { writeAtomically } = await import(${JSON.stringify(module)})
    await writeAtomically('a', Buffer.alloc(1e6)).catch((error) => console.log(error.code))`
  const limited = ['-c', 'ulimit -f 8; exec "$@"', 'sh', process.execPath, '-e', script]
  expect(spawnSync('sh', limited, { cwd: folder.root, encoding: 'utf8' }).stdout.trim()).toBe('EFBIG')
  expect([folder.text('a'), folder.names()]).toEqual(['old', ['a']])
}, 30_000)

test('of many moves to one name, one wins and no file is lost', async () => {
  const names = ['1', '2', '3', '4', '5']
  const folder = folderWith(Object.fromEntries(names.map((name) => [name, name])))
  const moves = await Promise.allSettled(
    names.map((name) => moveWithoutReplacing(folder.at(name), folder.at('x'))),
  )
  expect(moves.filter(({ status }) => status === 'fulfilled')).toHaveLength(1)
  expect(folder.names().map(folder.text).toSorted()).toEqual(names)
})
