// The Claude Agent SDK is proprietary and large, so it is used where it has been installed and is no dependency.
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import { z } from 'zod'
import { Refusal } from '../../../shared/text/errors.ts'
import { packagePath } from '../../package-paths.ts'

export const SDK_PACKAGE = '@anthropic-ai/claude-agent-sdk'
/** The release that was tested. Later ones of its series are taken too. */
export const SDK_VERSION = '0.3.358'

export interface Installed {
  version: string
  module: string
  /** The agent itself, which runs in the sandbox. */
  program: string
}

/** `root` is Nightdesk's own folder. */
function howToInstall(root = packagePath()): string {
  const wanted = `${SDK_PACKAGE}@${SDK_VERSION}`
  if (path.basename(path.dirname(root)) !== 'node_modules')
    return `Run \`npm install --no-save ${wanted}\` in ${root}, and again after each \`npm install\` there.`
  return `Run \`npm install --global ${wanted}\`, or without --global in a project that depends on Nightdesk.`
}

function resolveFrom(file: string, name: string): string | undefined {
  try {
    return createRequire(file).resolve(name)
  } catch {
    return undefined
  }
}

function isSupported(version: string): boolean {
  const partsOf = (text: string) => /^(\d+\.\d+)\.(\d+)$/.exec(text) ?? []
  const [[, series, patch], [, wanted, least]] = [partsOf(version), partsOf(SDK_VERSION)]
  return series === wanted && Number(patch) >= Number(least)
}

/** Nothing if it is not there. Throws a Refusal if it is there and cannot be used. */
export function findSdk(root = packagePath()): Installed | undefined {
  const module = resolveFrom(path.join(root, 'package.json'), SDK_PACKAGE)
  if (!module) return undefined
  const manifest: unknown = JSON.parse(readFileSync(path.join(path.dirname(module), 'package.json'), 'utf8'))
  const { version } = z.object({ version: z.string() }).parse(manifest)
  if (!isSupported(version))
    throw new Refusal(
      `Nightdesk cannot use version ${version} of the Claude Agent SDK. ${howToInstall(root)}`,
    )
  const build = `${SDK_PACKAGE}-${process.platform}-${process.arch}`
  const program = [build, `${build}-musl`].map((name) => resolveFrom(module, `${name}/claude`)).find(Boolean)
  if (!program)
    throw new Refusal(
      `The Claude Agent SDK is installed without its program, ${build}, which npm counts as optional. ${howToInstall(root)}`,
    )
  return { version, module, program }
}

const notInstalled = (root?: string): string =>
  `\`agent: claude-agent-sdk\` needs the Claude Agent SDK, a download of over 300 MB under Anthropic's own licence. ${howToInstall(root)}`

export function requireSdk(root?: string): Installed {
  const installed = findSdk(root)
  if (!installed) throw new Refusal(notInstalled(root))
  return installed
}
