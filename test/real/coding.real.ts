// A developer's night with real package managers, on a package server on loopback. The model is a script.
import { exec, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { systemClock } from '../../src/main/runs/clock.ts'
import { usePackageSettings } from '../support/package-settings.ts'
import { call, say, scene, write } from '../support/scene.ts'
import { serveShout } from './shout-server.ts'

const TOKEN = 'the-developers-own-token'

/** A machine whose package managers know only the package server. */
async function machine() {
  const server = await serveShout()
  const { url, host } = server
  usePackageSettings({
    '.npmrc': `registry=${url}/npm/\n@shop:registry=${url}/scoped/\n//${host}/npm/:_authToken=${TOKEN}\naudit=false\nupdate-notifier=false\n`,
    '.yarnrc.yml': `npmRegistryServer: ${url}/npm\nunsafeHttpWhitelist: [127.0.0.1]\nenableTelemetry: false\n`,
    'pip.conf': `[global]\nindex-url = http://me:${TOKEN}@${host}/simple\n`,
    'uv.toml': `[[index]]\nurl = "${url}/simple"\ndefault = true\n`,
    '.config/go/env': `GOPROXY=${url}/go\nGOSUMDB=off\nGOFLAGS=-modcacherw\n`,
    '.cargo/config.toml': `[source.crates-io]\nreplace-with = "ours"\n[source.ours]\nregistry = "sparse+${url}/cargo/"\n`,
  })
  return server
}

/** A fresh clone of a project that `lock` has been run in, and its task with the preset that the form offers. */
async function project(server, { files, lock, task, script }) {
  const s = await scene({ files, task, script, clock: systemClock })
  // Whatever a package manager would ask of another host ends at this one.
  const fence = { HTTPS_PROXY: server.url, https_proxy: server.url, NO_PROXY: '127.0.0.1' }
  const options = { cwd: s.folder, env: { ...process.env, ...fence } }
  const shell = async (command) => (await promisify(exec)(command, options)).stdout.trim()
  write(s.folder, { '.gitignore': 'node_modules\n.venv\ntarget\n.yarn\n.pnp.*\n' })
  await shell(lock)
  await shell('git init -q && git config user.name Developer && git config user.email dev@example.com')
  await shell('git add . && git commit -qm Start && git clean -qfdx')
  server.served.length = 0

  const [{ name, setup, hosts, env }] = await s.call('presets', { folder: s.folder })
  expect(hosts).toEqual([server.host])
  const draft = { ...JSON.parse(fs.readFileSync(s.taskFile, 'utf8')), commands: { setup, hosts, env } }
  await s.call('saveTask', { path: s.taskFile, draft })
  expect(fs.readFileSync(s.taskFile, 'utf8')).not.toContain(TOKEN)
  return { ...s, shell, preset: name }
}

const manifest = (dependencies, script) =>
  JSON.stringify({
    name: 'shop',
    version: '1.0.0',
    scripts: { start: 'node server.js', test: script },
    dependencies,
  })

test('a project is installed, served, mended and checked, and becomes a branch', async () => {
  const server = await machine()
  const visit = call('run_command', { command: 'curl -s --retry 20 --retry-connrefused localhost:4811' })
  const s = await project(server, {
    files: {
      'package.json': manifest({ shout: '1.0.0' }, 'node --test'),
      'greeting.txt': 'helo',
      'server.js': `const greet = () => require('shout')(require('fs').readFileSync('greeting.txt', 'utf8'))
require('http').createServer((_, response) => response.end(greet())).listen(4811, '127.0.0.1')\n`,
      'test/server.test.js': `require('node:test')('it greets', async () =>
  require('assert').equal(await (await fetch('http://127.0.0.1:4811')).text(), 'HELLO'))\n`,
    },
    lock: 'npm install',
    task: { permissions: { allow: ['run_command'] }, done_when: [{ command: 'npm test' }] },
    script: [
      call('run_command', { command: 'npm start', background: true }),
      visit,
      call('run_command', { command: `echo "module.exports = () => 'HELLO'" > node_modules/shout/index.js` }),
      call('edit_file', { path: 'greeting.txt', old: 'helo', new: 'hello' }),
      say(),
    ],
  })
  const { code, summary } = await s.cli('run', s.taskFile, '--json')
  expect([code, summary]).toMatchObject([0, { reason: 'verified', steps: 5 }])
  expect(server.served).toContain('/npm/shout/-/shout-1.0.0.tgz')
  expect(s.resultsOf(2)[0].text).toContain('HELO')
  expect(s.resultsOf(3)[0].text).toMatch(/read-only/i)

  expect((await s.cli('commit', summary.run, '--branch', 'night')).code).toBe(0)
  expect(await s.shell('git diff --name-status HEAD night')).toBe('M\tgreeting.txt')
  expect(await s.shell('git show night:greeting.txt')).toBe('hello')
})

const NODE = {
  'package.json': manifest({ shout: '1.0.0', '@shop/shout': '1.0.0' }, 'node use.js'),
  'use.js': `for (const name in require('./package.json').dependencies) require(name)\n`,
}
const PYPROJECT =
  '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["shout"]\n'
const IMPORT = 'python -c "import shout"'
const versionOf = (program) =>
  spawnSync(program, [program === 'go' ? 'version' : '--version']).stdout?.toString()
const isYarnClassic = versionOf('yarn')?.startsWith('1.')

test.for([
  {
    name: 'npm',
    lock: 'npm install --omit-lockfile-registry-resolved',
    check: 'npm test',
    files: () => NODE,
  },
  { name: 'pnpm', lock: 'CI=1 pnpm install --no-frozen-lockfile', check: 'pnpm test', files: () => NODE },
  {
    name: 'Yarn',
    lock: 'yarn install',
    check: 'yarn test',
    files: () =>
      isYarnClassic ? NODE : { ...NODE, 'package.json': manifest({ shout: '1.0.0' }, 'node use.js') },
  },
  { name: 'pip', lock: 'true', check: IMPORT, files: () => ({ 'requirements.txt': 'shout==1.0.0\n' }) },
  { name: 'uv', lock: 'uv lock', check: `uv run ${IMPORT}`, files: () => ({ 'pyproject.toml': PYPROJECT }) },
  {
    name: 'Poetry',
    lock: 'POETRY_KEYRING_ENABLED=false poetry lock',
    check: `poetry run ${IMPORT}`,
    files: (url) => ({
      'pyproject.toml': `${PYPROJECT}[tool.poetry]\npackage-mode = false\n[[tool.poetry.source]]\nname = "ours"\nurl = "${url}/simple"\n`,
    }),
  },
  {
    name: 'Cargo',
    lock: 'cargo generate-lockfile',
    check: 'cargo run',
    files: () => ({
      'Cargo.toml':
        '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\nshout = "1"\n',
      'src/main.rs': 'fn main() { println!("{}", shout::HELLO) }\n',
    }),
  },
  {
    name: 'Go',
    lock: 'go mod tidy',
    check: 'go run .',
    files: () => ({
      'go.mod': 'module shop\n\ngo 1.18\n\nrequire example.test/shout v1.0.0\n',
      'main.go': 'package main\n\nimport "example.test/shout"\n\nfunc main() { println(shout.Hello) }\n',
    }),
  },
])('the preset for $name installs what its check needs', async ({ name, lock, check, files }, { skip }) => {
  skip(!versionOf(name.toLowerCase()), `${name} is not on the PATH`)
  const server = await machine()
  const s = await project(server, {
    files: files(server.url),
    lock,
    task: { done_when: [{ command: `${check} && test -f done` }] },
    script: [call('write_file', { path: 'done', content: 'x' }), say()],
  })
  const { run, reason, detail } = await s.run()
  const why = detail + JSON.stringify(s.host.reader.state(run).checks)
  expect([s.preset, reason], why).toEqual([name, 'verified'])
  expect(server.served.join('\n')).toMatch(/\.(tgz|whl|zip)$|download$/m)
  expect(await s.shell('git status --porcelain')).toBe(name === 'Cargo' ? '?? .cargo/\n?? done' : '?? done')
})
