// What `import … from 'nightdesk'` gives.
import type { InputSchema, RunOptions } from '../../shared/api/library.ts'
import type { Ending } from '../../shared/log/endings.ts'
import type { TaskDraft } from '../../shared/task/task.ts'
import type { Summary } from '../../shared/views/summary.ts'
import { passEvents, passRequests, warningsTo } from './callbacks.ts'
import { refuseOldNode } from './old-node.ts'
import { checkOptions } from './options.ts'

export type {
  ApprovalRequest,
  InputSchema,
  ProgramTool,
  QuestionRequest,
  RunOptions,
  ToolContext,
} from '../../shared/api/library.ts'
export type { Reason } from '../../shared/log/endings.ts'
export type { RunEvent } from '../../shared/log/events.ts'
export { Refusal } from '../../shared/text/errors.ts'
export type { Summary, TaskDraft as Task }

const ABORTED: Ending = { reason: 'stopped', detail: 'The program that started it stopped it.' }

/**
 * Runs a task file, or a task whose paths start from the working directory, and returns its summary however it
 * ends. It throws a `Refusal`, with nothing stored or spent, if the task cannot start.
 */
export async function runTask<Schemas extends Record<string, InputSchema>>(
  task: string | URL | TaskDraft,
  options: RunOptions<Schemas> = {},
): Promise<Summary> {
  refuseOldNode()
  const { tools = {}, signal, ...callbacks } = checkOptions(options)
  const warn = warningsTo(callbacks.onWarning)
  // Many runs may share the program's signal, and Node prints a warning about its eleventh listener.
  const aborting = AbortSignal.any(signal ? [signal] : [])
  const over = new AbortController()
  // On an old Node, importing this fails with an error that does not name the cause.
  const { Client } = await import('../api/client.ts')
  const client = new Client()
  try {
    const run = client.held(await client.startForProgram({ task, tools }, warn))
    if (aborting.aborted) run.halt(ABORTED)
    aborting.addEventListener('abort', () => run.halt(ABORTED), { signal: over.signal })
    passRequests(client, run, callbacks, warn)
    if (callbacks.onEvent) passEvents(run, callbacks.onEvent, warn)
    return await run.done
  } finally {
    over.abort()
    await client.close()
  }
}
