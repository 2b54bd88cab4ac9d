export interface PageParts {
  /** More entries for the page's dictionary, and for the catalogue. */
  page?: string
  root?: string
  annotations?: string[]
  /** Numbered from 10. */
  objects?: string[]
}

export const stream = (content: string, entries = '') =>
  `<<${entries}/Length ${content.length}>>\nstream\n${content}\nendstream`

/** Courier, so at size 10 each character is 6 points wide. In font H, a to z are Hebrew letters. */
export const FONTS =
  '/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>/H<</Type/Font/Subtype/Type1/BaseFont/Courier/ToUnicode 5 0 R>>>>>>'

export const at = (x: number, y: number, text: string, setting = '') =>
  `q BT /F 10 Tf ${setting} ${x} ${y} Td (${text}) Tj ET Q\n`

/** One page, which draws `content`. */
export function drawn(
  content: string,
  { page = '', root = '', annotations = [], objects = [] }: PageParts = {},
) {
  const notes = annotations.map((entries) => `<</Type/Annot${entries}>>`)
  const all = [
    `<</Type/Catalog/Pages 2 0 R${root}>>`,
    '<</Type/Pages/Count 1/Kids[3 0 R]>>',
    `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R${FONTS}${page}/Annots[${notes.map((_, n) => `${10 + objects.length + n} 0 R`).join(' ')}]>>`,
    stream(content),
    stream('1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfrange <61> <7a> <05d0> endbfrange'),
    ...Array(4).fill('null'),
    ...objects,
    ...notes,
  ]
  let text = '%PDF-1.4\n'
  let table = `xref\n0 ${all.length + 1}\n0000000000 65535 f \n`
  for (const [n, object] of all.entries()) {
    table += `${String(text.length).padStart(10, '0')} 00000 n \n`
    text += `${n + 1} 0 obj\n${object}\nendobj\n`
  }
  return Buffer.from(
    `${text}${table}trailer\n<</Size ${all.length + 1}/Root 1 0 R>>\nstartxref\n${text.length}\n%%EOF\n`,
  )
}
