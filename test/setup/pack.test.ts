import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { isBuiltin } from 'node:module'
import path from 'node:path'
import { expect, test } from 'vitest'
import { scratch } from '../support/scene.ts'

const manifest = JSON.parse(fs.readFileSync('package.json', 'utf8'))
const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name))

/** Of a copy without the scripts, since some versions of npm run `prepare` even when told not to. */
function packedFiles() {
  const copy = scratch()
  for (const name of [...manifest.files, '.gitignore', 'LICENSE', 'README.md', 'src'])
    fs.cpSync(name, path.join(copy, name), { recursive: true })
  fs.writeFileSync(path.join(copy, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }))
  const listing = execFileSync('npm', ['pack', '--dry-run', '--json'], { cwd: copy, encoding: 'utf8' })
  return Object.values(JSON.parse(listing))[0].files.map((file) => file.path)
}

test('the pack holds the launcher, the build, every example and the manual, and nothing else', () => {
  const wanted = [
    'LICENSE',
    'README.md',
    'package.json',
    ...['bin', 'out', 'resources', 'docs'].flatMap(filesIn),
  ]
  expect(packedFiles().toSorted()).toEqual(wanted.toSorted())
  expect(wanted).toEqual(expect.arrayContaining([manifest.main, manifest.bin.nightdesk]))
})

test('the build imports no package that an install leaves out', () => {
  const packages = filesIn('out/main')
    .flatMap((file) => [
      ...fs
        .readFileSync(file, 'utf8')
        .matchAll(/(?:^import (?:.* from )?|\b(?:import|onDemand)\()"([^."][^"]*)"/gm),
    ])
    .filter(([, name]) => !isBuiltin(name))
    .map(([, name]) => /^(@[^/]+\/)?[^/]+/.exec(name)[0])
  expect(packages).toEqual(expect.arrayContaining(['better-sqlite3', 'chardet']))
  expect(packages.filter((name) => !(name in manifest.dependencies))).toEqual([])
})

test('the lock file names no private registry', () => {
  const { packages } = JSON.parse(fs.readFileSync('package-lock.json', 'utf8'))
  const addresses = Object.values(packages).flatMap(({ resolved }) => resolved ?? [])
  expect(addresses.filter((address) => !address.startsWith('https://registry.npmjs.org/'))).toEqual([])
})
