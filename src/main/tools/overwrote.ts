// What the operator and the model are told when a write has dropped lines that the model never read.
import { contentOf } from '../../shared/log/ledger.ts'
import { plural } from '../../shared/text/format.ts'
import type { RunContext } from '../engine/tool.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { mayQuote } from './hints.ts'

const MAX_QUOTED_CHARACTERS = 8000

type Writer = Pick<RunContext, 'state' | 'step'>

/** Whether all that is in the file is this conversation's work, and not another item's. A file is followed back through its renames. */
function isOwn({ state: { changes, steps }, step: now }: Writer, file: string): boolean {
  let path = file
  for (const change of changes.toReversed()) {
    if (change.path !== path || !change.after) continue
    if (change.by !== 'run' || steps[change.step - 1]?.loop !== steps[now - 1]?.loop) return false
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
  writer: Writer,
  path: string,
  dropped: string[],
): Promise<{ forModel: string; forOperator: string } | undefined> {
  if (dropped.length === 0 || writer.state.ledger?.byOutput.has(path.normalize()) || isOwn(writer, path))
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
