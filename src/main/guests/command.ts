// Any program as a guest. Nothing is asked of it but to read two variables, so its calls cannot be stopped.
import { operatorTexts } from '../../shared/log/context.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { expandVariables } from '../config/variables.ts'
import { standingText } from '../engine/prompt.ts'
import { parseCommand } from '../guards/command-rules.ts'
import { keyless } from '../models/failures.ts'
import type { Server } from '../models/protocol.ts'
import { MAX_BACKGROUND_OUTPUT_BYTES, MAX_COMMAND_BYTES } from '../sandbox/caps.ts'
import { runShell } from '../sandbox/run-shell.ts'
import type { Sandbox } from '../sandbox/types.ts'
import { trim } from '../guards/trim.ts'
import { problems, unused } from './command-keys.ts'
import type { GuestKind, Session } from './kind.ts'

export const commandKind = (command: string): GuestKind => ({
  problems,
  unused,
  takesNotes: false,
  async open(context) {
    const sandbox = await context.sandbox()
    if (!context.setsUp) await requireProgram(sandbox, command)
    return {
      name: command,
      work(session) {
        const own = withToken(context.task.commands.env, context.upstream.target, session.token)
        return work(sandbox, command, { ...session, env: { ...own, ...session.env } })
      },
    }
  },
})

/** An agent may want its key under a name of its own, and the task would then hand it the real one. */
function withToken(env: Record<string, string>, server: Server, token: string): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, written]) => {
      const value = expandVariables(written)
      const safe = keyless(server, value, token)
      return safe === value ? [] : [[name, safe]]
    }),
  )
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
    !session.isFirst && standingText(state),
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
