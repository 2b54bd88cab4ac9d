import { z } from 'zod'
import { ToolFailure } from '../engine/tool.ts'
import { runShell } from '../sandbox/run-shell.ts'
import { cdWithin } from '../workspace/cd.ts'
import { defineTool } from './define-tool.ts'
import { parseRule } from '../guards/rule.ts'
import { plainPreview } from './file-action.ts'
import { watchFiles } from './shell-files.ts'

export const runCommand = defineTool({
  name: 'run_command',
  doing: 'run commands in the sandbox',
  byDefault: 'ask',
  readsFiles: true,
  traits: { verb: 'Run', done: 'Ran', subject: ['{command}'] },
  // A shell is offered only to a task that names it: `*` is not enough.
  isOffered: ({ permissions: { allow, ask } }) =>
    [...allow, ...ask].some((rule) => parseRule(rule)?.tool === 'run_command'),
  setUp: (context) => context.sandbox(),
  description:
    'Run a shell command in the folder and get its output. It has no network and no input. Files in the ' +
    'folder and in /tmp ($TMPDIR on a Mac) last between calls; cd, variables and background processes do not.',
  input: z.strictObject({
    command: z.string().refine((command) => command.trim() !== '', 'empty'),
    timeout: z.number().positive().optional().describe('Seconds, to give up sooner'),
  }),
  prepare: ({ command, timeout = Infinity }, { workspace }, sandbox) => ({
    subject: { kind: 'command', command, cd: cdWithin(workspace.root, sandbox.folder) },
    undo: 'by snapshot',
    preview: async () => plainPreview('Run a command in the sandbox', command),
    async run(context) {
      const { signal, clock, toolTimeMs, onOutput } = context
      const outputOf = await watchFiles(workspace, command, context)
      const timeoutMs = Math.min(Math.ceil(timeout * 1000), toolTimeMs)
      const { ok, text } = await runShell(sandbox, command, {
        signal,
        clock,
        timeoutMs,
        onOutput,
        role: 'command',
      })
      if (!ok) throw new ToolFailure(text)
      return outputOf(text.trim() === '' ? 'The command succeeded, with no output.' : text)
    },
  }),
})
