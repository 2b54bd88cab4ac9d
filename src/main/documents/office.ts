import { partOfText } from './text-part.ts'
import { openArchive } from './archive.ts'
import { documentLines } from './docx.ts'
import { Unreadable, type Decoded, type DecodeRequest } from './messages.ts'
import { workbookLines } from './xlsx.ts'

export async function readOffice({ bytes, name, range }: DecodeRequest): Promise<Decoded> {
  const archive = await openArchive(bytes)
  const main = (await archive.linksOf('')).find(({ type }) => type === 'officeDocument')?.part ?? ''
  const linesOf = /^xl\/.*\.xml$/.test(main) ? workbookLines : main.startsWith('word/') && documentLines
  if (!linesOf) throw new Unreadable('it is a zip archive or an office file other than .xlsx and .docx')
  return { text: await partOfText(linesOf(archive, main), range, name) }
}
