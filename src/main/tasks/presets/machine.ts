// How this machine's package managers are set to find their registries. Nothing of the project's is run.
import { execFile } from 'node:child_process'
import { mkdtemp } from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import { promisify } from 'node:util'
import { parse as parseToml } from 'smol-toml'
import { z } from 'zod'
import { SECOND } from '../../../shared/text/units.ts'
import { smallText } from '../../sandbox/paths.ts'
import { searchPathOutside } from '../../workspace/real-paths.ts'
import { removeTree } from '../../workspace/tree.ts'

const ANSWER_MS = 10 * SECOND
/** A launcher would otherwise fetch the program that it stands for. */
const OFFLINE = { COREPACK_ENABLE_NETWORK: '0', GOTOOLCHAIN: 'local', npm_config_update_notifier: 'false' }

type Settings = Record<string, string | undefined>

/** Empty if the program is missing or fails. It runs in an empty folder, since a project's settings can name code. */
async function ask(folder: string, program: string, ...args: string[]): Promise<string> {
  const PATH = searchPathOutside(folder)
  const cwd = await mkdtemp(path.join(os.tmpdir(), 'nightdesk-ask-'))
  const options = { cwd, env: { ...process.env, ...OFFLINE, PATH }, timeout: ANSWER_MS }
  const { stdout } = await promisify(execFile)(program, args, options).catch(() => ({ stdout: '' }))
  await removeTree(cwd)
  return stdout
}

const settingsSchema = z.record(z.string(), z.string().optional().catch(undefined))

/** A broken file is the package manager's to complain of. */
function parsed<Value>(schema: z.ZodType<Value>, parse: (text: string) => unknown, text: string) {
  try {
    return schema.parse(parse(text))
  } catch {
    return undefined
  }
}

const settingsIn = (json: string): Settings => parsed(settingsSchema, JSON.parse, json) ?? {}

/** The main and the scoped registries in the text of an .npmrc. */
export function registriesIn(npmrc: string): Record<string, string> {
  const lines = npmrc.matchAll(/^[ \t\ufeff]*((?:@[\w.-]+:)?registry)[ \t]*=[ \t]*["']?([^"'\s]+)/gm)
  return Object.fromEntries(Array.from(lines, ([, key = '', address = '']) => [key, address]))
}

export async function npmSettings(folder: string, program = 'npm'): Promise<Settings> {
  const told = settingsIn(await ask(folder, program, 'config', 'list', '--json'))
  // It keeps quiet about an address with a login in it, and the public registry must not take that one's place.
  const { globalconfig = '', userconfig = path.join(os.homedir(), '.npmrc') } = told
  const written = registriesIn(`${smallText(globalconfig)}\n${smallText(userconfig)}`)
  const registry = process.env.npm_config_registry || process.env.NPM_CONFIG_REGISTRY
  return { ...written, ...(registry && { registry }), ...told }
}

export const goSettings = async (folder: string): Promise<Settings> =>
  settingsIn(await ask(folder, 'go', 'env', '-json'))

/** Yarn's own setting, which it puts before npm's. */
export function yarnRegistry(isClassic: boolean): string | undefined {
  const [variable, file, line] = isClassic
    ? ['YARN_REGISTRY', '.yarnrc', /^"?registry"?\s+"?([^"\s]+)/m]
    : ['YARN_NPM_REGISTRY_SERVER', '.yarnrc.yml', /^npmRegistryServer:\s*["']?([^"'\s]+)/m]
  return process.env[variable] || line.exec(smallText(path.join(os.homedir(), file)))?.[1]
}

/** The words of each setting that `pip install` would use. */
export async function pipSettings(folder: string): Promise<(key: string) => string[]> {
  const listing = await ask(folder, 'python3', '-m', 'pip', 'config', 'list')
  const values = new Map(
    [...listing.matchAll(/^(\S+?)=['"](.*)['"]\r?$/gm)].map(([, key, value]) => [key, value]),
  )
  return (key) =>
    [':env:', 'install', 'global']
      .map((section) => values.get(`${section}.${key}`))
      .find(Boolean)
      ?.split(/(?:\s|\\n)+/)
      .filter(Boolean) ?? []
}

const uvSchema = z.object({
  'index-url': z.string().optional(),
  'extra-index-url': z.array(z.string()).default([]),
  index: z.array(z.object({ url: z.string(), default: z.boolean().default(false) })).default([]),
})

export function uvIndexes(): { first?: string; others: string[] } {
  const { env } = process
  const user = path.join(env.XDG_CONFIG_HOME || path.join(os.homedir(), '.config'), 'uv', 'uv.toml')
  const files = (env.UV_CONFIG_FILE ? [env.UV_CONFIG_FILE] : [user, '/etc/uv/uv.toml']).flatMap(
    (file) => parsed(uvSchema, parseToml, smallText(file)) ?? [],
  )
  const indexes = files.flatMap(({ index }) => index)
  const firsts = files.map((file) => file.index.find((one) => one.default)?.url ?? file['index-url'])
  return {
    first: [env.UV_DEFAULT_INDEX, env.UV_INDEX_URL, ...firsts].find(Boolean)?.replace(/^[\w-]+=/, ''),
    others: [
      ...(`${env.UV_INDEX ?? ''} ${env.UV_EXTRA_INDEX_URL ?? ''}`.match(/https?:\S+/g) ?? []),
      ...indexes.flatMap((one) => (one.default ? [] : one.url)),
      ...files.flatMap((file) => file['extra-index-url']),
    ],
  }
}

const cargoSchema = z.object({
  source: z
    .record(z.string(), z.object({ 'replace-with': z.string().optional(), registry: z.string().optional() }))
    .default({}),
  registries: z.record(z.string(), z.object({ index: z.string().optional() })).default({}),
})

/** The index that stands in for crates.io, and the named ones, in the settings that `home` holds. */
export function cargoIndexes(home = process.env.CARGO_HOME || path.join(os.homedir(), '.cargo')) {
  const text = smallText(path.join(home, 'config')) || smallText(path.join(home, 'config.toml'))
  const { source = {}, registries = {} } = parsed(cargoSchema, parseToml, text) ?? {}
  const name = source['crates-io']?.['replace-with'] ?? ''
  return {
    mirror: source[name]?.registry ?? registries[name]?.index,
    named: Object.entries(registries).flatMap(([key, { index }]) => (index ? [[key, index] as const] : [])),
  }
}
