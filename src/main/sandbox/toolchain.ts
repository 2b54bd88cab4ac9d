// Works out from PATH what a sandboxed process must be able to read for the user's tools to run.
import { existsSync, globSync, readdirSync, statSync } from 'node:fs'
import { holds } from '../workspace/files.ts'
import { outermost } from './paths.ts'
import { ifPossible, passesThrough, realPathOf, resolved } from '../workspace/real-paths.ts'
import { type Places, pythonsBehind } from './programs.ts'
import os from 'node:os'
import path from 'node:path'

const SYSTEM_SETTINGS = [
  '/etc/{alternatives,ld.so.cache,ld.so.conf,ld.so.conf.d,passwd,group,nsswitch.conf,hosts,localtime,timezone}',
  '/etc/{os-release,debian_version,mime.types,protocols,services,fonts,terminfo,python3*,java*,perl,R}',
  '/etc/{ssl/certs,ssl/openssl.cnf,pki/ca-trust,pki/tls/certs,crypto-policies}',
  '/etc/{libreoffice,ImageMagick*,ghostscript,groff,texmf,papersize,paperspecs,xml,maven/{m2.conf,logging}}',
  // What their packages generate from those settings.
  '/var/{lib/{texmf,ghostscript,libreoffice},cache/fontconfig}',
]
/** Where those programs keep passwords. */
const SYSTEM_SECRETS = [
  '/etc/java*/management/{jmxremote.password,snmp.acl}',
  '/etc/{R/Renviron.site,libreoffice/registry/*ldap*.xcd}',
]
const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/nix/store']
const SYSTEM_PATH = ['/usr/local/bin', '/usr/bin', '/bin']
const PROGRAM_FOLDERS = new Set(['bin', 'sbin', 'shims', 'condabin'])
/** Named one by one, because credentials live beside them, as `~/.cargo/credentials.toml` does. */
const INSTALLED_PARTS = [
  'bin',
  'lib',
  'lib64',
  'libexec',
  'include',
  'share',
  'pyvenv.cfg',
  'conda-meta',
  'ssl/cacert.pem',
  'ssl/openssl.cnf',
  'versions',
  'version',
  'plugins',
  'pyenv.d',
  'rbenv.d',
  'installs',
  'tools/image',
  'Cellar',
  'opt',
]
/** More parts, for the installation that has this program. */
const PARTS_BY_PROGRAM = {
  go: ['src', 'pkg', 'go.env', 'VERSION'],
  java: ['conf', 'jmods', 'release'],
}

export interface Toolchain {
  /** Real paths to show read-only, besides the system's. */
  readable: string[]
  /** Other spellings of them, which a script or a link may use. */
  aliases: Map<string, string>
  /** Real paths that must not show, even if a system folder holds them. */
  secluded: string[]
  env: Record<string, string> & { PATH: string }
}

export function systemPaths(): string[] {
  const settings = allBut(globSync(SYSTEM_SECRETS), globSync(SYSTEM_SETTINGS))
  return [...SYSTEM_FOLDERS, ...settings].filter((each) => existsSync(each))
}

/** Each path costs every command a mount, so a folder is taken apart only if it holds one that is left out. */
export function allBut(leftOut: string[], paths: string[]): string[] {
  return paths.flatMap((each) => {
    if (!leftOut.some((inner) => holds(each, inner))) return [each]
    const names = ifPossible(() => readdirSync(each)) ?? []
    return allBut(
      leftOut,
      names.map((name) => path.join(each, name)),
    )
  })
}

/** Python's compiled files stay out of the folder: there they could stand in for a test, and undo would leave them. */
export function ownFolders(home: string, tmp: string): Record<string, string> {
  return { HOME: home, TMPDIR: tmp, PYTHONPYCACHEPREFIX: path.join(tmp, 'pycache') }
}

/** `home` is Nightdesk's own, and `more` are real paths to show as well. */
export function findToolchain(places: Places, home: string, more: string[]): Toolchain {
  const { root, folder } = places
  const [ownHome, userHome] = [resolved(home), resolved(os.homedir())]
  const secluded = [ownHome, userHome, path.dirname(folder)]
  const personal = [...secluded, resolved(os.tmpdir())]
  const found = new Map<string, string>()
  const isPersonal = (real: string): boolean =>
    path.dirname(real) === '/' || holds(ownHome, real) || personal.some((each) => holds(real, each))

  function show(spelled: string): boolean {
    const real = realPathOf(spelled)
    // A command can make links in the folder, so none there is followed.
    if (!real || [root, folder].some((each) => passesThrough(each, spelled)) || isPersonal(real)) return false
    found.set(spelled, real)
    return true
  }

  function showInstallation(programs: string): void {
    const prefix = path.dirname(programs)
    if (path.basename(prefix) === 'node_modules') show(prefix)
    if (!PROGRAM_FOLDERS.has(path.basename(programs)) || isPersonal(resolved(prefix))) return
    // `~/.local/share` holds keyrings and the data of every application.
    const parts = path.basename(prefix) === '.local' ? ['lib'] : [...INSTALLED_PARTS]
    for (const [program, own] of Object.entries(PARTS_BY_PROGRAM)) {
      if (existsSync(path.join(programs, program)) && parts.includes('bin')) parts.push(...own)
    }
    for (const part of parts) show(path.join(prefix, part))
  }

  const searched: string[] = []
  const given = (process.env.PATH ?? '').split(path.delimiter).filter((entry) => path.isAbsolute(entry))
  for (const entry of new Set([...given.map((each) => path.resolve(each)), ...SYSTEM_PATH])) {
    const real = resolved(entry)
    if (holds(folder, entry) || holds(folder, real)) searched.push(holds(folder, entry) ? entry : real)
    else if (show(entry)) {
      searched.push(real)
      for (const spelling of new Set([entry, real])) showInstallation(spelling)
      for (const program of linkedPrograms(real)) if (show(program)) showInstallation(path.dirname(program))
    } else if (SYSTEM_FOLDERS.includes(real)) searched.push(real)
  }
  for (const programs of pythonsBehind(places)) showInstallation(programs)

  const env: Toolchain['env'] = { PATH: [...new Set(searched)].join(path.delimiter) }
  const rustup = process.env.RUSTUP_HOME ?? path.join(userHome, '.rustup')
  if (show(rustup)) env.RUSTUP_HOME = rustup
  const aliases = new Map([...found].filter(([spelled, real]) => spelled !== real))
  return { readable: outermost([...found.values(), ...more]), aliases, secluded, env }
}

/** Where the links in a PATH folder lead, as pipx and Homebrew make them. */
function linkedPrograms(folder: string): string[] {
  if (folder === '/usr/bin' || folder === '/usr/sbin') return []
  const entries = ifPossible(() => readdirSync(folder, { withFileTypes: true })) ?? []
  return entries
    .filter((entry) => entry.isSymbolicLink())
    .flatMap((link) => realPathOf(path.join(folder, link.name)) ?? [])
    .filter((target) => {
      const stats = ifPossible(() => statSync(target))
      return stats?.isFile() && (stats.mode & 0o111) !== 0
    })
}
