// What people add to a page: marks on its text, answers in its form, notes, stamps and links.
import { z } from 'zod'
import { box as tickBox, commentLine } from '../marked-text.ts'
import { attachmentText } from './attachments.ts'
import { boxOn, type Box, type Drawing, type Glyph, type Pdf, type PdfPage } from './glyphs.ts'
import { wordsIn } from './layout.ts'
import { median } from './lines.ts'

const HIDDEN_FLAGS = 0b100010
const MAX_LABEL_LENGTH = 40
const MARKS: Record<string, string> = {
  StrikeOut: 'struck out',
  Highlight: 'highlighted',
  Underline: 'underlined',
  Squiggly: 'underlined',
}
const NAMES: Record<string, string> = {
  FreeText: 'Typed on the page',
  Stamp: 'Stamp',
  Watermark: 'Watermark',
  Caret: 'Text to insert',
  Redact: 'Marked for redaction',
}

const words = z.string().catch('')
const said = z
  .object({ str: z.string() })
  .transform(({ str }) => oneLine(str))
  .catch('')
const flag = z.boolean().catch(false)
const annotationSchema = z.object({
  id: words,
  subtype: words,
  rect: z.array(z.number()).catch([]),
  quadPoints: z.instanceof(Float32Array).nullish(),
  annotationFlags: z.number().catch(0),
  contentsObj: said,
  titleObj: said,
  url: words,
  unsafeUrl: words,
  fileId: words,
  file: z.object({ filename: words }).nullish(),

  fieldName: words,
  alternativeText: words,
  fieldValue: z.union([z.string().transform((value) => [value]), z.array(z.string())]).catch([]),
  options: z.array(z.object({ exportValue: words, displayValue: words })).catch([]),
  checkBox: flag,
  radioButton: flag,
  pushButton: flag,
  password: flag,
  exportValue: words,
  buttonValue: words,
})
type Annotation = z.output<typeof annotationSchema>

const oneLine = (text: string): string => text.trim().replace(/\s*[\r\n]\s*/g, ' / ')

function isInside({ x, y, width, size, angle }: Glyph, box: Box): boolean {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)]
  const [across, down] = [x + (width / 2) * cos + (size / 3) * sin, y + (width / 2) * sin - (size / 3) * cos]
  return across >= box.left && across <= box.right && down >= box.top && down <= box.bottom
}

/** Marks `drawing`'s text and adds the form's answers to it. The rest comes back as lines to put under it. */
export async function annotate(pdf: Pdf, page: PdfPage, drawing: Drawing): Promise<string[]> {
  const annotations = z.array(annotationSchema).parse(await page.getAnnotations())
  const printed = [...drawing.glyphs]
  const size = median(printed.map((glyph) => glyph.size)) || 10
  const notes: string[] = []
  const marks: [Glyph[], string][] = []
  for (const annotation of annotations) {
    const { id, subtype, contentsObj: contents, titleObj: author, fileId } = annotation
    const isHidden = (annotation.annotationFlags & HIDDEN_FLAGS) !== 0
    const drawn = () => wordsIn(drawing.annotated.get(id) ?? [])
    const covered = () => {
      const boxes = boxesOf(page, annotation)
      return printed.filter((glyph) => boxes.some((box) => isInside(glyph, box)))
    }
    if (subtype === 'Widget') {
      const text = answerOf(annotation, drawn)
      const { left, right, top, bottom } = boxOn(page, annotation.rect)
      const y = Math.min((top + bottom) / 2 + size / 3, top + 1.5 * size)
      if (text && (isHidden || left === right)) notes.push(`[Hidden field] ${text}`)
      else if (text)
        drawing.glyphs.push({ text, x: left, y, width: right - left, size, angle: 0, isWhole: true })
    } else if (subtype === 'Link') {
      const address = oneLine(annotation.unsafeUrl || annotation.url)
      const label = address && wordsIn(covered())
      if (!label.includes(address.replace(/^mailto:|\/$/g, '')))
        notes.push(commentLine('Link', undefined, address, label))
    } else if (subtype !== 'Popup') {
      if (fileId) notes.push(await attachmentText(pdf, fileId, annotation.file?.filename ?? ''))
      const mark = MARKS[subtype]
      const under = mark || subtype === 'Redact' ? covered() : []
      if (mark && !isHidden) marks.push([under, mark])
      const shown = drawn()
      const isRepeat = contents.replace(/[\s/]/g, '').includes(shown.replace(/[\s/]/g, ''))
      const text = [isRepeat ? '' : shown, contents]
        .filter((part) => part && part !== annotation.file?.filename)
        .join(' / ')
      const name = `${NAMES[subtype] ?? 'Note'}${isHidden ? ' (hidden)' : ''}`
      if (text || subtype in NAMES) notes.push(commentLine(name, author, text, wordsIn(under)))
    }
  }
  for (const [glyphs, mark] of [...marks, [struckBy(drawing.rules, printed), 'struck out'] as const])
    for (const glyph of glyphs) if (glyph.mark !== 'struck out') glyph.mark = mark
  return notes.filter((note, at) => note !== notes[at - 1])
}

function boxesOf(page: PdfPage, { rect, quadPoints }: Annotation): Box[] {
  if (!quadPoints?.length) return [boxOn(page, rect)]
  return Array.from({ length: quadPoints.length / 8 }, (_, n) =>
    boxOn(
      page,
      [0, 1, 6, 7].map((at) => quadPoints[8 * n + at] ?? 0),
    ),
  )
}

/** Empty for a field that was left empty. */
function answerOf(field: Annotation, drawn: () => string): string {
  const { alternativeText: tip, fieldName, fieldValue, options } = field
  const name = oneLine(
    tip && tip.length <= MAX_LABEL_LENGTH
      ? tip
      : fieldName.replace(/\[\d+\]/g, '').replace(/^.*\.(?=.*\p{L})/u, ''),
  )
  if (field.pushButton || field.password) return ''
  if (field.checkBox || field.radioButton) {
    const own = field.checkBox ? field.exportValue : field.buttonValue
    const isOn = own !== 'Off' && fieldValue.includes(own)
    return `${tickBox(isOn)} (${name}${field.radioButton ? `: ${oneLine(own)}` : ''})`
  }
  const values = fieldValue.map(
    (value) => options.find(({ exportValue }) => exportValue === value)?.displayValue ?? value,
  )
  const answer = oneLine(values.join(', ')) || drawn()
  return answer && `[${name}: ${answer}]`
}

/** A word processor strikes text out with a plain line, which goes through it and ends where it ends. */
function struckBy(rules: Box[], glyphs: Glyph[]): Glyph[] {
  const level = glyphs.filter(({ angle }) => Math.abs(angle) < 0.01)
  const byHeight = Map.groupBy(level, ({ y, size }) => Math.round(y - size * 0.3))
  return rules.flatMap(({ left, right, top, bottom }) => {
    const middle = (top + bottom) / 2
    const crossed = [-2, -1, 0, 1, 2]
      .flatMap((shift) => byHeight.get(Math.round(middle) + shift) ?? [])
      .filter(
        ({ x, y, width, size }) =>
          Math.abs(y - size * 0.3 - middle) < size * 0.14 && x + width / 2 > left && x + width / 2 < right,
      )
    const filled = crossed.reduce((sum, { width }) => sum + width, 0)
    const meets = (edge: number) =>
      crossed.some(({ x, width, size }) => Math.abs(x + width / 2 - edge) < width / 2 + size / 3)
    return filled > 0.7 * (right - left) && meets(left) && meets(right) ? crossed : []
  })
}
