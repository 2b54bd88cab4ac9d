// Whether a call may run: the task's rules, then its hooks, then a person.
import { someOf } from '../../shared/views/account.ts'
import type { Outcome, Preview } from '../../shared/log/events.ts'
import type { Remedy } from '../../shared/task/changes.ts'
import { clip } from '../../shared/text/format.ts'
import type { CallState } from '../../shared/log/loop-state.ts'
import { loopOf } from '../../shared/log/selectors.ts'
import { remedyForMissingTool } from '../guards/remedies.ts'
import { askPerson, awaitAnswer, replyTo } from './ask-person.ts'
import type { Loop } from './ports.ts'
import type { Action, Sight, Tool } from './tool.ts'

/** What the model is told in place of a result. */
export interface Refused {
  outcome: Outcome
  text: string
  /** What the task would need for the call to be allowed. */
  remedy?: Remedy
}

/**
 * Returns the action only if it is allowed, or is still exactly what a person approved; otherwise it asks
 * again. Returns nothing if the run ends first. Throws what the tool throws while preparing.
 */
export async function authorise(loop: Loop, call: CallState): Promise<Action | Refused | undefined> {
  const { journal, permissions, hooks, halter } = loop
  const { state } = journal
  const { name, input } = call.use
  const { stop, blocked } = loopOf(state, loop.name)
  if (stop !== 'calls')
    return { outcome: 'error', text: 'Not run: the reply did not stop to have its calls run.' }
  const tool = loop.tools.get(name)
  if (!tool)
    return {
      outcome: 'error',
      text: `There is no tool called ${clip(name, 80)}. Use only the tools that you were given.`,
      remedy: remedyForMissingTool(call.use),
    }
  if (permissions.isAlwaysAllowed(name)) return tool.prepare(input)
  if (blocked) return { outcome: 'error', text: 'Not run: you had reported being blocked.' }

  while (!halter.ending) {
    const { approval } = call
    if (approval && !approval.decision) {
      await awaitAnswer(loop, call, approval)
      continue
    }
    if (approval?.question) return replyTo(approval.decision)
    if (approval?.decision?.approved === false) return denial(loop, tool, call)

    // Rules and hooks are tried again after a wait, which may have lasted all night.
    const action = await tool.prepare(input)
    const permission = permissions.judge(name, action.subject, state.grants, state.approvedReads)
    if (permission.ruling === 'deny')
      return { outcome: 'refused', text: permission.why, remedy: permission.remedy }
    const objection = await hooks.beforeTool({ run: state.start.run, tool: name, input }, halter.signal)
    if (halter.ending) break
    if (objection) return { outcome: 'denied', text: objection }
    const { question } = action
    if (permission.ruling === 'allow' && !approval && !question) return action

    if (state.start.trialOf) return question ? replyTo() : denial(loop, tool, call)

    const sight = approval ? undefined : { shown: loopOf(state, loop.name).shown, step: call.step }
    const preview = await previewOf(loop, action, sight)
    if (approval?.preview.binding === preview.binding) return action
    const like = permission.ruling === 'ask' && !question ? permission.like : undefined
    askPerson(loop, call, { preview, like, question })
  }
  return undefined
}

/** Whatever runs in the sandbox can use the task's hosts. */
function beyondUndo({ journal, snapshots }: Loop, { undo, subject }: Action): string | undefined {
  if (typeof undo === 'object') return undo.impossible
  const { hosts } = journal.state.start.task.commands
  const maySend =
    hosts.length > 0 && undo === 'by snapshot' && subject.kind !== 'files' && subject.kind !== 'request'
  const sent = maySend && `Anything that it sends to ${someOf(hosts, 5)} cannot be taken back.`
  return [snapshots.irreversible(subject), sent].filter(Boolean).join(' ') || undefined
}

async function previewOf(loop: Loop, action: Action, sight?: Sight): Promise<Preview> {
  const { redactor } = loop
  const { undo, subject } = action
  const preview = {
    ...(await action.preview(sight)),
    irreversible: beyondUndo(loop, action),
    ...(undo === 'changes nothing' && { changesNothing: true }),
  }
  // Only these quote files. Any other is the model's own words, which must be shown as they are.
  const text = subject.kind === 'files' ? await redactor.redact(preview.text) : preview.text
  // A grid would hold the secret that has been taken out of its text.
  return text === preview.text ? preview : { ...preview, text, grid: undefined }
}

const GO_ON = 'Go on with what needs no approval, or call report_blocked.'

/** With no decision, nobody could be asked. */
async function denial({ permissions, journal }: Loop, tool: Tool, call: CallState): Promise<Refused> {
  const { by, why } = call.approval?.decision ?? {}
  // What the call named may have gone while it waited.
  const action = await tool.prepare(call.use.input).catch(() => undefined)
  const instead = action
    ? permissions.alternativesTo(call.use.name, action.subject, journal.state.grants)
    : []
  const lines =
    by && by !== 'timeout'
      ? [why ? `The operator denied this: ${why}` : 'The operator denied this.', ...instead]
      : [`Not run: it needed approval. ${why ?? 'Nobody is there to give it.'}`, ...instead, GO_ON]
  return { outcome: 'denied', text: lines.join('\n') }
}
