import { existsSync, type Stats } from 'node:fs'
import { lstat } from 'node:fs/promises'
import { z } from 'zod'
import type { Preview } from '../../shared/log/events.ts'
import { codeOf } from '../../shared/text/errors.ts'
import { clip } from '../../shared/text/format.ts'
import { writeAtomically } from '../workspace/atomic-write.ts'
import { digest } from '../workspace/digest.ts'
import { ToolFailure, type Action, type RunContext, type Sight, type ToolOutput } from '../engine/tool.ts'
import type { FileUse } from '../guards/subject.ts'
import { assertUnmoved, confine, type LastLink, type Place } from '../workspace/confine.ts'
import { orMissing, systemCause, withParents } from '../workspace/files.ts'
import { UnencodableText } from '../workspace/text.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { pathHint } from './hints.ts'

export const pathInput = z.string().min(1, 'cannot be empty')
export const filePathInput = pathInput.refine(
  (path) => !path.endsWith('/'),
  'must end with the name of the file, not with /',
)
export const fromAndTo = {
  from: pathInput,
  to: filePathInput.describe('The whole new path, including the name.'),
}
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

/** Leaves alone a file that someone has saved since the snapshot, since there is no copy of that. */
export const writeAt = (workspace: Workspace, place: Place, bytes: Uint8Array): Promise<void> =>
  withParents(place.absolute, () =>
    writeAtomically(place.absolute, bytes, () => refuseSavedOver(workspace, place)),
  )

interface FileActionSpec {
  /** Completes "Cannot …". */
  doing: string
  /** The first is the one that is looked for elsewhere if it is missing. */
  places: [Place, ...Place[]]
  uses: FileUse
  last?: LastLink
  preview(sight?: Sight): Promise<Preview> | Preview
  run(context: RunContext): Promise<string | ToolOutput>
}

export function fileAction(workspace: Workspace, spec: FileActionSpec): Action {
  const guarded = <Value>(work: () => Promise<Value> | Value) =>
    explained(spec.doing, async () => {
      await Promise.all(spec.places.map((place) => assertUnmoved(workspace, place, spec.last)))
      return work()
    }).catch(async (error: unknown) => {
      throw await withHint(error, workspace, spec.places[0])
    })
  return {
    subject: { kind: 'files', named: spec.places.map(({ relative }) => relative), ...spec.uses },
    undo: spec.uses.writes || spec.uses.removes ? 'by snapshot' : 'changes nothing',
    preview: (sight) => guarded(() => spec.preview(sight)),
    run: (context) =>
      guarded(async () => {
        context.signal.throwIfAborted()
        const output = await spec.run(context)
        return typeof output === 'string' ? { text: output } : output
      }),
  }
}

async function withHint(error: unknown, workspace: Workspace, place: Place): Promise<unknown> {
  if (!(error instanceof ToolFailure) || codeOf(error.cause) !== 'ENOENT' || existsSync(place.absolute))
    return error
  return new ToolFailure(`${error.message} ${await pathHint(workspace, place)}`.trimEnd(), { cause: error })
}

export function nameTaken(verb: 'move' | 'copy', to: Place, taken: Stats): ToolFailure {
  const cure = taken.isDirectory()
    ? `To ${verb} into that folder, add the name to the path.`
    : 'Choose another name.'
  return new ToolFailure(`${to.relative} already exists, and a ${verb} never overwrites. ${cure}`)
}

/** An approval of it lapses when the text changes, or the `state` of what it acts on. */
export function plainPreview(title: string, text = title, ...state: string[]): Preview {
  return { title, text, format: 'text', binding: digest(text, ...state) }
}

/** Changes whenever the entry does, without reading what may be gigabytes. */
export async function stateOf({ absolute }: Pick<Place, 'absolute'>): Promise<string> {
  const stats = await orMissing(lstat(absolute, { bigint: true }))
  return stats ? [stats.ino, stats.mode, stats.size, stats.mtimeNs, stats.ctimeNs].join() : 'missing'
}

/** A name with a line end in it must not pass for two entries. */
export function shownPath({ relative }: Place): string {
  return /[\p{Cc}\u2028\u2029]/u.test(relative) ? JSON.stringify(relative) : relative
}
