const LINE_END = /\r\n?|\n/g

export const withLf = (text: string): string => text.replace(/\r\n?/g, '\n')

export function usualLineEnd(text: string): string | undefined {
  const counts = new Map<string, number>()
  for (const [end] of text.matchAll(LINE_END)) counts.set(end, (counts.get(end) ?? 0) + 1)
  return [...counts].toSorted((a, b) => b[1] - a[1])[0]?.[0]
}

export function lastLineEnd(text: string): string | undefined {
  const at = Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r'))
  return at > 0 && text.startsWith('\r\n', at - 1) ? '\r\n' : text[at]
}

/** Gives each line of `text` the end that it had in `before`, and a new line the end that is usual there. */
export function withLineEndsOf(before: string, text: string, otherwise?: string): string {
  const usual = usualLineEnd(before) ?? otherwise
  if (usual === undefined) return text
  if (new Set(before.match(LINE_END)).size <= 1) return text.replace(LINE_END, usual)
  const ends = before.match(LINE_END) ?? []
  const earlier = new Map<string, string[]>()
  for (const line of before.split(LINE_END).slice(0, -1).toReversed()) {
    const stack = earlier.get(line) ?? []
    stack.push(ends.pop() ?? usual)
    earlier.set(line, stack)
  }
  const lines = text.split(LINE_END)
  const unfinished = lines.pop() ?? ''
  return lines.map((line) => line + (earlier.get(line)?.pop() ?? usual)).join('') + unfinished
}
