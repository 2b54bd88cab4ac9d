import fs from 'node:fs'
import path from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { BoundaryCrossing, ToolFailure } from '../../src/main/engine/tool.ts'
import { confine } from '../../src/main/workspace/confine.ts'
import { folderWith } from './folder.ts'

function maze() {
  const folder = folderWith({ 'sub/deep/a': 'in', '..dots': 'in', '../secret': 'out', '../work2/a': 'out' })
  const links = {
    door: folder.outside,
    'sub/up': '..',
    inner: 'sub/deep',
    lost: '../new',
    soon: 'sub/new',
    loop: 'loop',
  }
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, folder.at(name))
  return folder
}

test.each([
  ['', '.'],
  ['./sub//deep/', 'sub/deep'],
  ['inner/../x', 'sub/x'],
  ['soon', 'sub/new'],
  ['..dots', '..dots'],
  ['door/work/sub', 'sub'],
])('%j is %s', async (asked, relative) => {
  const folder = maze()
  expect(await confine(folder, asked)).toEqual({ relative, absolute: folder.at(relative) })
  expect((await confine(folder, folder.at(relative))).relative).toBe(relative)
})

test.each([
  '..',
  '../work2/a',
  'door/secret',
  'door/secret/x',
  'lost',
  'none/../door/secret',
  'sub/up/../secret',
])('%s is outside', async (asked) => {
  await expect(confine(maze(), asked)).rejects.toBeInstanceOf(BoundaryCrossing)
})

test.each(['a\0b', 'x'.repeat(300), 'a/'.repeat(3000), 'loop', '\ud800'])(
  'bad path %# fails, but is no crossing',
  async (asked) => {
    await expect(confine(maze(), asked)).rejects.toMatchObject({ name: 'ToolFailure' })
  },
)

test('a last link can be kept, but not a link among the parents', async () => {
  const folder = maze()
  expect((await confine(folder, 'door', 'keep')).relative).toBe('door')
  await expect(confine(folder, 'door/secret', 'keep')).rejects.toBeInstanceOf(BoundaryCrossing)
})

test.each([
  ['NFC', 'NFD'],
  ['NFD', 'NFC'],
])('a name stored as %s is found as %s', async (stored, asked) => {
  const name = 'Seán/été.txt'
  const folder = folderWith({ [name.normalize(stored)]: '' })
  expect((await confine(folder, name.normalize(asked))).relative).toBe(name.normalize(stored))
})

function systemResolves(file: string) {
  return fs.existsSync(file) ? fs.realpathSync.native(file) : undefined
}

test('any path resolves as the system resolves it, and never to somewhere outside', async () => {
  const folder = maze()
  const name = fc.constantFrom(
    ...'.. . sub deep a door up inner lost soon loop work work2 secret none'.split(' '),
  )
  const isInside = (file: string) => `${file}/`.startsWith(`${folder.root}/`)
  await fc.assert(
    fc.asyncProperty(fc.array(name, { minLength: 1, maxLength: 5 }), async (names) => {
      const asked = names.join('/')
      const real = systemResolves(`${folder.root}/${asked}`)
      const place = await confine(folder, asked).catch((error) => {
        if (!(error instanceof ToolFailure)) throw error
      })
      const parent = place && systemResolves(path.dirname(place.absolute))
      expect(!place || isInside(place.absolute)).toBe(true)
      expect(!parent || parent === path.dirname(place.absolute)).toBe(true)
      expect(real === undefined || place?.absolute === (isInside(real) ? real : undefined)).toBe(true)
    }),
    { seed: 2, numRuns: 1000 },
  )
}, 60_000)
