// A saved mail as a mail program shows it.
import PostalMime, { type Address, type Attachment, type Email } from 'postal-mime'
import { formatBytes } from '../../shared/text/format.ts'
import { htmlText } from './html-text.ts'
import { MAX_XML_DEPTH } from './limits.ts'
import { labelled } from './marked-text.ts'

const withoutBom = (bytes: Uint8Array) => bytes.subarray(bytes[0] === 0xef ? 3 : 0)
const parse = (bytes: Uint8Array) => PostalMime.parse(withoutBom(bytes), { maxNestingDepth: MAX_XML_DEPTH })

/** The HTML is what a person sees. The text beside it is often only "View this in a browser". */
const bodyOf = ({ html, text = '' }: Email) =>
  ((html && htmlText(html).trim()) || text.trim()).replaceAll('\r\n', '\n')

export const mailBody = async (bytes: Uint8Array): Promise<string> => bodyOf(await parse(bytes))

export async function* mailLines(bytes: Uint8Array): AsyncGenerator<string> {
  const mail = await parse(bytes)
  const headers = {
    From: namesOf(mail.from && [mail.from]),
    'Reply-To': namesOf(mail.replyTo),
    To: namesOf(mail.to),
    Cc: namesOf(mail.cc),
    Bcc: namesOf(mail.bcc),
    // As it is written, since the day can differ in another time zone.
    Date: mail.headers.find(({ key }) => key === 'date')?.value,
    Subject: mail.subject,
  }
  yield '[A mail, decoded. To edit it or see every header, read it with raw=true.]\n'
  for (const [name, value] of Object.entries(headers)) if (value) yield `${name}: ${oneLine(value)}\n`
  for (const attachment of mail.attachments) yield `${attachmentLine(attachment)}\n`
  yield `\n${bodyOf(mail)}\n`
}

const oneLine = (text: string) => text.replace(/[\r\n]+/g, ' ')

function namesOf(addresses: Address[] = []): string {
  return addresses
    .map(({ name, address, group }) => {
      if (group) return `${name}: ${namesOf(group)};`
      const shown = /[,;<]/.test(name) ? `"${name}"` : name
      return shown && address ? `${shown} <${address}>` : shown || address
    })
    .join(', ')
}

function attachmentLine({ filename, mimeType, content }: Attachment): string {
  return labelled(
    'attachment, not read',
    `${oneLine(filename ?? mimeType)}, ${formatBytes(Buffer.byteLength(content))}`,
  )
}
