/** Cuts text into parts of at most `length`: at the end of a line where there is one, and never inside a character. */
export function partsOf(text: string, length: number): string[] {
  const parts: string[] = []
  for (let start = 0; start < text.length;) {
    let part = text.slice(start, start + length)
    if (start + length < text.length)
      part = part.slice(0, part.lastIndexOf('\n') + 1) || part.replace(/[\uD800-\uDBFF]$/, '')
    parts.push(part)
    start += part.length
  }
  return parts
}

const LONGEST_INDENTED = 200_000

/** Indented unless it is long, since indenting what is deeply nested makes it hundreds of times longer. */
export function readableJson(value: unknown): string {
  const json = JSON.stringify(value)
  return json.length > LONGEST_INDENTED ? json : JSON.stringify(value, null, 2)
}
