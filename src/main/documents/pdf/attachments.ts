import { formatBytes } from '../../../shared/text/format.ts'
import { withLf } from '../../workspace/line-ends.ts'
import { decodeText } from '../../workspace/text.ts'
import type { Pdf } from './glyphs.ts'

const MAX_SHOWN_BYTES = 100_000

/** Its name and size, and its text if it is a small text file, such as the XML of an electronic invoice. */
export async function attachmentText(pdf: Pdf, id: string, filename: string): Promise<string> {
  const name = JSON.stringify(filename)
  const content = await pdf.getAttachmentContent(id).catch(() => null)
  if (!content) return `[Attached file ${name}, which cannot be read]`
  const heading = `Attached file ${name}, ${formatBytes(content.length)}`
  const text = content.length <= MAX_SHOWN_BYTES ? decodeText(Buffer.from(content))?.text.trim() : undefined
  return text ? `[${heading}]\n${withLf(text)}\n[End of ${name}]` : `[${heading}, not shown]`
}
