// All the text that read_file gives for a document, without its pictures or its paging.
import { kindOf } from '../workspace/file-kind.ts'
import type { WholeText, WholeTextRequest } from './messages.ts'
import { decode } from './readers.ts'

export async function wholeText({ bytes, name, firstPage }: WholeTextRequest): Promise<WholeText> {
  if (kindOf(bytes) === 'PDF') return (await import('./pdf/pdf.ts')).pdfText(bytes, firstPage)
  const { text } = await decode({ bytes, name, range: { offset: 1, column: 1, resultBytes: Infinity } })
  return { parts: [{ text }] }
}
