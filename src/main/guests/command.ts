// Any program as a guest. Nothing is asked of it but to read two variables, so its calls cannot be stopped.
import { operatorTexts } from '../../shared/log/context.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { formatBytes } from '../../shared/text/format.ts'
import { type Task, limitsSchema } from '../../shared/task/task.ts'
import { parseCommand } from '../guards/command-rules.ts'
import { MAX_BACKGROUND_OUTPUT_BYTES, MAX_COMMAND_BYTES } from '../sandbox/caps.ts'
import { runShell } from '../sandbox/run-shell.ts'
import type { Sandbox } from '../sandbox/types.ts'
import { trim } from '../guards/trim.ts'
import { type GuestKind, type Session, unkept } from './kind.ts'

/** The prompt is one variable, which leaves the rest of what the system takes for news. */
const MAX_PROMPT_BYTES = 60_000

export const commandKind = (command: string): GuestKind => ({
  problems,
  takesNotes: false,
  async open(context) {
    const sandbox = await context.sandbox()
    if (!context.setsUp) await requireProgram(sandbox, command)
    return { name: command, work: (session) => work(sandbox, command, session) }
  },
})

function problems(task: Task) {
  const { permissions, hooks, network, mcpServers, polling, items, effort, prompt, instructions = '' } = task
  const cannot = (because: string): string =>
    `cannot be kept for a command agent, ${because}; take it out, or use another agent`
  return [
    ...unkept(
      {
        'permissions.ask': permissions.ask.length,
        'permissions.deny': permissions.deny.length,
        'permissions.allow': permissions.allow.length,
        'hooks.before_tool': hooks.before_tool.length,
        polling: polling.length,
      },
      cannot('which runs its own tools without asking'),
    ),
    ...unkept(
      { network: network.length, mcpServers: Object.keys(mcpServers).length, 'items.fields': items?.fields },
      cannot("which has none of Nightdesk's tools"),
    ),
    ...unkept(
      {
        'items.separately': items?.separately,
        'limits.context': task.limits.context !== limitsSchema.parse({}).context,
      },
      cannot('which manages its own context'),
    ),
    ...unkept({ redact: task.redact.length }, cannot('which sends the model what it reads')),
    ...unkept({ effort }, cannot('which writes its own requests')),
    ...unkept(
      { prompt: Buffer.byteLength(prompt + instructions) > MAX_PROMPT_BYTES },
      `is over ${formatBytes(MAX_PROMPT_BYTES)}, too long for a command agent; put the rest in a file in the folder`,
    ),
  ]
}

/** Only a plain first word is looked for. The shell says what else is missing. */
async function requireProgram(sandbox: Sandbox, command: string): Promise<void> {
  const [program] = parseCommand(command).parts[0]?.words ?? []
  if (!program || !/^[\w./@+-]+$/.test(program) || !command.trimStart().startsWith(program)) return
  const child = await sandbox.spawn(['/bin/sh', '-c', 'type "$1" >/dev/null 2>&1', 'sh', program], {
    role: 'command',
  })
  child.stdin.end()
  if ((await child.exited).code === 0) return
  throw new Refusal(
    `agent.command starts ${program}, which the sandbox does not have. Put its folder on the PATH where Nightdesk is started, or name it by its full path and add the folder that it is installed in to commands.read.`,
  )
}

async function work(sandbox: Sandbox, command: string, session: Session): Promise<string | undefined> {
  const { signal, onOutput, loop } = session
  const { state } = loop.journal
  const { model, instructions } = state.start.task
  // It remembers nothing from one start to the next.
  const parts = new Set([
    instructions,
    session.opening,
    !session.isFirst && 'This job was begun earlier. Look at the files as they are now, and carry on.',
    ...operatorTexts(state),
    ...session.news,
  ])
  const prompt = trim([...parts].filter(Boolean).join('\n\n').replaceAll('\0', ''), MAX_COMMAND_BYTES)
  const { ok, text } = await runShell(sandbox, command, {
    signal,
    onOutput,
    clock: loop.clock,
    role: 'command',
    env: { ...session.env, NIGHTDESK_PROMPT: prompt, NIGHTDESK_MODEL: model },
    timeoutMs: Infinity,
    maxOutputBytes: MAX_BACKGROUND_OUTPUT_BYTES,
    keepsOnlyEnd: true,
  })
  return ok ? undefined : text
}
