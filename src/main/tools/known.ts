// What the model knows of a text file, so that a write loses neither a newer version nor lines that it never read.
import { lstat } from 'node:fs/promises'
import { type Shown, type ShownFiles, type Span, joined } from '../../shared/log/shown.ts'
import { type Sight, ToolFailure } from '../engine/tool.ts'
import type { Place } from '../workspace/confine.ts'
import { digest } from '../workspace/digest.ts'
import { withLf } from '../workspace/line-ends.ts'
import { MAX_CHANGED_BYTES, readWhole } from '../workspace/read.ts'
import { decodeText } from '../workspace/text.ts'

/** Keeps the log small. Only the shortest are dropped. */
const MAX_SPANS = 20

/** By content, so that it holds in a staged copy and a fork, and a mere touch changes nothing. */
export const versionOf = (bytes: Buffer): string => digest(bytes).slice(0, 16)

const linesOf = (bytes: Buffer): string[] =>
  withLf(decodeText(bytes)?.text ?? bytes.toString('latin1')).split('\n')

/** Take it before the text is read: a save in between then counts as unseen. A file too large to write has none. */
export async function versionAt(place: Place): Promise<string | undefined> {
  const { size } = await lstat(place.absolute)
  return size > MAX_CHANGED_BYTES ? undefined : versionOf(await readWhole(place))
}

export function afterRead(
  { shown, step }: Sight,
  path: string,
  version: string | undefined,
  lines: Span,
): Shown {
  if (!version) return { path }
  const known = shown.get(path)?.version
  return { path, version, lines: [lines], ...(known && known !== version && { foundChanged: step }) }
}

/** Nothing unless the output holds all of the file. */
export function afterPrinting(sight: Sight, path: string, bytes: Buffer, output: string): Shown | false {
  const lines = linesOf(bytes)
  return (
    withLf(output).includes(lines.join('\n')) && afterRead(sight, path, versionOf(bytes), [1, lines.length])
  )
}

/** The lines of `bytes` whose text the model has not seen. `known` is about that very version. */
function unreadLines(known: Shown | undefined, bytes: Buffer): string[] {
  const lines = linesOf(bytes)
  const read = (known?.lines ?? []).flatMap(([first, last]) => lines.slice(first - 1, last))
  return without(lines, read)
}

function without(lines: string[], others: string[]): string[] {
  const gone = new Set(['', ...others.map((line) => line.trim())])
  return lines.filter((line) => !gone.has(line.trim()))
}

/**
 * The unread lines that replacing a file would drop. Throws if the file has changed since the model knew it.
 * That includes a change by the model's own command: it has not seen what a formatter or a script made of the
 * file, and what a person saves while a command runs cannot be told from the command's work.
 */
export function droppedUnread({ shown, step }: Sight, path: string, before: Buffer, after: Buffer): string[] {
  const known = shown.get(path)
  // The result of a read in this same reply has not reached the model yet.
  if (known?.version && (known.version !== versionOf(before) || known.foundChanged === step)) {
    throw new ToolFailure(
      `Not written: ${path} has changed since you last saw it. Read it again, then write in a later reply and keep what is new.`,
    )
  }
  const dropped = without(unreadLines(known, before), linesOf(after))
  if (dropped.length === 0 || !known?.foundChanged) return dropped
  throw new ToolFailure(
    `Not written: ${path} has changed, and you have read only part of it since. Read the rest, or use edit_file.`,
  )
}

/** The same after the fact, when it is too late to refuse. */
export function neverRead({ shown }: Sight, path: string, before: Buffer, after: Buffer): string[] {
  const known = shown.get(path)
  return without(
    unreadLines(known?.version === versionOf(before) ? known : undefined, before),
    linesOf(after),
  )
}

/** The model typed every line of it. */
export const afterWrite = (path: string, after: Buffer): Shown => ({
  path,
  version: versionOf(after),
  lines: [[1, linesOf(after).length]],
})

/** After an edit or an append, which shows the model nothing of what somebody else had changed. */
export function afterEdit({ shown }: Sight, path: string, before: Buffer, after: Buffer): Shown[] {
  const known = shown.get(path)
  if (known?.version && known.version !== versionOf(before)) return []
  const unread = new Set(unreadLines(known, before))
  const lines = joined(
    linesOf(after).flatMap((line, at): Span[] => (unread.has(line) ? [] : [[at + 1, at + 1]])),
  )
    .toSorted((a, b) => b[1] - b[0] - (a[1] - a[0]))
    .slice(0, MAX_SPANS)
  return [{ ...known, path, version: versionOf(after), lines }]
}

export const forgotten = (shown: Readonly<ShownFiles>, paths: string[]): Shown[] =>
  paths.flatMap((path) => (shown.get(path)?.version ? [{ path, version: null }] : []))

/** What is known of a file goes with it to a new name. `names` are as `namesBelow` gives them. */
export function carriedOver(shown: Readonly<ShownFiles>, from: Place, to: Place, names: string[]): Shown[] {
  return names.flatMap((name) => {
    const [known, path] = [shown.get(from.relative + name), to.relative + name]
    return [...forgotten(shown, [path]), ...(known?.version ? [{ ...known, path }] : [])]
  })
}
