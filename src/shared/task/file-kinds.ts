// Items chosen by their kind of file, and the glob that the task file holds for that.
import { nameOf, stemOf } from './checks.ts'

const READABLE = {
  'PDF documents': ['pdf'],
  Pictures: ['jpg', 'jpeg', 'png', 'gif', 'webp', 'bmp', 'tif', 'tiff', 'heic', 'heif'],
  Documents: ['docx', 'odt'],
  Presentations: ['pptx'],
  Spreadsheets: ['xlsx', 'xlsm', 'ods', 'csv', 'tsv'],
  Emails: ['eml'],
  'Text files': ['txt', 'md', 'json', 'xml', 'html', 'htm'],
}

/** Undefined for a kind that Nightdesk may not be able to read. */
export const kindName = (extension: string): string | undefined =>
  Object.entries(READABLE).find(([, extensions]) => extensions.includes(extension))?.[0]

/** In lower case, as globs ignore case. Undefined unless it can go in a glob as it is. */
export const extensionOf = (path: string): string | undefined =>
  /^\.([a-z\d]{1,10})$/i.exec(nameOf(path).slice(stemOf(path).length))?.[1]?.toLowerCase()

export const isWorkbookName = (name: string): boolean => /\.xl[st][xm]$/i.test(name)

export interface KindChoice {
  extensions: string[]
  inSubfolders: boolean
}

export function globOf({ extensions, inSubfolders }: KindChoice): string | undefined {
  const [only, other] = extensions
  return only && `${inSubfolders ? '**/' : ''}*.${other ? `{${extensions.join()}}` : only}`
}

/** Undefined for a glob that says more than the kinds. */
export function kindsIn(glob: string): KindChoice | undefined {
  const [, deep, one, several] =
    /^(\*\*\/)?\*\.(?:([a-z\d]+)|\{([a-z\d]+(?:,[a-z\d]+)+)\})$/.exec(glob.toLowerCase()) ?? []
  const listed = one ?? several
  return listed ? { extensions: [...new Set(listed.split(','))], inSubfolders: Boolean(deep) } : undefined
}

export function filesInWords(glob: string): string {
  const choice = kindsIn(glob)
  if (!choice) return `file that matches ${glob}`
  const kinds = new Intl.ListFormat('en-GB', { type: 'disjunction' })
  return `${kinds.format(choice.extensions.map((extension) => `.${extension}`))} file`
}
