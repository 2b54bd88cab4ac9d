// LangChain's agent on LangGraph, streaming, with the SQLite checkpointer.
import { readFile } from 'node:fs/promises'
import path from 'node:path'
import { ChatAnthropic } from '@langchain/anthropic'
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite'
import { createAgent, tool } from 'langchain'
import { z } from 'zod'

const [folder, model, store, durability] = process.argv.slice(2)

const agent = createAgent({
  model: new ChatAnthropic({
    model,
    maxTokens: 16_000,
    streaming: true,
    anthropicApiUrl: process.env.ANTHROPIC_BASE_URL,
  }),
  tools: [
    tool((input) => readFile(path.join(folder, input.path), 'utf8'), {
      name: 'read_file',
      description: 'Reads a file.',
      schema: z.object({ path: z.string() }),
    }),
  ],
  checkpointer: SqliteSaver.fromConnString(path.join(store, 'checkpoints.db')),
})
await agent.invoke(
  { messages: [{ role: 'user', content: 'Read every file.' }] },
  { configurable: { thread_id: 'bench' }, recursionLimit: 100_000, durability },
)
