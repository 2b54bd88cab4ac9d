const MAX_DROPPED = 200

/** The start of a long text. It ends between words, since the redactor would not know half of a secret. */
export function startOf(text: string, length: number): string {
  if (text.length <= length) return text
  const safe = Math.max(0, length - MAX_DROPPED)
  const end = text.slice(safe, length).replace(/[\w+/=.~-]+$/, '')
  return `${text.slice(0, safe)}${end}… (cut short)`.toWellFormed()
}
