import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { gzipSync } from 'node:zlib'
import Database from 'better-sqlite3'
import { expect, test } from 'vitest'
import { kindOf } from '../../src/main/workspace/file-kind.ts'
import { pdf } from '../documents/samples.ts'
import { failure, toolsOn } from '../tools/toolbox.ts'

const quoted = pdf([['Invoice 17']]).toString()

test.each([
  ['backspaces', Array.from({ length: 99 }, (_, n) => `\b\b\b${n}%`).join('')],
  ['escape codes and bells', '\x1b[K\x1b[1A\x0f\x07'.repeat(50)],
  ['form feeds', '\f'.repeat(50)],
  ['a few NULs', 'one\0two\0\0 and three\0'],
  ['NULs beside colours', '\x1b[31mfailed\x1b[0m\0\b'],
  ['the NULs of a crash', `copying${'\0'.repeat(4096)}`],
  ['nothing but NULs at first', '\0'.repeat(700_000)],
  ['the header of a PDF named', 'It begins with %PDF-1.7\nand so on'],
  ['a whole PDF quoted', `const sample = \`${quoted}\``],
  ['the start of a PDF quoted', 'For example:\n%PDF-1.4\n%âãÏÓ\n1 0 obj'],
])('text with %s is read, searched and edited', async (_what, noise) => {
  const { call, bytes } = toolsOn({ 'a.log': `${noise}\ntotal 71\n` })
  expect(await call('read_file', { path: 'a.log' })).toMatch(/\ntotal 71\n$/)
  expect(await call('search_files', { pattern: 'total' })).toMatch(/^a\.log:\d+: total 71$/)
  await call('edit_file', { path: 'a.log', old: 'total 71', new: 'total 72' })
  expect(bytes('a.log').equals(Buffer.from(`${noise}\ntotal 72\n`))).toBe(true)
})

test('a long run of NULs is counted, not shown', async () => {
  const { call } = toolsOn({ 'a.log': `started\n${'\0'.repeat(4096)}started again\n` })
  expect(await call('read_file', { path: 'a.log' })).toBe('started\n[4,096 NUL bytes]started again\n')
})

test('binary files are refused, even those that are mostly text', async () => {
  const prose = 'A line of plain words.\n'.repeat(2000)
  const { call, at } = toolsOn({
    'a.txt': prose,
    'a.pdf': quoted,
    zeros: Buffer.alloc(600_000),
    packed: gzipSync(prose),
    wide: Buffer.from(prose, 'utf16le'),
    numbers: Buffer.from(Int32Array.from({ length: 99 }, (_, n) => n * 10).buffer),
  })
  for (const kind of ['txt', 'pdf']) execFileSync('tar', ['cf', `${kind}.tar`, `a.${kind}`], { cwd: at('.') })
  new Database(at('db')).exec(`create table t(a); insert into t values('${prose}')`).close()
  fs.copyFileSync('/bin/sh', at('program'))
  for (const path of ['zeros', 'packed', 'wide', 'numbers', 'txt.tar', 'pdf.tar', 'db', 'program'])
    await expect(call('read_file', { path }), path).rejects.toMatchObject(failure(/not a text file/))
})

test.each(['\ufeff\r\n', 'Converter 2.1 starting\n', '<b>Warning</b>: no such key<br>'.repeat(90), '\0\x01'])(
  'a PDF is still one after other bytes (%#)',
  (before) => {
    expect(kindOf(Buffer.from(before + quoted))).toBe('PDF')
    expect(kindOf(Buffer.concat([Buffer.from(before), pdf([Array(9000).fill('A long page')])]))).toBe('PDF')
  },
)
