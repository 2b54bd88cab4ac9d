export interface Span {
  start: number
  end: number
  kind: string
}

export interface Shape {
  kind: string
  /** Global. With the `d` flag, only the first group is hidden. */
  pattern: RegExp
  accepts?: (found: string) => boolean
}

export function findShapes(text: string, shapes: readonly Shape[]): Span[] {
  const spans: Span[] = []
  for (const { kind, pattern, accepts } of shapes) {
    for (const match of text.matchAll(pattern)) {
      const [start, end] = match.indices?.[1] ?? [match.index, match.index + match[0].length]
      if (accepts?.(text.slice(start, end)) ?? true) spans.push({ start, end, kind })
    }
  }
  return spans
}

/** In order and without overlaps. Spans that overlap take the kind of the first. */
export function merged(spans: Span[]): Span[] {
  const result: Span[] = []
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = result.at(-1)
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end)
    else result.push({ ...span })
  }
  return result
}
