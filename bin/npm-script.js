// The npm scripts. Each installs and builds what it needs, so that a fresh clone takes one command.
import { fileURLToPath } from 'node:url'
import {
  build,
  buildIfStale,
  installDependencies,
  refuseGlobalInstallFromGit,
  tool,
} from './launcher/checkout.js'
import { launch } from './launcher/node.js'
import { endAs, run, say } from './launcher/programs.js'
import { BROWSER, RIPGREP, SANDBOX, installPrograms } from './launcher/system.js'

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
  // Node strips types unasked only from 22.18.
  const node = ['--experimental-strip-types', '--disable-warning=ExperimentalWarning']
  endAs(await run(process.execPath, [...node, file, ...args], { stdio: 'inherit' }))
}

/**
 * Runs a script that drives the built product.
 * @param {string} file
 * @param {Parameters<typeof installPrograms>[0]} programs
 */
async function onBuild(file, programs) {
  await installPrograms(programs)
  await buildIfStale()
  await onSource(file)
}

/** @type {Record<string, () => Promise<void>>} */
const SCRIPTS = {
  build,
  // npm runs this before it packs, which is also how it installs from a git URL.
  prepare: buildIfStale,
  format: () => step('oxfmt', ...args),

  async start() {
    await installPrograms(SANDBOX)
    await buildIfStale()
    const bin = fileURLToPath(new URL('nightdesk.js', import.meta.url))
    // npm moves to the package's folder, but a path among the arguments is meant from where it was typed.
    endAs(await run(process.execPath, [bin, ...args], { stdio: 'inherit', cwd: process.env.INIT_CWD }))
  },

  async test() {
    await installPrograms([...SANDBOX, RIPGREP, BROWSER])
    await step('oxfmt', '--check')
    await step('oxlint', '--type-aware')
    await step('tsc')
    await step('tsc', '--project', 'scripts')
    await buildIfStale()
    await step('vitest', 'run')
    await step('playwright', 'test')
    say('All passed. The Electron tests are left out of `npm test`: run `npm run test:desktop`.')
  },

  async 'test:desktop'() {
    await buildIfStale()
    await step('playwright', 'test', '--config', 'test/desktop', '--pass-with-no-tests', ...args)
  },

  async 'test:real'() {
    await installPrograms(SANDBOX)
    await buildIfStale()
    await step('vitest', 'run', '--config', 'test/real/vitest.config.ts', ...args)
  },

  schema: () => onSource('scripts/task-schema/main.ts'),
  fixture: () => onSource('scripts/store-fixture/main.ts'),
  screenshots: () => onBuild('scripts/screenshots.ts', [BROWSER]),
  bench: () => onBuild('bench/main.ts', [...SANDBOX, BROWSER]),
  soak: () => onBuild('bench/soak/main.ts', SANDBOX),
}

await launch(async () => {
  const script = SCRIPTS[name]
  if (!script)
    throw new Error(`There is no script "${name}". Choose from ${Object.keys(SCRIPTS).join(', ')}.`)
  refuseGlobalInstallFromGit()
  await installDependencies()
  await script()
})
