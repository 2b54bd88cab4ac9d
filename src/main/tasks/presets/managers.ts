// The usual package managers, and what each needs in a sandbox that has none of the user's settings.
import path from 'node:path'
import {
  cargoIndexes,
  goSettings,
  npmSettings,
  pipSettings,
  registriesIn,
  uvIndexes,
  yarnRegistry,
} from './machine.ts'
import type { Recipe } from './recipe.ts'

interface Manager {
  name: string
  /** Any of these in the folder suggests it. */
  files: string[]
  /** Managers of one family install the same things, so only the first that is suggested is offered. */
  family: string
  /** Gives the recipe its hosts and variables, and returns the set-up. */
  plan(recipe: Recipe): Promise<string[]> | string[]
}

const NPM = 'https://registry.npmjs.org/'
const YARN = 'https://registry.yarnpkg.com'
const PYPI = ['https://pypi.org', 'https://files.pythonhosted.org']
const CRATES = ['https://index.crates.io', 'https://static.crates.io']
const GO = { GOPROXY: 'https://proxy.golang.org,direct', GOSUMDB: 'sum.golang.org' }

/** Only there can a command write in /tmp, where downloads last from one command to the next. */
const inTmp = (name: string): string | false => process.platform === 'linux' && `/tmp/${name}`

/** Returns the settings for scoped registries, which no variable can name. The project's own settings stand. */
function nodeRegistries(
  recipe: Recipe,
  settings: Record<string, string | undefined>,
  variable: string,
): string[] {
  const own = registriesIn(recipe.read('.npmrc'))
  recipe.reach(...Object.values(own))
  const registry = !own.registry && recipe.registry(settings.registry ?? NPM)
  recipe.set({ [variable]: registry !== NPM && registry })
  return Object.keys(settings)
    .filter((key) => /^@[\w.-]+:registry$/.test(key) && !own[key])
    .flatMap((key) => {
      const address = recipe.registry(settings[key])
      return address ? `${key}=${address}` : []
    })
}

async function planYarn(recipe: Recipe): Promise<string[]> {
  const isClassic = !/^__metadata:/m.test(recipe.read('yarn.lock'))
  const own = yarnRegistry(isClassic)
  if (isClassic) {
    // It fetches from the addresses in the lock file, whatever the registry is.
    recipe.reach(...recipe.named('yarn.lock', /^ +resolved "?(https?:\/\/[^/"\s]+)/gm))
    const settings = await npmSettings(recipe.folder)
    const registry = own ?? (settings.registry === NPM ? undefined : settings.registry)
    if (registry) nodeRegistries(recipe, { ...settings, registry }, 'YARN_REGISTRY')
    return ['yarn install --frozen-lockfile']
  }
  recipe.reach(...recipe.named('.yarnrc.yml', /npmRegistryServer:\s*["']?([^"'\s]+)/g))
  const registry = !/^npmRegistryServer:/m.test(recipe.read('.yarnrc.yml')) && recipe.registry(own ?? YARN)
  recipe.set({
    YARN_NPM_REGISTRY_SERVER: own && registry,
    YARN_UNSAFE_HTTP_WHITELIST: registry && registry.startsWith('http:') && URL.parse(registry)?.hostname,
    YARN_ENABLE_GLOBAL_CACHE: 'false',
    YARN_ENABLE_TELEMETRY: 'false',
  })
  return ['YARN_HTTP_PROXY=$HTTP_PROXY YARN_HTTPS_PROXY=$HTTPS_PROXY yarn install --immutable']
}

/** PyPI keeps its files on a second host. */
function pythonIndex(recipe: Recipe, address: string | undefined): string | undefined {
  if (address && !address.startsWith('https://pypi.org/')) return recipe.registry(address)
  recipe.reach(...PYPI)
  return undefined
}

async function planPip(recipe: Recipe): Promise<string[]> {
  const setting = await pipSettings(recipe.folder)
  const files = ['requirements.txt', 'requirements-dev.txt', 'requirements-test.txt'].filter((file) =>
    recipe.read(file),
  )
  recipe.set({
    PIP_INDEX_URL: pythonIndex(recipe, setting('index-url')[0]),
    PIP_EXTRA_INDEX_URL: recipe.registries(setting('extra-index-url')),
    PIP_TRUSTED_HOST: setting('trusted-host').join(' '),
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
  })
  for (const file of files) recipe.reach(...recipe.named(file, /^(?:-i|--(?:extra-)?index-url)[ =]+(\S+)/gm))
  const install = ['.venv/bin/python -m pip install', ...files.map((file) => `-r ${file}`)].join(' ')
  return ['test -d .venv || python3 -m venv .venv', ...(files.length > 0 ? [install] : [])]
}

function planUv(recipe: Recipe): string[] {
  const { first, others } = uvIndexes()
  recipe.set({
    UV_DEFAULT_INDEX: pythonIndex(recipe, first),
    UV_INDEX: recipe.registries(others),
    // A Python that it fetched would be gone by the next command, and `uv run` may not write in .venv.
    UV_PYTHON_DOWNLOADS: 'never',
    UV_NO_SYNC: '1',
    UV_FROZEN: '1',
    UV_LINK_MODE: 'copy',
  })
  recipe.reach(...recipe.named('uv.lock', /\burl = "(https?:\/\/[^/"]+)/g))
  return ['uv sync']
}

function planCargo(recipe: Recipe): string[] {
  const [own, machine] = [cargoIndexes(path.join(recipe.folder, '.cargo')), cargoIndexes()]
  const mirror = own.mirror ?? machine.mirror
  recipe.reach(...(mirror ? [mirror] : CRATES), ...own.named.map(([, index]) => index))
  recipe.set({ CARGO_HOME: inTmp('cargo') })
  for (const [name, index] of machine.named)
    recipe.set({
      [`CARGO_REGISTRIES_${name.toUpperCase().replace(/\W/g, '_')}_INDEX`]: recipe.registry(index),
    })
  const address = !own.mirror && recipe.registry(machine.mirror)
  if (!address) return ['cargo fetch --locked']
  recipe.note(
    'Cargo takes a mirror only from a file, so set-up adds yours to .cargo/config.toml in the folder.',
  )
  const settings = `\\n[source.crates-io]\\nreplace-with = "mirror"\\n[source.mirror]\\nregistry = "%s"\\n`
  return [
    `mkdir -p .cargo && grep -qs replace-with .cargo/config.toml || printf '${settings}' ${address} >> .cargo/config.toml`,
    'cargo fetch --locked',
  ]
}

async function planGo(recipe: Recipe): Promise<string[]> {
  const { GOPROXY = GO.GOPROXY, GOSUMDB = GO.GOSUMDB, ...others } = await goSettings(recipe.folder)
  const proxies = recipe.registries(GOPROXY.split(/[,|]/), ',')
  if (GOSUMDB === GO.GOSUMDB) recipe.reach(`https://${GOSUMDB}`)
  recipe.set({
    GOPROXY: GOPROXY !== GO.GOPROXY && proxies,
    GOSUMDB: GOSUMDB === 'off' && GOSUMDB,
    GONOSUMDB: others.GONOSUMDB,
    GOMODCACHE: inTmp('go-modules'),
  })
  return ['go mod download']
}

export const MANAGERS: Manager[] = [
  {
    name: 'pnpm',
    files: ['pnpm-lock.yaml'],
    family: 'node',
    async plan(recipe) {
      const settings = {
        ...(await npmSettings(recipe.folder)),
        ...(await npmSettings(recipe.folder, 'pnpm')),
      }
      // It always lists this registry, which few projects use.
      if (!recipe.read('pnpm-lock.yaml').includes('@jsr/')) delete settings['@jsr:registry']
      // It reads the one variable up to version 10, and the other since.
      nodeRegistries(recipe, settings, 'npm_config_registry')
      const flags = nodeRegistries(recipe, settings, 'pnpm_config_registry').map((one) => ` --config.${one}`)
      // It would keep its store in the folder, and install again before each script.
      recipe.set({ pnpm_config_verify_deps_before_run: 'false' })
      return [`CI=1 pnpm install --frozen-lockfile --store-dir "$HOME/store"${flags.join('')}`]
    },
  },
  { name: 'Yarn', files: ['yarn.lock'], family: 'node', plan: planYarn },
  {
    name: 'npm',
    files: ['package-lock.json', 'npm-shrinkwrap.json', 'package.json'],
    family: 'node',
    async plan(recipe) {
      const settings = await npmSettings(recipe.folder)
      const flags = nodeRegistries(recipe, settings, 'npm_config_registry').map((one) => ` --${one}`)
      const lock = ['npm-shrinkwrap.json', 'package-lock.json'].find((file) => recipe.read(file))
      // It swaps the public registry's address for the configured one, and no other.
      const fixed = lock ? recipe.named(lock, /"resolved": *"(https?:\/\/[^/"]+)/g) : []
      recipe.reach(...fixed.filter((origin) => `${origin}/` !== NPM))
      return [`npm ${lock ? 'ci' : 'install'} --no-audit --no-fund${flags.join('')}`]
    },
  },
  { name: 'uv', files: ['uv.lock'], family: 'python', plan: planUv },
  {
    name: 'Poetry',
    files: ['poetry.lock'],
    family: 'python',
    // Its sources are the project's, never the machine's.
    plan(recipe) {
      const packages = recipe.read('poetry.lock').split('[[package]]').slice(1)
      if (packages.some((entry) => !entry.includes('[package.source]'))) recipe.reach(...PYPI)
      recipe.reach(...recipe.named('poetry.lock', /^url = "(https?:\/\/[^/"]+)/gm))
      recipe.set({ POETRY_VIRTUALENVS_IN_PROJECT: 'true', POETRY_KEYRING_ENABLED: 'false' })
      return ['poetry install --no-interaction']
    },
  },
  { name: 'pip', files: ['requirements.txt', 'requirements-dev.txt'], family: 'python', plan: planPip },
  { name: 'Cargo', files: ['Cargo.lock'], family: 'rust', plan: planCargo },
  { name: 'Go', files: ['go.sum', 'go.mod'], family: 'go', plan: planGo },
]
