// A web page as text, with the marks that other documents get.
import { compile, type DomNode, type FormatCallback } from 'html-to-text'
import { MAX_XML_DEPTH } from './limits.ts'
import { labelled } from './marked-text.ts'

const hasTable = ({ children }: DomNode, depth = 0): boolean =>
  depth < MAX_XML_DEPTH &&
  children.some((child) => child.name === 'table' || (child.type === 'tag' && hasTable(child, depth + 1)))

/** Mail is laid out with tables inside tables. Only the innermost hold data. */
const table: FormatCallback = (element, walk, builder, options) =>
  builder.options.formatters?.[hasTable(element) ? 'block' : 'dataTable']?.(element, walk, builder, options)

const picture: FormatCallback = ({ attribs }: { attribs?: { alt?: string } }, _walk, builder) => {
  if (attribs?.alt?.trim()) builder.addInline(labelled('picture', attribs.alt))
}

const surround = (prefix: string, suffix: string, ...selectors: string[]) =>
  selectors.map((selector) => ({ selector, format: 'inlineSurround', options: { prefix, suffix } }))

export const htmlText: (html: string) => string = compile({
  wordwrap: false,
  limits: {
    maxDepth: MAX_XML_DEPTH,
    ellipsis: `[nested over ${MAX_XML_DEPTH} deep, and not read]`,
    maxInputLength: Infinity,
  },
  formatters: { table, picture },
  selectors: [
    {
      selector: 'a',
      options: { hideLinkHrefIfSameAsText: true, noAnchorUrl: true, linkBrackets: [' (', ')'] },
    },
    { selector: 'img', format: 'picture' },
    { selector: 'title', format: 'skip' },
    {
      selector: 'table',
      format: 'table',
      options: { uppercaseHeaderCells: false, maxColumnWidth: Infinity },
    },
    ...['tr', 'td', 'th', 'dt', 'dd'].map((selector) => ({
      selector,
      format: 'block',
      options: { leadingLineBreaks: 1, trailingLineBreaks: 1 },
    })),
    ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({ selector, options: { uppercase: false } })),
    ...surround('[struck out: ', ']', 's', 'strike', 'del', 'span[style*="line-through"]'),
    ...surround('[hidden: ', ']', '[hidden]', '[style*="display:none"]', '[style*="display: none"]'),
    ...surround('^(', ')', 'sup'),
    ...surround('_(', ')', 'sub'),
  ],
})
