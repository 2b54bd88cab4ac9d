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

export interface Writing {
  path: string
  /** The file that it is about: its old name, if it had one. */
  subject: string
  inName: boolean
  text: string
  /** What stood there before. A value that it kept is not the model's. */
  former(): string
}

const withoutExtension = (path: string): string => path.replace(/\.([a-z][a-z\d]{0,4}|7z|3gp)$/i, '')

/** The path that a copied file was copied from. */
function originalOf({ input }: Call, path: string): string {
  const [from, to] = [posix.normalize(fieldOf(input, 'from')), posix.normalize(fieldOf(input, 'to'))]
  return path.startsWith(`${to}/`) ? posix.join(from, path.slice(to.length)) : from
}

/** One a line. A formula is code, unless it names no cell and so is only a value in disguise. */
function typedCells({ input, traits: { typed = '' } }: Call): string | undefined {
  const cells = isRecord(input) ? input[typed] : undefined
  if (!isRecord(cells)) return undefined
  const texts = Object.values(cells).map((cell) => {
    if (!isRecord(cell)) return fieldOf({ cell }, 'cell')
    const formula = fieldOf(cell, 'formula')
    return (
      fieldOf(cell, 'date') || (REFERENCE.test(formula) ? '' : formula.replace(/^=?DATE\((.*)\)$/i, asDay))
    )
  })
  return texts.join('\n')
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
      const place = { path, subject: from ?? path }
      const name = { ...place, inName: true, text: withoutExtension(path), former: () => from ?? '' }
      const cells = typedCells(use)
      if (from || !(cells || isData(path)) || isFetched) return what === 'changed' ? [] : [name]
      const text = typed ? (cells ?? fieldOf(use.input, typed)).slice(0, MAX_EXAMINED_BYTES) : examine(after)
      const former = (): string => `${fieldOf(use.input, replaced)}\n${contentOf(before)}`
      return [...(what === 'added' ? [name] : []), { ...place, inName: false, text, former }]
    })
}
