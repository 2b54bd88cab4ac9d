import { z } from 'zod'
import { clip, formatBytes } from '../../shared/text/format.ts'
import { MAX_PICTURES_A_CALL } from '../documents/limits.ts'
import type { PreparedPicture } from '../documents/messages.ts'
import { preparePicture } from '../documents/picture.ts'
import type { ToolOutput } from '../engine/tool.ts'

const MAX_LABEL_LENGTH = 500

const optionalText = z.string().optional().catch(undefined)
const partSchema = z.object({
  type: z.string().catch('unknown'),
  text: optionalText,
  data: optionalText,
  mimeType: optionalText,
  uri: optionalText,
  name: optionalText,
  description: optionalText,
  resource: z
    .object({ uri: optionalText, mimeType: optionalText, text: optionalText, blob: optionalText })
    .optional()
    .catch(undefined),
})
type Part = z.output<typeof partSchema>

const anyPart = z.preprocess(
  (part) => (typeof part === 'string' ? { type: 'text', text: part } : part),
  partSchema.catch({ type: 'unknown' }),
)

export const resultSchema = z.object({
  content: z.preprocess((content) => [content ?? []].flat(), z.array(anyPart)),
  structuredContent: z.unknown().optional(),
  isError: z.unknown().optional().transform(Boolean),
})
export type McpResult = z.output<typeof resultSchema>

const label = (...facts: (string | undefined)[]) =>
  `[${clip(facts.filter(Boolean).join(', '), MAX_LABEL_LENGTH)}]`
const sizeOf = (base64?: string) => base64 && formatBytes(Buffer.byteLength(base64, 'base64'))

function textOfPart(
  { type, text = '', data, mimeType, uri, name, description, resource }: Part,
  isShown: boolean,
): string {
  if (type === 'text') return text
  if (type === 'resource_link') return label('link', uri, name, mimeType, description)
  if (resource?.text !== undefined) return `${label(type, resource.uri, resource.mimeType)}\n${resource.text}`
  return label(
    type,
    resource?.uri,
    mimeType ?? resource?.mimeType,
    sizeOf(data ?? resource?.blob),
    isShown ? 'attached' : 'not shown',
  )
}

/** Whether the text already gives the structured result, as JSON in any layout or as its only value. */
function repeats(texts: string[], structured: unknown): boolean {
  const values = typeof structured === 'object' && structured ? Object.values(structured) : []
  const compact = JSON.stringify(structured).replace(/\s/g, '')
  return texts.some(
    (text) => (values.length === 1 && values[0] === text) || text.replace(/\s/g, '') === compact,
  )
}

export async function outputOf(result: McpResult, signal: AbortSignal): Promise<ToolOutput> {
  const images = result.content.filter(
    ({ type, resource }) => type === 'image' || resource?.mimeType?.startsWith('image/'),
  )
  const shown = new Map<Part, PreparedPicture>()
  for (const part of images.slice(0, MAX_PICTURES_A_CALL)) {
    const bytes = Buffer.from(part.data ?? part.resource?.blob ?? '', 'base64')
    const picture = await preparePicture(bytes, signal).catch((error: unknown) => {
      // The call has taken effect, so a stop must not lose the rest of its result.
      if (!signal.aborted) throw error
    })
    if (picture) shown.set(part, picture)
  }
  const text = textOfResult(result, new Set(shown.keys()))
  return shown.size > 0 ? { text, pictures: [...shown.values()] } : { text }
}

/** Never empty, because the Messages API rejects an empty text block. */
export function textOfResult(
  { content, structuredContent, isError }: McpResult,
  shown = new Set<Part>(),
): string {
  const texts = content.map((part) => textOfPart(part, shown.has(part))).filter((text) => text.trim())
  if (structuredContent !== undefined && structuredContent !== null && !repeats(texts, structuredContent)) {
    // A copy of the parts would bring back the base64 that was just left out.
    const bulk = new Set<unknown>(content.flatMap(({ data, resource }) => data || resource?.blob || []))
    texts.push(
      JSON.stringify(structuredContent, (_key, value: unknown) => (bulk.has(value) ? '[not shown]' : value)),
    )
  }
  const nothing = isError ? 'The tool failed and gave no reason.' : 'The tool returned nothing.'
  return texts.join('\n').toWellFormed() || nothing
}
