// The tools that the SDK runs itself: what each is let loose on, and what it found as our result.
import { existsSync } from 'node:fs'
import path from 'node:path'
import { z } from 'zod'
import { fieldOf } from '../../../shared/log/tool-traits.ts'
import { pictureSchema } from '../../../shared/log/messages.ts'
import type { RunContext, ToolOutput } from '../../engine/tool.ts'
import { largestFitting } from '../../guards/trim.ts'
import { locate } from '../../tools/file-action.ts'
import { afterRead, versionAt } from '../../tools/known.ts'
import type { Place } from '../../workspace/confine.ts'
import { HEAD_BYTES, kindOf } from '../../workspace/file-kind.ts'
import { readStart } from '../../workspace/read.ts'
import type { Workspace } from '../../workspace/workspace.ts'

export interface Reading {
  /** As our tool takes it. */
  input: unknown
  workspace: Workspace
  /** The folder's path in the sandbox. */
  folder: string
  context: RunContext
  /** Lets the SDK run the call with these changes, and gives what its tool returned. Throws what that failed with. */
  release: (changes: object) => Promise<unknown>
}

/** Nothing leaves the call to our own tool. */
export type Reader = (reading: Reading) => Promise<ToolOutput | undefined>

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

/** A line is kept whole or not at all, or half of a secret could get past the redactor. */
function fitting(lines: string[], { resultBytes }: RunContext): string[] {
  const fits = (count: number): boolean =>
    Buffer.byteLength(JSON.stringify(lines.slice(0, count).join('\n'))) <= resultBytes - NOTE_BYTES
  return lines.slice(0, largestFitting(lines.length, fits))
}

/** The SDK is given the very place that the rules allowed, since it has its own way with `..`, `~` and accents. */
async function placeOf({
  input,
  workspace,
  folder,
}: Reading): Promise<(Place & { seen: string }) | undefined> {
  const place = await locate(workspace, fieldOf(input, 'path'))
  const seen = path.join(folder, place.relative)
  // It trims a path, and its sandbox hides a file that a rule asks about.
  return seen !== seen.trim() || workspace.reach.isHidden(place.relative) ? undefined : { ...place, seen }
}

/** Our tool has the documents and the other encodings, pages a large file, and says best why a read failed. */
const read: Reader = (reading) => readPlain(reading).catch(() => undefined)

async function readPlain(reading: Reading): Promise<ToolOutput | undefined> {
  const { context, release } = reading
  const place = await placeOf(reading)
  if (!place) return undefined
  const name = place.relative
  const kind = kindOf(await readStart(place, HEAD_BYTES))
  if (kind && kind !== 'JPEG' && kind !== 'PNG') return undefined
  const version = kind ? undefined : await versionAt(place)
  const { type, file } = readSchema.parse(await release({ file_path: place.seen }))
  if (type === 'image') {
    const pictures = [{ data: Buffer.from(file.base64, 'base64'), mediaType: file.type }]
    return { text: `A picture: ${name}`, pictures, shown: [{ path: name }] }
  }
  const lines = fitting(file.content.split('\n'), context)
  const text = lines.join('\n')
  if (file.notText || text === '') return undefined
  const first = Math.max(1, file.startLine)
  const next = first + lines.length
  return {
    text: text + (next <= file.totalLines ? `\n[There is more. Continue with offset ${next}.]` : ''),
    shown: [afterRead(context, name, version, [first, next - 1])],
  }
}

/** What Read would have returned had it found `text`, for the SDK to number. Nothing for any other response. */
export function readResponseWith(text: string, response: unknown): object | undefined {
  const { data } = textSchema.safeParse(response)
  if (!data) return undefined
  const numLines = text.split('\n').length
  // Our tag takes the number before the first line's, so that the file's lines keep their own.
  const startLine = Math.max(0, data.file.startLine - 1)
  const file = { ...data.file, content: text, startLine, numLines, totalLines: startLine + numLines }
  return { type: 'text', file }
}

async function find(reading: Reading, changes: object): Promise<ToolOutput | undefined> {
  const place = await placeOf(reading)
  if (!place) return undefined
  const response = await reading.release({ ...changes, path: place.seen })
  const { filenames, content, truncated, timedOut, appliedLimit } = foundSchema.parse(response)
  const all = (content || filenames.join('\n') || '[No matches.]').split('\n')
  const lines = fitting(all, reading.context)
  const hasMore = lines.length < all.length || truncated || timedOut || appliedLimit
  // Of one file, it gives the lines without the name. What only looks like a name must not be logged unredacted.
  const names = lines.flatMap((line) =>
    /^\d+:/.test(line) ? place.relative : (/^(.+?):\d+:/.exec(line)?.[1] ?? []),
  )
  const shown = [...new Set(names)].filter((name) => existsSync(path.join(reading.workspace.root, name)))
  return {
    text: lines.join('\n') + (hasMore ? '\n[There may be more. Narrow the search.]' : ''),
    shown: shown.map((name) => ({ path: name })),
  }
}

export const READERS: Record<string, Reader> = {
  Read: read,
  Glob: (reading) => find(reading, { pattern: fieldOf(reading.input, 'glob') }),
  // The redactor needs whole lines, and only a line's number shows where the file's name ends.
  Grep: (reading) => find(reading, { '-o': false, '-n': true }),
}
