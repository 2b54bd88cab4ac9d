import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { z } from 'zod'
import { packagePath } from '../../src/main/package-paths.ts'
import type { Bench } from '../measure.ts'

const FOLDER = packagePath('bench/peers')
const INSTALL_MS = 600_000
const manifestSchema = z.object({ dependencies: z.record(z.string(), z.string()) })

export function pinnedVersion(name: string): string | undefined {
  return manifestSchema.parse(JSON.parse(readFileSync(`${FOLDER}/package.json`, 'utf8'))).dependencies[name]
}

/** False if they could not be installed. */
export function installPeers(bench: Bench): boolean {
  const npm = (args: string[], stderr: 'ignore' | 'inherit'): boolean =>
    spawnSync('npm', [...args, '--prefix', FOLDER], {
      cwd: FOLDER,
      stdio: ['ignore', 'ignore', stderr],
      shell: process.platform === 'win32',
      timeout: INSTALL_MS,
    }).status === 0
  if (npm(['ls'], 'ignore')) return true
  bench.say('installing the peers in bench/peers')
  return npm(['ci', '--ignore-scripts', '--no-audit', '--no-fund'], 'inherit')
}
