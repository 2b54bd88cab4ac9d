import { z } from 'zod'
import { ToolFailure } from '../engine/tool.ts'
import { runShell } from '../sandbox/run-shell.ts'
import { cdWithin } from '../workspace/cd.ts'
import { defineTool } from './define-tool.ts'
import { parseRule } from '../guards/rule.ts'
import { plainPreview } from './file-action.ts'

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
    'Run a shell command in the folder and get its output. It has no network and no input, and can change ' +
    'only the folder. Each call starts afresh: variables, temporary files and background processes do not last.',
  input: z.strictObject({ command: z.string().regex(/\S/, 'empty') }),
  prepare: ({ command }, { workspace, task }, sandbox) => ({
    subject: { kind: 'command', command, cd: cdWithin(workspace.root, task.folder) },
    undo: 'by snapshot',
    preview: async () => plainPreview('Run a command in the sandbox', command),
    async run({ signal, clock, toolTimeMs: timeoutMs, onOutput }) {
      const { ok, text } = await runShell(sandbox, command, { signal, clock, timeoutMs, onOutput })
      if (!ok) throw new ToolFailure(text)
      return { text: text.trim() === '' ? 'The command succeeded, with no output.' : text }
    },
  }),
})
