// What a task may do, in sentences, from the same rules that will be enforced.
import type { Briefing } from '../../shared/api.ts'
import { formatCount, formatDuration, formatUsd } from '../../shared/format.ts'
import { type Task, isScripted, limitsOf } from '../../shared/task.ts'
import { permissionFor } from '../guards/permissions.ts'

const DOINGS: Record<string, string> = {
  list_files: 'list files',
  read_file: 'read files',
  search_files: 'search files',
  write_file: 'write files',
  edit_file: 'edit files',
  move_file: 'rename files',
  delete_file: 'delete files',
}

const list = new Intl.ListFormat('en-GB')

export function briefingFor(task: Task): Briefing {
  const doings = (verdict: string): string[] =>
    Object.entries(DOINGS).flatMap(([tool, doing]) =>
      permissionFor(tool, task.permissions).verdict === verdict ? [doing] : [],
    )
  const [allowed, denied] = [doings('allow'), doings('deny')]
  const { usd, steps, tokens, timeMs } = limitsOf(task.limits)
  const stops = `It also stops after ${formatCount(steps)} steps, ${formatCount(tokens)} tokens or ${formatDuration(timeMs)} of work.`
  return {
    reach: [
      `It works in ${task.folder} and can reach no file outside it.`,
      ...(allowed.length > 0 ? [`Without asking, it can ${list.format(allowed)}.`] : []),
      ...(denied.length > 0 ? [`It can never ${list.format(denied)}.`] : []),
    ],
    asks: doings('ask').map((doing) => `It asks before it may ${doing}.`),
    cost: isScripted(task)
      ? `Nothing: the replies are scripted. ${stops}`
      : `At most ${formatUsd(usd)}. ${stops}`,
    warnings: ['Nothing checks the result: the run ends when the model says that it is done.'],
  }
}
