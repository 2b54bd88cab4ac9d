// secretlint's recommended preset. It is shown only the words that are long enough to be a token.
import type { Span } from './spans.ts'

const RULE_PREFIX = '@secretlint/secretlint-rule-'
/**
 * The first would obey `secretlint-disable` comments in the text. The others need a file name, a whole
 * key block or a URL of one narrow form; the shapes beside this file cover what they look for.
 */
const UNUSED_RULES = new Set([
  'filter-comments',
  'gcp',
  'privatekey',
  'basicauth',
  'database-connection-string',
])
/** Its range starts at the key's name and stops short of the key's end. */
const MISPLACED_FINDING = 'AWSSecretAccessKey'

const LONG_WORD = /(?<![\w.+/=:-])[\w.+/=:-]{20,}/g
/** What is left of `\n`, `%3D` or a colour code at the start of a word. The rules want no letter before a token. */
const ESCAPE_ENDS: Record<string, RegExp> = {
  '\\': /^(?:u[\da-f]{4}|x[\da-f]{2}|[a-z])/i,
  '%': /^[\da-f]{2}/i,
  '[': /^\d{0,3}[mK]/,
  ';': /^\d{1,3}m/,
}

async function load() {
  const [{ lintSource }, { secretLintProfiler }, preset] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/profiler'),
    import('@secretlint/secretlint-rule-preset-recommend'),
  ])
  // It would keep a record of every call for the life of the process.
  secretLintProfiler.setEnabled(false)
  const rules = preset.rules
    .filter(({ meta }) => !UNUSED_RULES.has(meta.id.replace(RULE_PREFIX, '')))
    .map((rule) => ({ id: rule.meta.id, rule }))
  return (content: string) =>
    lintSource({
      source: { content, filePath: 'text', contentType: 'text' },
      options: { config: { rules }, noPhysicFilePath: true },
    })
}

let loading: ReturnType<typeof load> | undefined

/** Each long word as it stands, and again without an escape or emphasis that clings to it. */
function* candidatesIn(text: string): Generator<{ word: string; at: number }> {
  for (const { 0: word, index } of text.matchAll(LONG_WORD)) {
    yield { word, at: index }
    const lead = (ESCAPE_ENDS[text.charAt(index - 1)] ?? /^_+/).exec(word)?.[0].length ?? 0
    const bare = word.slice(lead).replace(/[_-]{1,3}\.?$/, '')
    if (bare !== word) yield { word: bare, at: index + lead }
  }
}

export async function findTokens(text: string): Promise<Span[]> {
  const candidates = [...candidatesIn(text)]
  if (candidates.length === 0) return []
  const lint = await (loading ??= load())
  const { messages } = await lint(candidates.map(({ word }) => word).join('\n'))
  return messages.flatMap(({ ruleId, messageId, loc, range }) => {
    if (messageId === MISPLACED_FINDING) return []
    const candidate = candidates[loc.start.line - 1]
    if (!candidate) throw new RangeError('The rule set reported a place outside the text.')
    const start = candidate.at + loc.start.column
    return { start, end: start + range[1] - range[0], kind: `${ruleId.replace(RULE_PREFIX, '')}-token` }
  })
}
