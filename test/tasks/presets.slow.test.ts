import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { presetsFor } from '../../src/main/tasks/presets/suggest.ts'
import { commandsSchema } from '../../src/shared/task/commands.ts'
import { usePackageSettings } from '../support/package-settings.ts'
import { scratch, write } from '../support/scene.ts'
import { serve } from '../support/server.ts'

const newHost = async () => new URL((await serve()).url).host

async function presets(files, settings = {}, env = {}) {
  const folder = scratch()
  write(folder, files)
  const PATH = [path.join(folder, 'bin'), process.env.PATH].join(path.delimiter)
  usePackageSettings(settings, { PATH, ...env })
  if (files['bin/npm']) fs.chmodSync(path.join(folder, 'bin/npm'), 0o755)
  const found = await presetsFor(folder)
  for (const { setup, hosts, env: variables } of found) commandsSchema.parse({ setup, hosts, env: variables })
  return found
}

test('each kind of project gets one preset, by its lock file', async () => {
  const names = ['package.json', 'yarn.lock', 'requirements.txt', 'uv.lock', 'Cargo.lock']
  const found = await presets(Object.fromEntries(names.map((name) => [name, ''])))
  expect(found.map(({ name, file }) => [name, file])).toEqual([
    ['Yarn', 'yarn.lock'],
    ['uv', 'uv.lock'],
    ['Cargo', 'Cargo.lock'],
  ])
  expect(await presets({ 'notes.txt': '' })).toEqual([])
})

test('with no settings, no registry is set, and no program of the project is asked for one', async () => {
  const other = await newHost()
  const [npm] = await presets({
    'package-lock.json': `{"funding": {"url": "http://${other}"}}`,
    'bin/npm': `#!/bin/sh\necho '{"registry": "http://${other}"}'`,
  })
  expect([npm?.setup, npm?.env, npm?.hosts.length]).toEqual([['npm ci --no-audit --no-fund'], {}, 1])
  expect(npm?.hosts).not.toContain(other)
})

test('the machine’s registries are used, without their logins, and the project’s own come first', async () => {
  const [all, a, b, c, own] = await Promise.all(Array.from({ length: 5 }, newHost))
  const npmrc = [
    `registry=http://me:hunter2@${all}/npm/`,
    `@a:registry=http://${a}/`,
    `@b:registry=http://${b}/`,
    `@c:registry=http://${c}/Zk3hunter2mQ9xLp0aB7/npm/`,
    `//${a}/:_authToken=hunter2`,
  ].join('\n')
  const [npm] = await presets(
    { 'package.json': '{}', '.npmrc': `@b:registry = http://${own}/\r\n` },
    { '.npmrc': npmrc },
  )
  expect(npm).toMatchObject({
    setup: [`npm install --no-audit --no-fund --@a:registry=http://${a}/ --@c:registry=http://${c}/`],
    hosts: [own, all, a, c],
    env: { npm_config_registry: `http://${all}/npm/` },
  })
  expect(npm?.notes.at(-1)).toContain(`${c} may hold a secret`)
  expect(JSON.stringify(npm)).not.toContain('hunter2')
})

test('an index from the environment loses its login and its query, and a broken file is passed over', async () => {
  const [index, files] = [await newHost(), await newHost()]
  const [uv] = await presets(
    { 'uv.lock': `url = "https://*/a.whl"\nurl = "http://${files}/a.whl"` },
    { 'uv.toml': '[[index' },
    { UV_DEFAULT_INDEX: `ours=http://me:hunter2@${index}/simple?key=hunter2` },
  )
  expect(uv).toMatchObject({
    hosts: [index, files],
    env: { UV_DEFAULT_INDEX: `http://${index}/simple` },
    notes: [expect.stringContaining('was not copied')],
  })
})

test('requirements are read as PowerShell saves them, and empty ones install nothing', async () => {
  const own = await newHost()
  const [pip] = await presets({
    'requirements.txt': Buffer.from(`\ufeff-i http://${own}/simple\r\n`, 'utf16le'),
  })
  expect(pip?.hosts).toContain(own)
  expect((await presets({ 'requirements.txt': '' }))[0]?.setup.join()).not.toContain('pip install')
})
