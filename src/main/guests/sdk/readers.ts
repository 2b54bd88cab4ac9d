// The tools that the SDK runs itself: what each found, as our result, and that result as the SDK's again.
import { z } from 'zod'
import { fieldOf } from '../../../shared/log/tool-traits.ts'
import { pictureSchema } from '../../../shared/log/messages.ts'
import { type RunContext, ToolFailure, type ToolOutput } from '../../engine/tool.ts'
import { largestFitting } from '../../guards/trim.ts'
import { explained, locate } from '../../tools/file-action.ts'
import { afterRead, versionAt } from '../../tools/known.ts'
import { HEAD_BYTES, describeKind, kindOf } from '../../workspace/file-kind.ts'
import { readStart } from '../../workspace/read.ts'
import type { Workspace } from '../../workspace/workspace.ts'

interface Reading {
  /** As our tool takes it. */
  input: unknown
  workspace: Workspace
  context: RunContext
  /** Lets the SDK run the call, and gives what its tool returned. Throws what its tool failed with. */
  release: () => Promise<unknown>
}

export interface Reader {
  read(reading: Reading): Promise<ToolOutput>
  /** What the tool would have returned, had it found `text`. That begins with a line that is our own tag. */
  responseWith(text: string, response: unknown): object
}

const textSchema = z.object({
  type: z.literal('text'),
  file: z.object({
    filePath: z.string(),
    content: z.string(),
    startLine: z.number(),
    totalLines: z.number(),
    notText: z.string().optional(),
  }),
})
const readSchema = z.discriminatedUnion('type', [
  textSchema,
  z.object({
    type: z.literal('image'),
    file: z.object({ base64: z.string(), type: pictureSchema.shape.mediaType }),
  }),
])
const foundSchema = z.object({
  filenames: z.array(z.string()),
  content: z.string().optional(),
  truncated: z.boolean().optional(),
  timedOut: z.boolean().optional(),
  appliedLimit: z.number().optional(),
})

/** Kept for the note on how to go on. */
const NOTE_BYTES = 100
/** Of a search that finds much more, the SDK shows the model only the start. */
const FOUND_CHARACTERS = 16_000

const read: Reader = {
  async read({ input, workspace, context, release }) {
    const place = await locate(workspace, fieldOf(input, 'path'))
    const name = place.relative
    const unshown = (why: string) => new ToolFailure(`Read cannot show ${name}: ${why}. Use read_file.`)
    // The SDK would take these for the name of another file than the one that the rules allowed.
    if (/^[\s~]|\s$/.test(fieldOf(input, 'path'))) throw unshown('its name has a ~ or a space at an end')
    const kind = kindOf(await explained(`read ${name}`, () => readStart(place, HEAD_BYTES)))
    if (kind && kind !== 'JPEG' && kind !== 'PNG') throw unshown(`it is ${describeKind(kind)}`)
    const version = kind ? undefined : await versionAt(place)
    const { data } = readSchema.safeParse(await release())
    if (!data) throw unshown('it is neither plain text nor a picture')
    if (data.type === 'image') {
      const pictures = [{ data: Buffer.from(data.file.base64, 'base64'), mediaType: data.file.type }]
      return { text: `A picture: ${name}`, pictures, shown: [{ path: name }] }
    }
    const { content, totalLines, notText } = data.file
    if (notText) throw unshown('it is not UTF-8')
    const first = Math.max(1, data.file.startLine)
    if (content === '')
      return { text: `[${name} has no line ${first}.]`, shown: [afterRead(context, name, version, [1, 0])] }
    const lines = content.split('\n')
    const textOf = (count: number): string => lines.slice(0, count).join('\n')
    const fits = (count: number): boolean =>
      Buffer.byteLength(JSON.stringify(textOf(count))) <= context.resultBytes - NOTE_BYTES
    const count = largestFitting(lines.length, fits)
    if (count === 0) throw unshown(`line ${first} is too long`)
    const next = first + count
    return {
      text: textOf(count) + (next <= totalLines ? `\n[There is more. Continue with offset ${next}.]` : ''),
      shown: [afterRead(context, name, version, [first, next - 1])],
    }
  },
  responseWith(text, response) {
    const { filePath = '', startLine = 1 } = textSchema.safeParse(response).data?.file ?? {}
    const numLines = text.split('\n').length
    // The tag takes the number before the first line's, so that the file's lines keep their own.
    const file = { filePath, content: text, startLine: Math.max(0, startLine - 1), numLines }
    return { type: 'text', file: { ...file, totalLines: file.startLine + numLines } }
  },
}

async function found({ release }: Reading): Promise<ToolOutput> {
  const { filenames, content, truncated, timedOut, appliedLimit } = foundSchema.parse(await release())
  const text = content || filenames.join('\n') || '[No matches.]'
  // A line is kept whole or not at all, or half of a secret could get past the redactor.
  const kept =
    text.length > FOUND_CHARACTERS ? text.slice(0, text.lastIndexOf('\n', FOUND_CHARACTERS) + 1) : text
  const rest =
    kept !== text || truncated || timedOut || appliedLimit ? '\n[There may be more. Narrow the search.]' : ''
  return { text: kept + rest }
}

export const READERS: Record<string, Reader> = {
  Read: read,
  Glob: {
    read: found,
    responseWith: (text) => ({ filenames: [text], numFiles: 1, truncated: false, durationMs: 0 }),
  },
  Grep: {
    read: found,
    responseWith: (content) => ({ mode: 'content', content, filenames: [], numFiles: 0 }),
  },
}
