// Vercel's AI SDK, streaming, with its own tool loop. It stores nothing.
import { readFile } from 'node:fs/promises'
import path from 'node:path'
import { createAnthropic } from '@ai-sdk/anthropic'
import { stepCountIs, streamText, tool } from 'ai'
import { z } from 'zod'

const [folder, model] = process.argv.slice(2)
const anthropic = createAnthropic({ baseURL: `${process.env.ANTHROPIC_BASE_URL}/v1` })

const result = streamText({
  model: anthropic(model),
  maxOutputTokens: 16_000,
  prompt: 'Read every file.',
  stopWhen: stepCountIs(100_000),
  tools: {
    read_file: tool({
      description: 'Reads a file.',
      inputSchema: z.object({ path: z.string() }),
      execute: (input) => readFile(path.join(folder, input.path), 'utf8'),
    }),
  },
})
for await (const text of result.textStream) process.stdout.write(text)
