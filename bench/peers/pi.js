// pi's agent loop, streaming, without the coding agent's sessions around it. It stores nothing.
import { readFile } from 'node:fs/promises'
import path from 'node:path'
import { Agent } from '@earendil-works/pi-agent-core'
import { createModels } from '@earendil-works/pi-ai'
import { anthropicProvider } from '@earendil-works/pi-ai/providers/anthropic'

const [folder, model] = process.argv.slice(2)
const models = createModels()
models.setProvider(anthropicProvider())

const agent = new Agent({
  initialState: {
    model: {
      ...models.getModel('anthropic', model),
      baseUrl: process.env.ANTHROPIC_BASE_URL,
      maxTokens: 16_000,
    },
    tools: [
      {
        name: 'read_file',
        label: 'Read',
        description: 'Reads a file.',
        parameters: { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] },
        execute: async (_id, input) => ({
          content: [{ type: 'text', text: await readFile(path.join(folder, input.path), 'utf8') }],
        }),
      },
    ],
  },
  streamFn: models.streamSimple.bind(models),
})
await agent.prompt('Read every file.')
if (agent.state.errorMessage) throw new Error(agent.state.errorMessage)
