// What a script is, and how one is read from a file.
import { extname } from 'node:path'
import { pathToFileURL } from 'node:url'
import { z } from 'zod'
import { Refusal, messageOf } from '../../shared/text/errors.ts'
import { readYamlFile } from '../config/yaml-file.ts'

export const scriptedReplySchema = z.strictObject({
  thinking: z.string().optional(),
  text: z.string().optional(),
  calls: z.array(z.tuple([z.string(), z.record(z.string(), z.unknown())])).default([]),
  /** Simulates a reply of this size. */
  outputTokens: z.int().positive().optional(),
})
export type ScriptedReply = z.input<typeof scriptedReplySchema>

export interface Exchange {
  tool: string
  input: unknown
  text: string
  isError: boolean
}

/** All that a script knows is what a model would: the conversation so far. */
export interface Turn {
  /** Counts this conversation's replies from 1. */
  n: number
  prompt: string
  /** Every call in the conversation, with its result, oldest first. */
  history: Exchange[]
}

export interface Script {
  reply(turn: Turn): unknown
  /** How long each reply takes to stream. */
  paceMs: number
}

const moduleSchema = z.object({
  default: z.custom<Script['reply']>((value) => typeof value === 'function'),
  paceMs: z.number().nonnegative().default(0),
})

function listScript(replies: ScriptedReply[]): Script {
  return { reply: ({ n }) => replies[n - 1] ?? { text: 'Done.' }, paceMs: 0 }
}

/** A YAML or JSON list of replies, or a JavaScript module whose default export is a function of the turn. */
export async function loadScript(file: string): Promise<Script> {
  if (!['.js', '.mjs'].includes(extname(file)))
    return listScript(readYamlFile(file, z.array(scriptedReplySchema)))
  const exports: unknown = await import(/* @vite-ignore */ pathToFileURL(file).href).catch(
    (error: unknown) => {
      throw new Refusal(`The script ${file} could not be loaded: ${messageOf(error)}`)
    },
  )
  const { data } = moduleSchema.safeParse(exports)
  if (!data) throw new Refusal(`The script ${file} must have a function of the turn as its default export.`)
  return { reply: data.default, paceMs: data.paceMs }
}
