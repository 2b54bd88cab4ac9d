import { z } from 'zod'
import type { Task } from '../../shared/task/task.ts'
import { ToolFailure } from '../engine/tool.ts'
import { runShell } from '../sandbox/run-shell.ts'
import { cdWithin } from '../workspace/cd.ts'
import { startInBackground } from './background.ts'
import { defineTool } from './define-tool.ts'
import { parseRule } from '../guards/rule.ts'
import { plainPreview } from './file-action.ts'
import { watchFiles } from './shell-files.ts'

const DETACHES = /(?<![&\\])&\s*$|\s&\s+(disown|echo|sleep)\b|(^|[;&|\n])\s*(nohup|setsid)\s/
const DETACHED_HINT = 'Whatever this left running has ended with it. To keep it going, use background: true.'
const KEEPS_RUNNING =
  'Run a command in the background, where it keeps running and can change the folder until the run ends. A server is restarted for the checks'

/** A shell is offered only to a task that names it: `*` is not enough. */
export const hasShell = ({ permissions: { allow, ask } }: Task): boolean =>
  [...allow, ...ask].some((rule) => parseRule(rule)?.tool === 'run_command')

export const runCommand = defineTool({
  name: 'run_command',
  doing: 'run commands in the sandbox',
  byDefault: 'ask',
  readsFiles: true,
  traits: { verb: 'Run', done: 'Ran', subject: ['{command}'] },
  isOffered: hasShell,
  setUp: (context) => context.sandbox(),
  description:
    "Run a shell command in the folder and get its output. It has no input, and reaches only the task's hosts. Files in the " +
    'folder and in /tmp ($TMPDIR on a Mac) last between calls; cd, variables and processes do not.',
  input: z.strictObject({
    command: z.string().refine((command) => command.trim() !== '', 'empty'),
    timeout: z.number().positive().optional().describe('Seconds, to give up sooner'),
    background: z
      .boolean()
      .optional()
      .describe('For a server or watcher: return at once and keep it running'),
  }),
  prepare: ({ command, timeout = Infinity, background }, { workspace }, sandbox) => ({
    subject: { kind: 'command', command, cd: cdWithin(workspace.root, sandbox.folder) },
    undo: 'by snapshot',
    preview: async () =>
      background
        ? plainPreview(KEEPS_RUNNING, command, 'background')
        : plainPreview('Run a command in the sandbox', command),
    async run(context) {
      const { signal, clock, toolTimeMs, onOutput } = context
      if (background) return startInBackground(sandbox, command, Math.ceil(timeout * 1000), context)
      const outputOf = await watchFiles(workspace, command, context)
      const timeoutMs = Math.min(Math.ceil(timeout * 1000), toolTimeMs)
      const { ok, text } = await runShell(sandbox, command, {
        signal,
        clock,
        timeoutMs,
        onOutput,
        role: 'command',
      })
      const hint = DETACHES.test(command) ? `\n${DETACHED_HINT}` : ''
      if (!ok) throw new ToolFailure(text + hint)
      return outputOf((text.trim() === '' ? 'The command succeeded, with no output.' : text) + hint)
    },
  }),
})
