// Globs: `*`, `**`, `?`, `[a-z]` and `{a,b}`, ignoring case and how accents are composed.

export const MAX_OPERATOR_GLOB_LENGTH = 4096

const TOKENS = /(?<=^|[/{,])\*\*(?:\/|$)|\*+|\[[!^]?[^\]/]+\]|\\.|./gsu

export const escapeGlob = (path: string): string => path.replace(/[*?[\]{},\\]/g, '\\$&')

/** A regular expression that JavaScript and RE2 both read, without anchors. */
export function globSource(glob: string): string {
  let depth = 0
  return glob.normalize('NFC').replace(TOKENS, (token) => {
    if (token === '**/') return '(?:.*/)?'
    if (token.startsWith('*')) return token.length > 1 ? '.*' : '[^/]*'
    if (token === '?') return '[^/]'
    if (/^\[./s.test(token)) return `[${token.slice(1, -1).replace(/^!/, '^').replace(/[\\[]/g, '\\$&')}]`
    if (token === '{') depth++
    if (token === '{') return '(?:'
    if (token === ',' && depth > 0) return '|'
    if (token !== '}' || depth === 0)
      return token.replace(/^\\(?=.)/s, '').replace(/[\\^$.*+?()[\]{}|]/, '\\$&')
    depth--
    return ')'
  })
}

export type PathTest = (path: string) => boolean

/** For the operator's own globs. A model's go through RE2, since JavaScript's matching can be made to hang. */
function compile(sources: string[], suffix: string): PathTest {
  if (sources.length === 0) return () => false
  const expression = new RegExp(`^(?:${sources.join('|')})${suffix}$`, 'isu')
  return (path) => expression.test(path.normalize('NFC'))
}

/** A glob that ends in `/` means everything in that folder. */
const spelledOut = (glob: string): string => glob.replace(/\/$/, '/**')

/** Paths that match. */
export function matching(globs: string[]): PathTest {
  return compile(
    globs.map((glob) => globSource(spelledOut(glob))),
    '',
  )
}

/** Paths that match or are inside a folder that does. `keep/**` covers `keep` itself, which could be renamed. */
export function covering(globs: string[]): PathTest {
  return compile(
    globs.map((glob) => globSource(spelledOut(glob).replace(/(?<=[^*])\/\*\*$/, ''))),
    '(?:/.*)?',
  )
}

export function isGlob(glob: string): boolean {
  if (glob.length > MAX_OPERATOR_GLOB_LENGTH) return false
  try {
    matching([glob])
    return true
  } catch {
    return false
  }
}
