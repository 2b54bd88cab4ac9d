import { runTask } from 'nightdesk'

const crates = { hake: 12, cod: 0 }
const input = { type: 'object', properties: { fish: { enum: Object.keys(crates) } }, required: ['fish'] }

const summary = await runTask(new URL('task.yaml', import.meta.url), {
  tools: { stock: { description: 'Look up stock', input, run: ({ fish }) => `${crates[fish]} crates` } },
  onApproval: ({ tool }) => tool === 'stock',
})
console.log(summary.reason, summary.answer)
