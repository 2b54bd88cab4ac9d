import { onTestFinished, vi } from 'vitest'
import { freeScene } from '../undo/trees.ts'

export const INIT =
  'git init -qb main; git config user.name Operator; git config user.email operator@example.com'
export const START = `${INIT}; git add .; git commit -qm Start --allow-empty`

/** A scene whose folder is a repository with its files committed. `after` is a shell script run after that. */
export async function gitScene({ start = START, after = '', ...rest } = {}) {
  vi.stubEnv('GIT_CONFIG_GLOBAL', '/dev/null')
  vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1')
  onTestFinished(() => void vi.unstubAllEnvs())
  const s = await freeScene({ setUp: `${start}\n${after}`, ...rest })
  return {
    ...s,
    commit: (run, branch = 'night') => s.call('commit', { run, branch }),
    /** What the branch changes, as `git diff` lists it. */
    listed: (where = '.') =>
      s.shell(`git -C ${where} diff --name-status --no-renames HEAD night`).trim().replaceAll(/\s+/g, ' '),
    show: (path) => s.shell(`git cat-file blob 'night:${path}'`),
    message: () => s.shell('git log -1 --format=%B night'),
  }
}
