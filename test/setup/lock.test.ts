import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { markPrebuilt } from '../../bin/launcher/lock.js'
import { scratch } from '../support/scene.ts'

test('an install from the lock file compiles nothing; if this fails, run `npm run prepare`', () => {
  const { packages } = JSON.parse(fs.readFileSync('package-lock.json', 'utf8'))
  const compiled = Object.keys(packages).filter(
    (place) => fs.existsSync(path.join(place, 'binding.gyp')) && packages[place].gypfile !== false,
  )
  expect(compiled).toEqual([])
})

test('the mark that npm drops is put back, on the packages that ask for it and no others', () => {
  const root = scratch()
  const lock = path.join(root, 'package-lock.json')
  for (const [name, manifest] of Object.entries({ prebuilt: { gypfile: false }, compiled: {} })) {
    fs.mkdirSync(path.join(root, name))
    fs.writeFileSync(path.join(root, name, 'binding.gyp'), '')
    fs.writeFileSync(path.join(root, name, 'package.json'), JSON.stringify(manifest))
  }
  fs.writeFileSync(lock, JSON.stringify({ packages: { prebuilt: {}, compiled: {}, absent: {} } }))
  markPrebuilt(root)
  expect(JSON.parse(fs.readFileSync(lock, 'utf8')).packages).toEqual({
    prebuilt: { gypfile: false },
    compiled: {},
    absent: {},
  })

  // A newer lock file would start a build.
  fs.utimesSync(lock, 0, 0)
  markPrebuilt(root)
  expect(fs.statSync(lock).mtimeMs).toBe(0)
})
