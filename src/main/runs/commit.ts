import { existsSync } from 'node:fs'
import { mkdtemp } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { MadeBranch } from '../../shared/api/runs.ts'
import type { RunState } from '../../shared/log/state.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { partlyDone } from '../../shared/views/folder.ts'
import { makeBranch } from '../branches/make-branch.ts'
import { isInRepository } from '../workspace/git.ts'
import { removeTree } from '../workspace/tree.ts'
import type { Host } from './host.ts'
import { requireFolder, withEndedRun } from './reopen.ts'

/** A fork of a part of a repository has no git data, so its branch goes where its parent's would. */
function folderOf({ start: { task }, fork }: RunState): string {
  return fork && !existsSync(join(task.folder, '.git')) && existsSync(fork.folder) ? fork.folder : task.folder
}

export const hasRepository = (state: RunState): boolean => isInRepository(folderOf(state))

export function commitRun(host: Host, run: string, branch: string): Promise<MadeBranch> {
  if (!host.reader.state(run).ending)
    throw new Refusal(`Run ${run} is still going. Wait for it to end, or stop it.`)
  return withEndedRun(host, run, async (journal) => {
    const { state } = journal
    if (state.start.trialOf) throw new Refusal('A trial works on a copy, so it cannot become a branch.')
    if (partlyDone(state) === 'undone')
      throw new Refusal('Undoing this run was cut short. Finish it first.', `For that: nightdesk undo ${run}`)
    const folder = folderOf(state)
    requireFolder(state, folder)
    const scratch = await mkdtemp(join(tmpdir(), 'nightdesk-commit-'))
    try {
      const made = await makeBranch(host.store.blobs, state, { branch, folder, scratch })
      journal.record({ type: 'branch.made', branch, commit: made.commit, repository: made.repository })
      return made
    } finally {
      await removeTree(scratch)
    }
  })
}
