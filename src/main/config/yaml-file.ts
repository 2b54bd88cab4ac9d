import { existsSync, readFileSync, statSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import { Document, isMap, isNode, isSeq } from 'yaml'
import type { z } from 'zod'
import type { Problem } from '../../shared/api/tasks.ts'
import { messageOf, Refusal } from '../../shared/text/errors.ts'
import { formatBytes } from '../../shared/text/format.ts'
import { writeAtomically } from '../workspace/atomic-write.ts'
import { systemCause, withParents } from '../workspace/files.ts'
import { usualLineEnd, withLf } from '../workspace/line-ends.ts'
import { decodeText, encodeText, PLAIN_UTF8, UnencodableText, type DecodedText } from '../workspace/text.ts'
import { check, refusalOf } from './problems.ts'
import { MAX_ALIASES } from './yaml-doubts.ts'
import { merged, rewrite } from './yaml-merge.ts'
import { parseYaml, quoteDoubtfulText, type YamlSource } from './yaml-source.ts'

const MAX_FILE_BYTES = 1_000_000

export const readYamlFile = <Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> =>
  openYamlFile(file).parse(schema)

export function openYamlFile(file: string) {
  const source = parseYaml(file, readText(file).text)
  const data = dataOf(file, source.document)
  /** Names the file, and the line of each problem's key. */
  const refusal = (problems: Problem[]): Refusal => refusalOf(file, problems, (key) => lineOf(source, key))
  function parse<Schema extends z.ZodType>(schema: Schema): z.output<Schema> {
    const checked = check(schema, data)
    if ('problems' in checked) throw refusal(checked.problems)
    return checked.value
  }
  return { data, refusal, parse }
}

/** Makes the file hold `draft`. An existing file keeps its comments, key order, encoding and line ends. */
export async function updateYamlFile(file: string, draft: unknown): Promise<void> {
  const wanted: unknown = JSON.parse(JSON.stringify(draft))
  const read = (): DecodedText => (existsSync(file) ? readText(file) : { text: '', form: PLAIN_UTF8 })
  const { text, form } = read()
  const source = text.trim() === '' ? { document: new Document(), lineAt: () => 1 } : parseYaml(file, text)
  const { document } = source
  if (text !== '' && isDeepStrictEqual(dataOf(file, document), wanted)) return
  const isJson = /\.json$/i.test(file) || /^\s*\{\s*"/.test(text)
  const indent = /^[ \t]+(?=[^\s#])/m.exec(text)?.[0] ?? '  '
  const updated = isJson ? asJson(document, wanted, indent) : asYaml(source, text, wanted, indent)
  try {
    if (text.includes('\ufffd')) throw new UnencodableText(`it has bytes that are not valid ${form.encoding}`)
    const bytes = encodeText(updated.replaceAll('\n', usualLineEnd(text) ?? '\n'), form)
    if (bytes.length > MAX_FILE_BYTES) throw tooLarge(file)
    await withParents(file, () =>
      writeAtomically(file, bytes, () => {
        if (read().text !== text)
          throw new Refusal(`Something else saved ${file} just now, so it was not replaced. Save again.`)
      }),
    )
  } catch (error) {
    const cause =
      error instanceof UnencodableText ? `${error.message}; save it as UTF-8 first` : systemCause(error)
    throw cause === undefined ? error : new Refusal(`Cannot save ${file}: ${cause}.`)
  }
}

const tooLarge = (file: string) =>
  new Refusal(
    `${file} is over ${formatBytes(MAX_FILE_BYTES)}. Keep long material in a file in the task's folder.`,
  )

function readText(file: string): DecodedText {
  try {
    const stats = statSync(file)
    if (!stats.isFile())
      throw new Refusal(`${file} is a folder or a device. Give the path of a YAML or JSON file.`)
    if (stats.size > MAX_FILE_BYTES) throw tooLarge(file)
    const bytes = readFileSync(file)
    // YAML 1.2, section 5.2: a zero byte in the first character declares UTF-16.
    const decoded = decodeText(bytes, ['utf-16be', 'utf-16le'][bytes.indexOf(0)])
    if (decoded && !decoded.text.startsWith('{\\rtf')) return decoded
    throw new Refusal(`${file} is not plain text. Save it as plain text, in YAML or JSON.`)
  } catch (error) {
    const cause = systemCause(error)
    throw cause === undefined ? error : new Refusal(`Cannot read ${file}: ${cause}.`)
  }
}

/** Throws for a value that contains itself. Infinity must not turn into null, the default. */
export function plainData(data: unknown): unknown {
  const finite = (_key: string, value: unknown) =>
    typeof value === 'number' && !Number.isFinite(value) ? String(value) : value
  return JSON.parse(JSON.stringify(data, finite))
}

function dataOf(file: string, document: Document): unknown {
  try {
    return plainData(document.toJS({ maxAliasCount: MAX_ALIASES }) ?? {})
  } catch (error) {
    throw new Refusal(
      `${file} has aliases that cannot be expanded (${messageOf(error).split('\n')[0]}). Write the values out.`,
    )
  }
}

/** The line of the key or, where it is missing, of the nearest section around it. */
function lineOf(source: YamlSource, key: string): number | undefined {
  let node: unknown = source.document.contents
  let offset: number | undefined
  let rest = `${key}.`
  while (isMap(node) || isSeq(node)) {
    const children = isMap(node)
      ? node.items.map((pair) => ({ name: String(pair.key), start: pair.key, value: pair.value }))
      : node.items.map((item, index) => ({ name: String(index), start: item, value: item }))
    const child = children.find(({ name }) => rest.startsWith(`${name}.`))
    if (child && isNode(child.start)) offset = child.start.range?.[0]
    rest = rest.slice((child?.name.length ?? 0) + 1)
    node = child?.value
  }
  return offset === undefined ? undefined : source.lineAt(offset)
}

function asJson(document: Document, wanted: unknown, indent: string): string {
  document.contents = merged(document, document.contents, wanted)
  return `${JSON.stringify(document.toJS(), null, indent)}\n`
}

function asYaml(source: YamlSource, text: string, wanted: unknown, indent: string): string {
  const { document } = source
  const lines = withLf(text).split('\n')
  rewrite(document, wanted, (offset) => /:\s+#/.test(lines[source.lineAt(offset) - 1] ?? ''))
  quoteDoubtfulText(document)
  const layout = { indent: Math.max(2, indent.length), lineWidth: 0, flowCollectionPadding: false }
  return document.toString({ ...layout, doubleQuotedAsJSON: true })
}
