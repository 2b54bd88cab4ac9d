import fs from 'node:fs'
import { Transformer } from '@napi-rs/image'
import { TextReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js'

export const fixture = (name: string) =>
  fs.readFileSync(new URL(`../fixtures/documents/${name}`, import.meta.url))

/** Black in the top left quarter, like the fixtures. The rest is white, or transparent black. */
export function corner(width = 64, height = 32, rest = 255) {
  const pixels = Buffer.alloc(width * height * 4, rest)
  for (let y = 0; y < height / 2; y++)
    pixels.fill(Buffer.from([0, 0, 0, 255]), y * width * 4, (y * width + width / 2) * 4)
  return Transformer.fromRgbaPixels(pixels, width, height)
}

/** The size, and each quarter in reading order as # (dark) or . (light). */
export async function look({ data }) {
  const { width, height } = await new Transformer(data).metadata()
  const pixels = await new Transformer(data).rawPixels()
  const depth = pixels.length / (width * height)
  const at = (x, y) =>
    pixels[(Math.floor(y * height) * width + Math.floor(x * width)) * depth] < 128 ? '#' : '.'
  return `${width}x${height} ${at(0.25, 0.25)}${at(0.75, 0.25)}${at(0.25, 0.75)}${at(0.75, 0.75)}`
}

export async function zipOf(parts: Record<string, string>) {
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, level: 0 })
  for (const [name, text] of Object.entries(parts)) await zip.add(name, new TextReader(text))
  return Buffer.from(await zip.close())
}

const links = (targets: Record<string, string>) =>
  `<Relationships>${Object.entries(targets)
    .map(([type, target]) => `<Relationship Id="${type}" Type="x/${type}" Target="${target}"/>`)
    .join('')}</Relationships>`

export const docx = (body: string) =>
  zipOf({
    '_rels/.rels': links({ officeDocument: 'word/document.xml' }),
    'word/document.xml': `<w:document><w:body>${body}</w:body></w:document>`,
  })

/** Styles 1 to 3 are the default date, a percentage and euros. */
export const xlsx = (rows: string, properties = '') =>
  zipOf({
    '_rels/.rels': links({ officeDocument: '/xl/workbook.xml' }),
    'xl/_rels/workbook.xml.rels': links({ worksheet: 'a.xml', styles: 'styles.xml', sharedStrings: 's.xml' }),
    'xl/workbook.xml': `<workbook>${properties}<sheets><sheet name="Stock" r:id="worksheet"/></sheets></workbook>`,
    'xl/styles.xml':
      '<s><numFmts><numFmt numFmtId="164" formatCode="[$€-1809]#,##0.00"/></numFmts><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="10"/><xf numFmtId="164"/></cellXfs></s>',
    'xl/s.xml': '<sst><si><r><t>Seán </t></r><r><t>&amp; co\nQuay</t></r><rPh><t>shawn</t></rPh></si></sst>',
    'xl/a.xml': `<worksheet><sheetData>${rows}</sheetData></worksheet>`,
  })

/** All ASCII. Each page is a list of lines. */
export function pdf(pages: string[][]) {
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, n) => `${3 + 2 * n} 0 R`).join(' ')}]>>`,
    ...pages.flatMap((lines, n) => {
      const stream = `BT/F 8 Tf 10 TL 20 9000 Td ${lines.map((line) => `(${line})'`).join('')} ET`
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 900 9100]/Contents ${4 + 2 * n} 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>`,
        `<</Length ${stream.length}>>\nstream\n${stream}\nendstream`,
      ]
    }),
  ]
  let text = '%PDF-1.4\n'
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`
  for (const [n, object] of objects.entries()) {
    table += `${String(text.length).padStart(10, '0')} 00000 n \n`
    text += `${n + 1} 0 obj\n${object}\nendobj\n`
  }
  return Buffer.from(
    `${text}${table}trailer\n<</Size ${objects.length + 1}/Root 1 0 R>>\nstartxref\n${text.length}\n%%EOF\n`,
  )
}
