// An earlier release, built from git history against this checkout's packages.
import { execFileSync, spawnSync } from 'node:child_process'
import { symlinkSync } from 'node:fs'
import path from 'node:path'
import { packagePath } from '../../src/main/package-paths.ts'
import type { Bench } from '../measure.ts'

const MAX_ARCHIVE_BYTES = 200_000_000

/** Returns its launcher, or nothing if this copy lacks the commit. */
export function buildRelease(bench: Bench, commit: string): string | undefined {
  const archive = spawnSync('git', ['archive', commit], { cwd: packagePath(), maxBuffer: MAX_ARCHIVE_BYTES })
  if (archive.status !== 0) return undefined
  const cwd = bench.scratch()
  execFileSync('tar', ['-x'], { cwd, input: archive.stdout })
  symlinkSync(packagePath('node_modules'), path.join(cwd, 'node_modules'))
  bench.say(`building ${commit}`)
  execFileSync(process.execPath, ['node_modules/.bin/electron-vite', 'build', '--logLevel', 'error'], { cwd })
  return path.join(cwd, 'bin/nightdesk.js')
}
