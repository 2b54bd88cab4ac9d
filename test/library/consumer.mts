import { type ProgramTool, Refusal, type RunEvent, type Summary, type Task, runTask } from 'nightdesk'
import { z } from 'zod'

const task: Task = { folder: 'scans', prompt: 'Work.', limits: { usd: 1 }, permissions: { allow: ['stock'] } }
const shared: ProgramTool = { description: 'Anything', input: { type: 'object' }, run: () => 'Done' }
const events: RunEvent[] = []

export const summary: Summary = await runTask(task, {
  tools: {
    shared,
    stock: {
      description: 'Look up stock',
      input: z.object({ fish: z.string() }),
      run: ({ fish }, { folder, signal }) => [fish.toUpperCase(), folder.length, signal.aborted],
    },
    plain: { description: 'Echo', input: { type: 'object' }, run: async ({ fish }) => String(fish) },
  },
  onEvent: (event) => event.type === 'run.ended' && event.detail && events.push(event),
  onApproval: async ({ preview }) => preview.includes('hake'),
  signal: AbortSignal.timeout(1000),
})
export const isRefusal = (error: unknown): boolean => error instanceof Refusal
await runTask('task.yaml')

// @ts-expect-error -- a task needs a prompt
await runTask({ folder: 'scans' })
// @ts-expect-error -- only a boolean decides
await runTask(task, { onApproval: () => 'yes' })
// @ts-expect-error -- there is no such ending
export const reason: Summary['reason'] = 'finished'
await runTask(task, {
  // @ts-expect-error -- the input is typed by its schema
  tools: { stock: { description: 'Look up', input: z.object({ n: z.number() }), run: ({ n }) => n.trim() } },
})
