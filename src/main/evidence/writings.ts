// The texts that a call put into the folder: new file names, and the content of data files.
import { posix } from 'node:path'
import { fieldOf, type Call } from '../../shared/log/tool-traits.ts'
import { type Entry, type FileChange, withRenames } from '../../shared/log/files.ts'
import { isRecord } from '../../shared/task/schema-parts.ts'
import { isCode, isData } from './data-files.ts'

const MAX_EXAMINED_FILES = 1000
/** Of all the files that one call has changed. */
const MAX_EXAMINED_BYTES = 1_000_000
/** An address, or a name that is not a function's. */
const REFERENCE = /[a-z_][\w.$]*(?![\w.$(])/i

/** A line of a data file, or a cell of a workbook. */
export interface Line {
  /** What is written later under the same key replaces it. */
  key: string
  text: string
  /** All that was written beside it, which may say whose it is. */
  row: string
}

export interface Writing {
  path: string
  /** The file that it is about: its old name, if it had one. */
  subject: string
  inName: boolean
  text: string
  /** What stood there before. A value that it kept is not the model's. */
  former(): string
  /** What the file has gained and lost. */
  lines(): { added: Line[]; removed: Set<string> }
  isCells?: boolean
  /** The file was there already. */
  isAddition: boolean
}

const withoutExtension = (path: string): string => path.replace(/\.([a-z][a-z\d]{0,4}|7z|3gp)$/i, '')

/** The path that a copied file was copied from. */
function originalOf({ input }: Call, path: string): string {
  const [from, to] = [posix.normalize(fieldOf(input, 'from')), posix.normalize(fieldOf(input, 'to'))]
  return path.startsWith(`${to}/`) ? posix.join(from, path.slice(to.length)) : from
}

/** A formula is code, unless it names no cell and so is only a value in disguise. */
function textOfCell(cell: unknown): string {
  if (!isRecord(cell)) return fieldOf({ cell }, 'cell')
  const formula = fieldOf(cell, 'formula')
  return fieldOf(cell, 'date') || (REFERENCE.test(formula) ? '' : formula.replace(/^=?DATE\((.*)\)$/i, asDay))
}

function typedCells({ input, traits: { typed = '' } }: Call): Line[] | undefined {
  const cells = isRecord(input) ? input[typed] : undefined
  if (!isRecord(cells)) return undefined
  const rows = Map.groupBy(Object.keys(cells), (address) => address.replace(/\D/g, ''))
  return [...rows].flatMap(([number, addresses]) => {
    const row = addresses.map((address) => textOfCell(cells[address])).join('\t')
    return addresses.map((address) => ({
      key: `${fieldOf(input, 'sheet')}!${address.toUpperCase()}`,
      text: textOfCell(cells[address]),
      row: `${number}\t${row}`,
    }))
  })
}

/** A JSON object that holds no other is one line, since its name and its values belong together. */
export function linesOf(path: string, text: string): string[] {
  const joined = /\.json$/i.test(path)
    ? text.replace(/\{[^{}]*\}/g, (object) => `\n${object.replace(/\s+/g, ' ')}\n`)
    : text
  return joined.split(/\r?\n/).filter(Boolean)
}

/** A line that is there twice where it was there once is new. */
function compareLines(path: string, before: string, after: string): ReturnType<Writing['lines']> {
  const old = Map.groupBy(linesOf(path, before), (line) => line)
  const now = linesOf(path, after)
  const stays = new Set(now)
  const added = now.filter((line) => !old.get(line)?.pop()).map((text) => ({ key: text, text, row: text }))
  return { added, removed: new Set([...old.keys()].filter((line) => !stays.has(line))) }
}

const asDay = (_whole: string, parts: string): string =>
  parts
    .split(/\s*,\s*/)
    .map((part) => part.padStart(2, '0'))
    .join('-')

export function writingsOf(
  use: Call,
  changes: FileChange[],
  textOfFile: (hash: string) => string,
): Writing[] {
  const contentOf = (entry: Entry | null): string =>
    entry?.kind === 'file' && entry.size <= MAX_EXAMINED_BYTES ? textOfFile(entry.hash) : ''
  let room = MAX_EXAMINED_BYTES
  function examine(entry: Entry | null): string {
    if (entry?.kind !== 'file' || entry.size > room) return ''
    room -= entry.size
    return contentOf(entry)
  }
  const { typed, replaced, changes: how } = use.traits
  const isFetched = how === 'whole' && !typed

  return withRenames(changes)
    .filter(({ path, after }) => after && after.kind !== 'folder' && !isCode(path))
    .slice(0, MAX_EXAMINED_FILES)
    .flatMap(({ what, path, from: oldName, before, after }) => {
      const from = how === 'copy' ? originalOf(use, path) : oldName
      const place = { path, subject: from ?? path, isAddition: what === 'changed' }
      const name: Writing = {
        ...place,
        inName: true,
        text: withoutExtension(path),
        former: () => from ?? '',
        lines: () => ({ added: [], removed: new Set() }),
      }
      const cells = typedCells(use)
      if (from || !(cells || isData(path)) || isFetched) return what === 'changed' ? [] : [name]
      const given = cells?.map(({ text }) => text).join('\n') ?? fieldOf(use.input, typed)
      const text = typed ? given.slice(0, MAX_EXAMINED_BYTES) : examine(after)
      const former = (): string => `${fieldOf(use.input, replaced)}\n${contentOf(before)}`
      const lines = (): ReturnType<Writing['lines']> => {
        if (cells) return { added: cells, removed: new Set(cells.map(({ key }) => key)) }
        // A ledger that grows by a row an item is not read again for each.
        if (isRecord(use.input) && use.input.append === true) return compareLines(path, '', text)
        const whole = typed ? contentOf(after) : text
        return whole ? compareLines(path, contentOf(before), whole) : compareLines(path, former(), text)
      }
      return [
        ...(what === 'added' ? [name] : []),
        { ...place, inName: false, text, former, lines, isCells: !!cells },
      ]
    })
}
