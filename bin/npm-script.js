// The npm scripts. Each installs and builds what it needs, so that a fresh clone takes one command.
import { fileURLToPath } from 'node:url'
import {
  build,
  buildIfStale,
  installDependencies,
  refuseGlobalInstallFromGit,
  tool,
} from './launcher/checkout.js'
import { markPrebuilt } from './launcher/lock.js'
import { launch } from './launcher/node.js'
import { endAs, run, say } from './launcher/programs.js'
import { BROWSER, RIPGREP, SANDBOX, installPrograms, requireWorkingSandbox } from './launcher/system.js'

const [name = '', ...args] = process.argv.slice(2)

/** @param {string[]} command */
async function step(...command) {
  say(command.join(' '))
  if (!(await tool(command))) process.exit(1)
}

/**
 * Runs a script, and ends as it does.
 * @param {string} file
 */
async function onSource(file) {
  endAs(
    await run(process.execPath, ['--disable-warning=ExperimentalWarning', file, ...args], {
      stdio: 'inherit',
    }),
  )
}

/**
 * Runs a script that drives the built product.
 * @param {string} file
 */
async function onBuild(file) {
  await buildIfStale()
  await onSource(file)
}

async function quickChecks() {
  await step('oxfmt', '--check')
  await step('tsc')
  await step('tsc', '--project', 'scripts')
  // The library's example is linted against the types that the build writes.
  await buildIfStale()
  await step('oxlint', '--type-aware')
  await step('vitest', 'run', '--project', 'quick')
}

/**
 * The system programs that a script cannot do without.
 * @type {Record<string, import('./launcher/system.js').Need[]>}
 */
const NEEDS = {
  test: [...SANDBOX, RIPGREP],
  'test:all': [...SANDBOX, RIPGREP, BROWSER],
  'test:real': [
    ...SANDBOX,
    { packageName: 'tinyproxy', programs: ['tinyproxy'] },
    { packageName: 'systemd', programs: ['systemd-analyze'] },
    { packageName: 'python3', programs: ['python3'] },
  ],
  screenshots: [BROWSER],
  bench: [...SANDBOX, BROWSER],
  soak: SANDBOX,
}

/** @type {Record<string, () => Promise<void>>} */
const SCRIPTS = {
  build,
  // npm runs this before it packs, which is also how it installs from a git URL.
  async prepare() {
    markPrebuilt(fileURLToPath(new URL('..', import.meta.url)))
    await buildIfStale()
  },
  format: () => step('oxfmt', ...args),

  async start() {
    // File tools work without the sandbox.
    await installPrograms(SANDBOX).catch((/** @type {Error} */ error) => say(error.message))
    await buildIfStale()
    const bin = fileURLToPath(new URL('nightdesk.js', import.meta.url))
    // npm moves to the package's folder, but a path among the arguments is meant from where it was typed.
    endAs(await run(process.execPath, [bin, ...args], { stdio: 'inherit', cwd: process.env.INIT_CWD }))
  },

  async test() {
    await quickChecks()
    say('All passed. `npm run test:all` adds the slow tests and the browser tests.')
  },

  async 'test:all'() {
    if (!args.includes('--slow-only')) await quickChecks()
    await buildIfStale()
    await step('vitest', 'run', '--project', 'slow')
    await step('playwright', 'test')
    say('All passed. `npm run test:desktop` tests Electron, and `npm run test:real` real servers.')
  },

  async 'test:desktop'() {
    await buildIfStale()
    await step('playwright', 'test', '--config', 'test/desktop', '--pass-with-no-tests', ...args)
  },

  async 'test:real'() {
    await buildIfStale()
    await step('vitest', 'run', '--config', 'test/real/vitest.config.ts', ...args)
  },

  schema: () => onSource('scripts/task-schema/main.ts'),
  docs: () => onSource('scripts/reference/main.ts'),
  fixture: () => onSource('scripts/store-fixture/main.ts'),
  screenshots: () => onBuild('scripts/screenshots.ts'),
  bench: () => onBuild('bench/main.ts'),
  soak: () => onBuild('bench/soak/main.ts'),
}

await launch(async () => {
  const script = SCRIPTS[name]
  if (!script)
    throw new Error(`There is no script "${name}". Choose from ${Object.keys(SCRIPTS).join(', ')}.`)
  refuseGlobalInstallFromGit()
  // These come first, so that nobody waits to learn that their machine lacks something.
  const needs = NEEDS[name] ?? []
  await installPrograms(needs)
  if (SANDBOX.every((need) => needs.includes(need))) requireWorkingSandbox()
  await installDependencies()
  await script()
})
