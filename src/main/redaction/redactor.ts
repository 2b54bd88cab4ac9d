// Replaces secrets with markers and leaves every other character as it was.
import type { PersonalKind } from '../../shared/task/task.ts'
import { codeOf } from '../../shared/text/errors.ts'
import { findPrivateKeys } from './keys.ts'
import { findLiterals, spellingsOf } from './literals.ts'
import { PERSONAL_SHAPES } from './personal.ts'
import { findTokens } from './rule-set.ts'
import { CREDENTIAL_SHAPES } from './shapes.ts'
import { findShapes, merged, type Span } from './spans.ts'

const MARKER = /\[REDACTED:[a-z\d-]{1,32}\]/g
/** Long text is searched a window at a time, with a rest in between. */
const WINDOW = 64_000
/** Searched on both sides of a window, so that a secret on its edge is seen whole. */
const MARGIN = 12_000
/** Hiding one secret can bare the edge of the next, so the text is searched until nothing changes. */
const MAX_PASSES = 5

type Finder = (text: string, atStart: boolean) => Promise<Span[]>

export function countMarkers(text: string): number {
  return text.match(MARKER)?.length ?? 0
}

const withheld = (why: string) => `[REDACTED:unchecked] This text is withheld: ${why}.`

/** One marker for each line, after its indentation. */
const markersFor = (secret: string, kind: string) => secret.replace(/\S[^\r\n]*/g, `[REDACTED:${kind}]`)

function outsideMarkers(text: string, spans: Span[]): Span[] {
  if (spans.length === 0 || !text.includes('[REDACTED:')) return spans
  const marked = new Uint8Array(text.length)
  for (const { 0: marker, index } of text.matchAll(MARKER)) marked.fill(1, index, index + marker.length)
  return spans.filter(({ start, end }) => marked.subarray(start, end).includes(0))
}

async function redactOnce(text: string, find: Finder, margin: number): Promise<string> {
  let result = ''
  let done = 0
  for (let from = 0; from < text.length; from += WINDOW) {
    if (from > 0) await new Promise((resolve) => setTimeout(resolve))
    const offset = Math.max(0, from - margin)
    const part = text.slice(offset, from + WINDOW + margin)
    const pieces: string[] = []
    for (const span of merged(outsideMarkers(part, await find(part, offset === 0)))) {
      const start = Math.max(done, offset + span.start)
      const end = offset + span.end
      if (end <= Math.max(done, from) || start >= from + WINDOW) continue
      pieces.push(text.slice(done, start), markersFor(text.slice(start, end), span.kind))
      done = end
    }
    result += pieces.join('')
  }
  return result + text.slice(done)
}

/** The engine's `Redactor`. It never throws: text that could not be checked is withheld. */
export function createRedactor(options: { secrets: readonly string[]; personal: readonly PersonalKind[] }): {
  redact(text: string): Promise<string>
} {
  const spellings = spellingsOf(options.secrets)
  const margin = Math.max(MARGIN, ...spellings.map(({ length }) => length))
  const shapes = [...CREDENTIAL_SHAPES, ...options.personal.flatMap((kind) => PERSONAL_SHAPES[kind])]
  const find: Finder = async (text, atStart) => [
    ...findPrivateKeys(text, atStart),
    ...(await findTokens(text)),
    ...findLiterals(text, spellings),
    ...findShapes(text, shapes),
  ]
  return {
    async redact(text) {
      try {
        let current = text
        for (let pass = 0; pass < MAX_PASSES; pass += 1) {
          const next = await redactOnce(current, find, margin)
          if (next === current) return current
          current = next
        }
        return withheld('it holds secrets that could not be told apart')
      } catch (error) {
        // The error's message could quote the text.
        return withheld(`the check for secrets failed (${codeOf(error) ?? 'no error code'})`)
      }
    },
  }
}
