import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { pipeline } from 'node:stream/promises'
import { cacheFolder } from '../../bin/launcher/node.js'
import { ON_STDERR, isOnPath, say, succeeds } from '../../bin/launcher/programs.js'

/** Fills a folder of the cache once. It is filled beside its place and renamed, so one that exists is whole. */
export async function cached(
  name: string,
  fill: (staging: string, folder: string) => Promise<void>,
): Promise<string> {
  const folder = path.join(cacheFolder(), 'nightdesk', 'peers', name)
  if (fs.existsSync(folder)) return folder
  say(`Installing ${name} into ${folder}, once.`)
  const staging = `${folder}.partial-${process.pid}`
  fs.mkdirSync(path.dirname(folder), { recursive: true })
  try {
    await fill(staging, folder)
    if (!fs.existsSync(folder)) fs.renameSync(staging, folder)
  } finally {
    fs.rmSync(staging, { recursive: true, force: true })
  }
  return folder
}

export interface Peer {
  /** The package on conda-forge. */
  name: string
  version: string
  build?: string
}

/**
 * Resolves to the folder of the peer's programs. Each peer has a prefix of its own: in a shared one,
 * Ollama loads llama.cpp's libggml and crashes.
 */
export async function installPeer({ name, version, build = '*' }: Peer): Promise<string> {
  const prefix = await cached(`${name}-${version}`, async (staging, folder) => {
    if (!isOnPath('micromamba'))
      throw new Error(`Install micromamba, which fetches ${name} from conda-forge.`)
    const where = ['--prefix', staging, '--relocate-prefix', folder]
    const what = ['--override-channels', '-c', 'conda-forge', `${name}=${version}=${build}`]
    if (!(await succeeds('micromamba', ['create', '--yes', '--quiet', ...where, ...what], ON_STDERR))) {
      throw new Error(`micromamba could not fetch ${name} ${version}: see above.`)
    }
  })
  return path.join(prefix, 'bin')
}

/** Resolves to the folder of the package's programs. */
export async function installFromNpm(spec: string): Promise<string> {
  const prefix = await cached(spec.replaceAll('/', '+'), async (staging) => {
    if (
      !(await succeeds('npm', ['install', '--no-audit', '--no-fund', '--prefix', staging, spec], ON_STDERR))
    )
      throw new Error(`npm could not fetch ${spec}: see above.`)
  })
  return path.join(prefix, 'node_modules', '.bin')
}

export async function download(url: string, file: string, sha256: string): Promise<void> {
  const response = await fetch(url)
  if (!response.ok || !response.body) throw new Error(`${url} answered ${response.status}.`)
  await pipeline(response.body, fs.createWriteStream(file))
  const hash = createHash('sha256')
  for await (const chunk of fs.createReadStream(file)) hash.update(chunk)
  const found = hash.digest('hex')
  if (found !== sha256) throw new Error(`${url} has the SHA-256 ${found}, and should have ${sha256}.`)
}
