interface DiffBlock {
  kind: 'header' | 'context' | 'removed' | 'added'
  text: string
}

const KINDS: Record<string, DiffBlock['kind']> = {
  '+': 'added',
  '-': 'removed',
  '@': 'header',
  '\\': 'header',
}

/** The two lines that only name the file are left out where `title` names it. */
export function withoutFileNames(diff: string, title: string): string {
  const [names = '', name] = /^--- .*\n\+\+\+ (?:b\/)?(.*)\n(?=@@)/.exec(diff) ?? []
  return name && title.includes(name) ? diff.slice(names.length) : diff
}

/** A unified diff as runs of like lines, which keeps a long one light. Every character is kept. */
export function diffBlocks(diff: string): DiffBlock[] {
  const blocks: DiffBlock[] = []
  // Only before the first hunk is "---" a file's name; after it, that is a removed line.
  let inHunk = false
  for (const line of diff.split(/(?<=\n)/)) {
    inHunk ||= line.startsWith('@@')
    const kind = inHunk ? (KINDS[line.charAt(0)] ?? 'context') : 'header'
    const last = blocks.at(-1)
    if (last?.kind === kind) last.text += line
    else blocks.push({ kind, text: line })
  }
  return blocks
}

const HUNK = /^@@ -\d+(?:,\d+)? \+(\d+)(?:,\d+)? @@\n$/

/** For a card: one unchanged line on each side of a hunk, and its place in words. No changed line is left out. */
export function closeUp(blocks: DiffBlock[]): DiffBlock[] {
  const contextAt = (index: number): string[] =>
    blocks[index]?.kind === 'context' ? blocks[index].text.split(/(?<=\n)/) : []
  return blocks.flatMap(({ kind, text }, index) => {
    const start = kind === 'header' && HUNK.exec(text)?.[1]
    if (start) {
      const line = Number(start) + Math.max(contextAt(index + 1).length - 1, 0)
      return line > 1 || index > 0 ? [{ kind, text: `From line ${line}\n` }] : []
    }
    if (HUNK.test(blocks[index - 1]?.text ?? '')) return [{ kind, text: contextAt(index).at(-1) ?? text }]
    const next = blocks[index + 1]
    return [{ kind, text: (!next || HUNK.test(next.text) ? contextAt(index)[0] : undefined) ?? text }]
  })
}
