// The git data of a folder that does not hold it: a part of a repository, a worktree or a submodule.
import { execFile } from 'node:child_process'
import { statSync } from 'node:fs'
import { cp } from 'node:fs/promises'
import path from 'node:path'
import { promisify } from 'node:util'
import { holds } from '../workspace/files.ts'
import { QUIET } from '../workspace/git.ts'
import { smallText } from './paths.ts'
import { realPathOf, resolved } from '../workspace/real-paths.ts'
import { entriesIn, isNoProject } from './project.ts'

/** What status, diff and log read. Hooks, reflogs and other worktrees are not among them. */
const PARTS = ['{HEAD,index,sharedindex.*,objects,refs,packed-refs,reftable,info,shallow,commondir}']
const CREDENTIALS =
  /https?:\/\/[^/\s]*@|^\s*\[?\s*(\w*(header|password|pass|token|secret|key)\s*=|credential)/im
const GIT_TIME_MS = 30_000

export interface Repository {
  /** The top of the work tree. */
  top: string
  index: string
  /** Real paths outside the folder. */
  readable: string[]
}

/** `top` is the folder itself, or the top of its project. */
export function repositoryAt(top: string, folder: string): Repository | undefined {
  const [dotGit] = entriesIn(top, ['.git'])
  if (!dotGit) return undefined
  const isPointer = statSync(dotGit).isFile()
  const own = isPointer ? pointedTo(dotGit) : dotGit
  if (!own || holds(folder, own)) return undefined
  const common = resolved(path.resolve(own, smallText(path.join(own, 'commondir')).trim()))
  if (path.basename(common) === '.git' && isNoProject(path.dirname(common))) return undefined
  const parts = [...new Set([own, common])].flatMap((each) => [
    ...entriesIn(each, PARTS),
    ...entriesIn(each, ['config', 'config.worktree']).filter((file) => !CREDENTIALS.test(smallText(file))),
  ])
  return {
    top,
    index: path.join(own, 'index'),
    readable: isPointer && top !== folder ? [dotGit, ...parts] : parts,
  }
}

/** Anyone can write a `.git` file, so it counts only if the data that it names points back at it. */
function pointedTo(dotGit: string): string | undefined {
  const top = path.dirname(dotGit)
  const named = /^gitdir: (.+)/.exec(smallText(dotGit))?.[1]
  const own = named && realPathOf(path.resolve(top, named))
  if (!own || holds(top, own)) return undefined
  const leadsTo = (written = ''): string => resolved(path.resolve(own, written.trim()))
  const isWorktree = leadsTo(smallText(path.join(own, 'gitdir'))) === dotGit
  const isSubmodule = leadsTo(/^\s*worktree = (.+)/m.exec(smallText(path.join(own, 'config')))?.[1]) === top
  return isWorktree || isSubmodule ? own : undefined
}

/** Writes a copy of the index in which files outside the folder are skipped, or git would call them deleted. */
export async function narrowIndex({ top, index }: Repository, folder: string, copy: string): Promise<void> {
  async function git(args: string[], input?: Buffer): Promise<Buffer> {
    const running = promisify(execFile)('git', [...QUIET.flatMap((each) => ['-c', each]), ...args], {
      cwd: top,
      env: { PATH: '/usr/bin:/bin:/usr/local/bin', GIT_INDEX_FILE: copy },
      encoding: 'buffer',
      maxBuffer: Infinity,
      timeout: GIT_TIME_MS,
    })
    // If git has gone already, its exit says why.
    running.child.stdin?.on('error', () => undefined).end(input)
    return (await running).stdout
  }
  // Git compares the index's time with each file's.
  await cp(index, copy, { preserveTimestamps: true })
  const outside = await git(['ls-files', '-z', '--', `:(exclude,literal)${path.relative(top, folder)}`])
  await git(['update-index', '--skip-worktree', '-z', '--stdin'], outside)
}
