import { z } from 'zod'
import { digest } from '../workspace/digest.ts'
import { ToolFailure, type Tool } from '../engine/tool.ts'
import { runShell } from '../sandbox/run-shell.ts'
import type { Sandbox } from '../sandbox/sandbox.ts'
import { defineTool } from './define-tool.ts'

export function runCommand(sandbox: Sandbox): Tool {
  return defineTool({
    name: 'run_command',
    description:
      'Run a shell command in the folder and get its output. It has no network and no input, and can change ' +
      'only the folder. Each call starts afresh: variables, temporary files and background processes do not last.',
    input: z.strictObject({ command: z.string().regex(/\S/, 'empty') }),
    prepare: ({ command }) => ({
      subject: { kind: 'command', command },
      preview: () =>
        Promise.resolve({
          title: 'Run a command in the sandbox',
          text: command,
          format: 'text',
          binding: digest(command),
        }),
      async run(context) {
        const { signal, clock, toolTimeMs } = context
        const onOutput = (text: string): void => context.onOutput(text)
        const { ok, text } = await runShell(sandbox, command, {
          signal,
          clock,
          timeoutMs: toolTimeMs,
          onOutput,
        })
        if (!ok) throw new ToolFailure(text)
        return { text: text.trim() === '' ? 'The command succeeded, with no output.' : text }
      },
    }),
  })
}
