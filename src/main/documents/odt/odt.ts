// The parts of an OpenDocument text: its body, then the headers and footers of the page styles in use.
import path from 'node:path'
import type { Archive } from '../archive.ts'
import { openEquation } from '../equation.ts'
import { OpenStyles, STYLE_NAMES } from './styles.ts'
import { OpenText } from './text.ts'
import { elementsOf, type XmlElement } from '../xml.ts'

/** A table comes row by row, so that a long one is never in memory as a tree. */
const BLOCKS = [
  'p',
  'h',
  'list',
  'table-row',
  'section',
  'frame',
  'custom-shape',
  'control',
  'tracked-changes',
  'forms',
]
const PAGES = new Map([
  ['first', ' of the first page'],
  ['left', ' of even pages'],
])

export async function* openTextLines(archive: Archive): AsyncGenerator<string> {
  const read = async (part: string) => (archive.has(part) ? archive.read(part) : undefined)
  const equations = new Map<string, string>()
  for (const { attributes } of elementsOf(await read('meta-inf/manifest.xml'), 'file-entry')) {
    if (!attributes['media-type']?.endsWith('opendocument.formula')) continue
    const folder = attributes['full-path']?.replace(/\/$/, '').toLowerCase() ?? ''
    for (const math of elementsOf(await read(path.posix.join(folder, 'content.xml')), 'math'))
      equations.set(folder, openEquation(math))
  }

  // Each of the two parts has styles of its own, under the same names.
  const [styles, marginStyles] = [new OpenStyles(), new OpenStyles()]
  const pages: XmlElement[] = []
  for (const element of elementsOf(await read('styles.xml'), ...STYLE_NAMES, 'master-page')) {
    if (element.name === 'master-page') pages.push(element)
    else for (const among of [styles, marginStyles]) among.add(element)
  }

  const body = new OpenText(styles, equations)
  const usedPages = new Set([pages[0]?.attributes.name])
  for (const element of elementsOf(await archive.read('content.xml'), ...STYLE_NAMES, ...BLOCKS)) {
    if (STYLE_NAMES.includes(element.name)) styles.add(element)
    else yield body.of(element)
    for (const style of [element, ...styles.chain('paragraph', element.attributes['style-name'])])
      usedPages.add(style.attributes['master-page-name'])
  }

  const margins = new Set<string>()
  for (const used of usedPages) {
    const page = pages.find(({ attributes }) => attributes.name === used)
    usedPages.add(page?.attributes['next-style-name'])
    for (const margin of page?.children ?? []) {
      const [kind = '', side = ''] = margin.name.split('-')
      if (!['header', 'footer'].includes(kind) || margin.attributes.display === 'false') continue
      const text = new OpenText(marginStyles, equations).of(margin).trim()
      if (text !== '') margins.add(`[The ${kind}${PAGES.get(side) ?? ''}]\n${text}\n`)
    }
  }
  yield* margins
}
