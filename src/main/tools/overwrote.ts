// What the operator and the model are told when a write has dropped lines that the model never read.
import { contentOf } from '../../shared/log/ledger.ts'
import type { RunState } from '../../shared/log/state.ts'
import { plural } from '../../shared/text/format.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { mayQuote } from './hints.ts'

const MAX_QUOTED_CHARACTERS = 8000

/** Whether all that is in the file is this run's work. A file is followed back through its renames. */
function isMadeByRun({ changes }: Readonly<RunState>, file: string): boolean {
  let path = file
  for (const change of changes.toReversed()) {
    if (change.path !== path || !change.after) continue
    if (change.by !== 'run') return false
    if (change.before) continue
    const source = changes.find(
      ({ step, before, after }) =>
        step === change.step && !after && contentOf(before) === contentOf(change.after),
    )
    if (!source) return true
    path = source.path
  }
  return false
}

/** Nothing if no line was dropped, or the file was the run's to make afresh. */
export async function lossOf(
  workspace: Workspace,
  state: Readonly<RunState>,
  path: string,
  dropped: string[],
): Promise<{ forModel: string; forOperator: string } | undefined> {
  if (dropped.length === 0 || state.ledger?.byOutput.has(path.normalize()) || isMadeByRun(state, path))
    return undefined
  const count = plural(dropped.length, 'line')
  const text = dropped.join('\n')
  // Written back, a redacted line would put a marker in the secret's place.
  const isQuoted =
    text.length <= MAX_QUOTED_CHARACTERS && mayQuote(workspace, path) && !(await workspace.holdsSecret(text))
  const cure = isQuoted
    ? `If you meant to add to the file, put back what was dropped:\n${text}`
    : 'If you meant to add to the file, say so in your answer: the operator can undo it.'
  return {
    forModel: `This dropped ${count} that you had not read. ${cure}`,
    forOperator: `Writing ${path} dropped ${count} that the model had not read.`,
  }
}
