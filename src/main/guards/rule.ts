// How a rule is written: `tool` or `tool(pattern)`.
import { escapeGlob } from './glob.ts'
import type { Subject } from './subject.ts'

export interface Rule {
  text: string
  tool: string
  pattern?: string
}

export function parseRule(text: string): Rule | undefined {
  const [, tool, enclosed] = /^([\w*-]+)\s*(?:\((.*)\))?$/s.exec(text.trim()) ?? []
  const pattern = enclosed?.trim()
  return tool && pattern !== '' ? { text, tool, pattern } : undefined
}

/** `*` stands for any text and `\*` for a star. Takes linear time in the text for each piece. */
export function fitsWildcard(pattern: string, text: string): boolean {
  const [first = '', ...rest] = pattern.split(/(?<!\\)\*/).map((piece) => piece.replaceAll('\\*', '*'))
  const last = rest.pop()
  if (last === undefined) return text === first
  if (!text.startsWith(first)) return false
  let at = first.length
  for (const piece of rest) {
    const found = text.indexOf(piece, at)
    if (found < 0) return false
    at = found + piece.length
  }
  return text.length - last.length >= at && text.endsWith(last)
}

export const namesTool = (rule: Rule, tool: string): boolean => fitsWildcard(rule.tool, tool)

export const escapeWildcard = (text: string): string => text.replaceAll('*', '\\*')

/** The narrowest rule that covers a call; nothing if no one rule would say all that it does. */
export function narrowestRule(tool: string, subject: Subject): string | undefined {
  switch (subject.kind) {
    case 'files': {
      const paths = subject.named.map(escapeGlob).join(',')
      return `${tool}(${subject.named.length > 1 ? `{${paths}}` : paths})`
    }
    case 'command':
      return `${tool}(${escapeWildcard(subject.command.trim())})`
    case 'request':
      return subject.writes?.length ? undefined : `${tool}(${subject.method} ${escapeWildcard(subject.url)})`
    default:
      return tool
  }
}
