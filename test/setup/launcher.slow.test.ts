import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { text } from 'node:stream/consumers'
import { describe, expect, onTestFinished, test } from 'vitest'

const CLI = `
const [mode, ...args] = process.argv.slice(2)
if (mode === 'wait') {
  process.on('SIGTERM', () => process.exit(42))
  setInterval(() => {}, 1000)
}
if (mode === 'fail') process.exitCode = 7
console.log(JSON.stringify({ pid: process.pid, args, marker: process.env.NIGHTDESK_HANDED_OVER }))
`

const MICROMAMBA = `
console.log('chatter')
const prefix = args[args.indexOf('--prefix') + 1]
fs.mkdirSync(prefix + '/bin', { recursive: true })
fs.symlinkSync(process.execPath, prefix + '/bin/node')
fs.mkdirSync(prefix + '/conda-meta')
fs.writeFileSync(prefix + '/conda-meta/nodejs-24.1.0-0.json', '{}')
`

const lock = (version) => JSON.stringify({ packages: { '': {}, 'node_modules/zod': { version } } })
const OUTPUTS = [
  'out/main/cli.js',
  'out/main/desktop.js',
  'out/main/library.js',
  'out/preload/index.cjs',
  'out/renderer/index.html',
]

/** The real launcher in a tiny checkout, on a machine whose only programs are those that a test adds. */
function machine(variables = {}) {
  const root = fs.mkdtempSync(path.join(tmpdir(), 'nightdesk launcher '))
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }))
  const at = (file) => path.join(root, file)
  function write(file, content, mode = 0o644) {
    fs.mkdirSync(path.dirname(at(file)), { recursive: true })
    fs.writeFileSync(at(file), content, { mode })
  }

  /** Adds a program that notes its call, then runs `body`. */
  function program(file, body = '') {
    const source = `import fs from 'node:fs'
      const args = process.argv.slice(2)
      fs.appendFileSync(${JSON.stringify(at('calls'))}, ['${path.basename(file)}', ...args].join(' ') + '\\n')
      ${body}`
    write(`${file}.js`, source)
    write(file, `#!/bin/sh\nexec "${process.execPath}" "$0.js" "$@"\n`, 0o755)
  }

  function start(version, script, ...args) {
    write('version.js', `Object.defineProperty(process.versions, 'node', { value: '${version}' })`)
    return spawn(process.execPath, ['--import', at('version.js'), at(`bin/${script}.js`), ...args], {
      env: { PATH: at('programs'), XDG_CACHE_HOME: at('cache'), ...variables },
    })
  }

  async function run(version, script, ...args) {
    const child = start(version, script, ...args)
    const [stdout, stderr, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'exit'),
    ])
    return { stdout, stderr, code, pid: child.pid }
  }

  /** The programs called since this was last asked. */
  function calls() {
    const lines = fs.readFileSync(at('calls'), 'utf8').split('\n').filter(Boolean)
    write('calls', '')
    return lines
  }

  fs.cpSync('bin', at('bin'), { recursive: true })
  write('calls', '')
  write('package.json', '{"type":"module"}')
  write('package-lock.json', lock('1.0.0'))
  write('node_modules/.package-lock.json', lock('1.0.0'))
  write('electron.vite.config.ts', '')
  write('scripts/declarations.ts', '')
  write('src/cli.js', CLI)
  for (const file of OUTPUTS) write(file, CLI)
  write('programs/bwrap', '#!/bin/sh', 0o755)
  program('programs/socat')
  program('programs/rg')
  program('node_modules/.bin/npm', `fs.copyFileSync('package-lock.json', 'node_modules/.package-lock.json')`)
  program(
    'node_modules/.bin/electron-vite',
    `console.log('chatter'); for (const file of ${JSON.stringify(OUTPUTS)}) fs.cpSync('src/cli.js', file)`,
  )
  return { at, write, program, start, run, calls }
}

describe('choosing a Node', () => {
  test.each(['22.19.0', '24.6.0', '25.0.0'])('runs in-process on %s', async (version) => {
    const { stdout, stderr, pid } = await machine().run(version, 'nightdesk', 'echo')
    expect([JSON.parse(stdout).pid, stderr]).toEqual([pid, ''])
  })

  test.each(['20.20.2', '22.18.9', '23.11.0', '24.5.0'])(
    'says what to install on %s without micromamba',
    async (version) => {
      const { code, stdout, stderr } = await machine().run(version, 'nightdesk')
      expect([code, stdout]).toEqual([2, ''])
      expect(stderr).toMatch(/needs Node 22\.19.*Install Node 24.*micromamba/)
    },
  )

  test('fetches Node once, and passes on the arguments and the exit code with a clean stdout', async () => {
    const { program, run, calls } = machine()
    program('programs/micromamba', MICROMAMBA)
    const first = await run('20.0.0', 'nightdesk', 'fail', 'two words', '$HOME')
    expect(first.code).toBe(7)
    expect(JSON.parse(first.stdout)).toEqual({ pid: expect.any(Number), args: ['two words', '$HOME'] })
    expect(calls()).toEqual([expect.stringContaining('--override-channels -c conda-forge nodejs=24')])
    expect(await run('20.0.0', 'nightdesk', 'echo')).toMatchObject({ code: 0, stderr: '' })
    expect(calls()).toEqual([])
  })

  test('replaces a half-made Node', async () => {
    const { program, run, write } = machine()
    program('programs/micromamba', MICROMAMBA)
    write('cache/nightdesk/node-24/bin/node', 'half', 0o755)
    expect((await run('20.0.0', 'nightdesk', 'fail')).code).toBe(7)
  })

  test('leaves nothing behind when the fetch fails', async () => {
    const { at, program, run } = machine()
    program('programs/micromamba', `${MICROMAMBA}; process.exit(1)`)
    const { code, stderr } = await run('20.0.0', 'nightdesk')
    expect([code, fs.readdirSync(at('cache/nightdesk'))]).toEqual([2, []])
    expect(stderr).toContain('could not fetch Node')
  })

  test.each([
    ['SIGTERM', [42, null]],
    ['SIGINT', [null, 'SIGINT']],
    ['SIGKILL', [null, 'SIGKILL']],
  ] as const)('%s reaches the command that was handed over', async (signal, ending) => {
    const { program, start } = machine()
    program('programs/micromamba', MICROMAMBA)
    const launcher = start('20.0.0', 'nightdesk', 'wait')
    await once(launcher.stdout, 'data')
    launcher.kill(signal)
    // The streams close only when both processes are gone.
    expect(await once(launcher, 'close')).toEqual(ending)
  })
})

describe('installing and building', () => {
  const BUILD = expect.stringMatching(/^electron-vite build/)

  test('the bin builds only when the build is missing', async () => {
    const { at, run, calls } = machine()
    fs.utimesSync(at('out/main/cli.js'), 1, 1)
    await run('24.6.0', 'nightdesk')
    expect(calls()).toEqual([])
    fs.rmSync(at('out'), { recursive: true })
    const { stdout } = await run('24.6.0', 'nightdesk', 'echo', 'built')
    expect([calls(), JSON.parse(stdout).args]).toEqual([[BUILD], ['built']])
  })

  test('npm start installs and builds when the lock file changes, and not again', async () => {
    const { at, write, run, calls } = machine()
    fs.utimesSync(at('out/main/cli.js'), 1, 1)
    write('package-lock.json', lock('2.0.0'))
    expect((await run('24.6.0', 'npm-script', 'start', 'fail')).code).toBe(7)
    expect(calls()).toEqual([expect.stringMatching(/^npm install --no-save/), BUILD])
    await run('24.6.0', 'npm-script', 'start')
    expect(calls()).toEqual([])
  })

  test('a global install straight from git is refused with the command that works', async () => {
    const { run } = machine({ _PACOTE_NO_PREPARE_: 'git+file:///clone', npm_config_global: 'true' })
    const { code, stderr } = await run('24.6.0', 'npm-script', 'prepare')
    expect(code).toBe(2)
    expect(stderr).toContain('npm install -g "$(npm pack git+file:///clone | tail -1)"')
  })

  test('npm test stops at the first check that fails', async () => {
    const { program, run, calls } = machine()
    program('node_modules/.bin/oxfmt')
    program('node_modules/.bin/tsc', 'process.exit(1)')
    expect((await run('24.6.0', 'npm-script', 'test')).code).toBe(1)
    expect(calls()).toEqual(['oxfmt --check', 'tsc'])
  })

  const CHECKS = ['oxfmt --check', 'tsc', 'tsc --project scripts', 'oxlint --type-aware']
  const QUICK = [...CHECKS, 'vitest run --project quick']
  const SLOW = [expect.stringMatching(/^vitest run --project slow/), 'playwright test']

  test.each([
    [['test'], QUICK],
    [['test:all'], [...QUICK, ...SLOW]],
    [['test:all', '--slow-only'], SLOW],
  ])(
    '%j runs its own share of the checks, and does not build again after npm ci has',
    async (args, steps) => {
      const { at, program, run, calls } = machine({ CHROMIUM: 'named-browser' })
      for (const name of ['oxfmt', 'oxlint', 'tsc', 'vitest', 'playwright'])
        program(`node_modules/.bin/${name}`)
      fs.rmSync(at('out'), { recursive: true })
      await run('24.6.0', 'npm-script', 'prepare')
      expect(calls()).toEqual([BUILD])
      expect((await run('24.6.0', 'npm-script', ...args)).code).toBe(0)
      expect(calls()).toEqual(steps)
    },
  )
})

describe.runIf(process.platform === 'linux')('system programs', () => {
  const lastLine = (output) => output.trimEnd().split('\n').at(-1).trim()
  const FAILS = 'process.exit(1)'
  const APT = 'apt-get update -qq; apt-get install -y -qq bubblewrap'

  /** A fresh clone, with no dependencies and no bubblewrap, of a user who is not root. */
  function newcomer(programs) {
    const made = machine({ NODE_OPTIONS: '--import data:text/javascript,process.getuid=()=>1000' })
    for (const file of ['programs/bwrap', 'node_modules/.package-lock.json']) fs.rmSync(made.at(file))
    for (const [name, body] of Object.entries(programs)) made.program(`programs/${name}`, body)
    return made
  }

  test.each([
    ['sudo wants a password', { 'apt-get': '', sudo: FAILS }, APT.replaceAll('apt-get', 'sudo apt-get')],
    ['there is no sudo', { 'apt-get': '' }, APT],
    ['the install brings nothing', { dnf: '', sudo: '' }, 'sudo dnf install -y bubblewrap'],
    ['the package manager is unknown', {}, expect.stringMatching(/package manager.*: bubblewrap$/)],
  ])('npm test stops at once, with what to run last, when %s', async (_when, programs, line) => {
    const { run, calls } = newcomer(programs)
    const { code, stderr } = await run('24.6.0', 'npm-script', 'test')
    expect([code, lastLine(stderr)]).toEqual([2, line])
    expect(calls().filter((call) => !call.startsWith('sudo -n '))).toEqual([])
  })

  test('npm test goes on once it has installed what was missing', async () => {
    const install = `fs.writeFileSync(process.env.PATH + '/bwrap', '#!/bin/sh', { mode: 0o755 })`
    const { program, run, calls } = newcomer({ dnf: '', sudo: install })
    program('node_modules/.bin/oxfmt', FAILS)
    await run('24.6.0', 'npm-script', 'test')
    expect(calls()).toEqual([
      'sudo -n dnf install -y bubblewrap',
      expect.stringMatching(/^npm install/),
      'oxfmt --check',
    ])
  })

  test.each([
    ['bwrap: No permissions to create new namespace', /user namespaces/],
    ['bwrap: Unknown option --disable-userns', /0\.10 or later/],
  ])('npm test stops at once on "%s"', async (fault, cure) => {
    const { run, calls } = newcomer({ bwrap: `console.error('${fault}'); ${FAILS}` })
    const { code, stderr } = await run('24.6.0', 'npm-script', 'test')
    expect([code, calls()]).toEqual([2, [expect.stringMatching(/^bwrap /)]])
    expect(stderr.split(fault)[1]).toMatch(cure)
  })

  test('npm start says what to run, and starts without the sandbox', async () => {
    const { code, stderr } = await newcomer({ 'apt-get': '' }).run('24.6.0', 'npm-script', 'start', 'fail')
    expect([code, stderr]).toEqual([7, expect.stringContaining(APT)])
  })
})
