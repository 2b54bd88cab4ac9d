import { lstat } from 'node:fs/promises'
import { z } from 'zod'
import type { Preview } from '../../shared/log/events.ts'
import { clip } from '../../shared/text/format.ts'
import { digest } from '../workspace/digest.ts'
import { ToolFailure, type Action, type ToolOutput } from '../engine/tool.ts'
import type { FileUse } from '../guards/subject.ts'
import { assertUnmoved, confine, type LastLink, type Place } from '../workspace/confine.ts'
import { orMissing, systemCause } from '../workspace/files.ts'
import { UnencodableText } from '../workspace/text.ts'
import type { Workspace } from '../workspace/workspace.ts'

export const pathInput = z.string().min(1, 'cannot be empty')
export const filePathInput = pathInput.refine(
  (path) => !path.endsWith('/'),
  'must end with the name of the file, not with /',
)
export const textInput = z.string().refine((text) => text.isWellFormed(), 'contains half of a character')

/** Words a failure of the system or of an encoding for the model. `doing` is such as `read a.txt`. */
export async function explained<Value>(doing: string, work: () => Promise<Value>): Promise<Value> {
  try {
    return await work()
  } catch (error) {
    if (error instanceof UnencodableText) {
      throw new ToolFailure(`Cannot ${doing}: ${error.message}. Nothing was changed.`)
    }
    if (error instanceof Error && error.name === 'AbortError')
      throw new ToolFailure(`The run ended before it could ${doing}.`)
    const cause = systemCause(error)
    throw cause === undefined ? error : new ToolFailure(`Cannot ${doing}: ${cause}.`, { cause: error })
  }
}

export function locate(workspace: Workspace, path: string, last?: LastLink): Promise<Place> {
  return explained(`reach ${clip(path, 200)}`, () => confine(workspace, path, last))
}

/** Call it just before replacing or removing a file, and await nothing in between. */
export function refuseSavedOver({ wasSavedOver }: Workspace, { relative }: Place): void {
  if (wasSavedOver?.(relative))
    throw new ToolFailure(`Someone has just saved ${relative}, so nothing was changed. Read it again.`)
}

interface FileActionSpec {
  /** Completes "Cannot …". */
  doing: string
  places: Place[]
  uses: FileUse
  last?: LastLink
  preview(): Promise<Preview> | Preview
  run(signal: AbortSignal, resultBytes: number): Promise<string | ToolOutput>
}

export function fileAction(workspace: Workspace, spec: FileActionSpec): Action {
  const guarded = <Value>(work: () => Promise<Value> | Value) =>
    explained(spec.doing, async () => {
      await Promise.all(spec.places.map((place) => assertUnmoved(workspace, place, spec.last)))
      return work()
    })
  return {
    subject: { kind: 'files', named: spec.places.map(({ relative }) => relative), ...spec.uses },
    undo: spec.uses.writes || spec.uses.removes ? 'by snapshot' : 'changes nothing',
    preview: () => guarded(() => spec.preview()),
    run: ({ signal, resultBytes }) =>
      guarded(async () => {
        signal.throwIfAborted()
        const output = await spec.run(signal, resultBytes)
        return typeof output === 'string' ? { text: output } : output
      }),
  }
}

/** An approval of it lapses when the text changes, or the `state` of what it acts on. */
export function plainPreview(title: string, text = title, ...state: string[]): Preview {
  return { title, text, format: 'text', binding: digest(text, ...state) }
}

/** Changes whenever the entry does, without reading what may be gigabytes. */
export async function stateOf({ absolute }: Place): Promise<string> {
  const stats = await orMissing(lstat(absolute, { bigint: true }))
  return stats ? [stats.ino, stats.mode, stats.size, stats.mtimeNs, stats.ctimeNs].join() : 'missing'
}

/** A name with a line end in it must not pass for two entries. */
export function shownPath({ relative }: Place): string {
  return /[\p{Cc}\u2028\u2029]/u.test(relative) ? JSON.stringify(relative) : relative
}
