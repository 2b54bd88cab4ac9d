// What a cell will accept, which the model needs in order to fill it.
import { isInRange, parseRange, splitReference } from '../../../shared/text/cells.ts'
import { clip } from '../../../shared/text/format.ts'
import { childOf, type XmlElement } from '../xml.ts'
import { choicesText, type Grid, type Note } from './book.ts'
import { unescaped } from './strings.ts'
import { cellText, numberValue } from './values.ts'
import type { Sheet, Workbook } from './workbook.ts'

const MAX_CHOICES = 100
const KINDS: Record<string, { what: string; format: string }> = {
  whole: { what: 'a whole number', format: 'General' },
  decimal: { what: 'a number', format: 'General' },
  date: { what: 'a date', format: 'yyyy-mm-dd' },
  time: { what: 'a time', format: 'h:mm' },
  textLength: { what: 'text of a length', format: 'General' },
}

type GridOf = (sheet: Sheet) => Promise<Grid>

export async function validationNotes(
  rules: XmlElement[],
  workbook: Workbook,
  sheet: Sheet,
  gridOf: GridOf,
): Promise<Note[]> {
  const notes: Note[] = []
  // Copying rows splits one rule into hundreds that say the same.
  const alike = Map.groupBy(rules, (rule) =>
    JSON.stringify([rule.attributes.prompt, limitsOf(rule, workbook)]),
  )
  for (const group of alike.values()) {
    const [rule] = group
    if (!rule) continue
    const { type, prompt = '' } = rule.attributes
    const places = group.map((each) => each.attributes.sqref ?? childOf(each, 'sqref')?.text ?? '').join(' ')
    const accepted =
      type === 'list'
        ? await choicesOf(formulaOf(rule, 'formula1'), workbook, sheet, gridOf)
        : limitsOf(rule, workbook)
    const text = [accepted, prompt && `[prompt: ${unescaped(prompt)}]`].filter(Boolean).join(' ')
    const ranges = places.split(' ').flatMap((place) => parseRange(place) ?? [])
    const label = `${type === 'list' ? 'Drop-down' : 'Entry'} in ${clip(places, 300)}`
    if (text !== '') notes.push({ label, text, ranges })
  }
  return notes
}

/** A rule that looks at another sheet is kept in an extension, one element deeper. */
function formulaOf(rule: XmlElement, name: string): string {
  const formula = childOf(rule, name)
  return ((childOf(formula, 'f') ?? formula)?.text ?? '').trim().replace(/^=/, '')
}

function limitsOf(rule: XmlElement, { countsFrom1904 }: Workbook): string {
  const { type = 'none', operator = 'between' } = rule.attributes
  const kind = KINDS[type]
  if (!kind) return type === 'none' ? '' : `must meet [=${formulaOf(rule, 'formula1')}]`
  const limits = ['formula1', 'formula2'].slice(0, /between/i.test(operator) ? 2 : 1).map((name) => {
    const limit = formulaOf(rule, name)
    if (Number.isNaN(Number(limit))) return `[=${limit}]`
    return cellText({ value: numberValue(Number(limit), kind.format, countsFrom1904), format: kind.format })
  })
  return `${kind.what} ${operator.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)} ${limits.join(' and ')}`
}

async function choicesOf(formula: string, workbook: Workbook, own: Sheet, gridOf: GridOf): Promise<string> {
  if (formula.startsWith('"')) {
    const list = formula.replaceAll('"&"', '').slice(1, -1).replaceAll('""', '"')
    return choicesText(list.split(',').map((choice) => choice.trim()))
  }
  const names = workbook.names.filter(({ name }) => name.toLowerCase() === formula.toLowerCase())
  const name =
    names.find(({ sheet }) => sheet === workbook.sheets.indexOf(own)) ??
    names.find(({ sheet }) => sheet === undefined)
  const { sheet: sheetName = own.name, cells } = splitReference(name?.formula ?? formula)
  const sheet = workbook.sheets.find((each) => each.name.toLowerCase() === sheetName.toLowerCase())
  const range = parseRange(cells)
  // A source without $ is another for each cell of the rule.
  if (!sheet || !range || !cells.includes('$')) return `from [=${formula}]`
  const choices = new Set<string>()
  for (const row of (await gridOf(sheet)).rows) {
    if (row.number < range.top || row.number > range.bottom) continue
    for (const cell of row.cells()) if (isInRange(cell, range) && cellText(cell)) choices.add(cellText(cell))
    if (choices.size > MAX_CHOICES) break
  }
  const more = choices.size > MAX_CHOICES ? ' and more' : ''
  return `${choicesText([...choices].slice(0, MAX_CHOICES))}${more} from [=${formula}]`.trimStart()
}
