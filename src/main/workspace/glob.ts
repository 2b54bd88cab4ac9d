import { RE2JS } from 're2js'

const TOKENS = /(?<=^|[/{,])\*\*(?:\/|$)|\*+|\[[!^]?[^\]/]+\]|\\.|./gsu

/**
 * Compiles `*`, `**`, `?`, `[a-z]` and `{a,b}`, ignoring case and how accents are composed. Glob libraries
 * compile to JavaScript's backtracking expressions, which `*a*a*a*a*a*b` keeps busy for hours.
 */
export function compileGlob(glob: string): (path: string) => boolean {
  let depth = 0
  const source = glob.normalize('NFC').replace(TOKENS, (token) => {
    if (token === '**/') return '(?:.*/)?'
    if (token.startsWith('*')) return token.length > 1 ? '.*' : '[^/]*'
    if (token === '?') return '[^/]'
    if (/^\[./s.test(token)) return `[${token.slice(1, -1).replace(/^!/, '^').replace(/[\\[]/g, '\\$&')}]`
    if (token === '{') depth++
    if (token === '{') return '(?:'
    if (token === ',' && depth > 0) return '|'
    if (token !== '}' || depth === 0) return RE2JS.quote(token.replace(/^\\(?=.)/s, ''))
    depth--
    return ')'
  })
  const expression = RE2JS.compile(`^(?:${source})$`, RE2JS.CASE_INSENSITIVE | RE2JS.DOTALL)
  return (path) => expression.test(path.normalize('NFC'))
}
