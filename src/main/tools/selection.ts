// Which entries list_files and search_files look at.
import path from 'node:path'
import { z } from 'zod'
import { ToolFailure } from '../engine/tool.ts'
import { type PathTest, doubtAbout, faultIn, matchingAsWritten } from '../guards/glob.ts'
import type { Place } from '../workspace/confine.ts'
import { walk, type Entry } from '../workspace/walk.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { locate } from './file-action.ts'

const MAX_GLOB_LENGTH = 500

export const selectionInput = {
  path: z.string().default('.').describe('Where to look; the whole folder by default.'),
  glob: z
    .string()
    .max(MAX_GLOB_LENGTH)
    .optional()
    .describe('Such as *.{jpg,png} for names at any depth, or may/**/*.csv for paths. Ignores case.'),
}

export interface Selection {
  start: Place
  /** For a person: `*.csv in prices`. */
  label: string
  /** Unreadable folders are always among them, since they may hide a match. */
  entries(signal: AbortSignal): AsyncGenerator<Entry>
}

export async function select(
  workspace: Workspace,
  input: { path: string; glob?: string; depth?: number },
  isKeptBack: PathTest,
): Promise<Selection> {
  const start = await locate(workspace, input.path)
  const glob = input.glob?.replace(/^\.\//, '') ?? ''
  const isWanted = glob === '' ? () => true : matcherFor(glob, start)
  const where = start.relative === '.' ? 'the folder' : start.relative
  return {
    start,
    label: glob === '' ? where : `${glob} in ${where}`,
    async *entries(signal) {
      for await (const entry of walk(start, {
        signal,
        depth: input.depth,
        enters: (name) => glob.split('/').includes(name),
      })) {
        if (isKeptBack(entry.relative)) continue
        if (entry.closed === 'unreadable' || isWanted(entry)) yield entry
      }
    },
  }
}

function matcherFor(glob: string, start: Place): (entry: Entry) => boolean {
  const fault = faultIn(glob) ?? doubtAbout(glob)
  if (fault) throw new ToolFailure(`The glob ${glob} is not valid: ${fault}.`)
  const matches = matchingAsWritten(glob)
  if (!glob.includes('/')) return ({ relative }) => matches(path.posix.basename(relative))
  return ({ relative, kind }) => {
    const spelled = kind === 'folder' && glob.endsWith('/') ? `${relative}/` : relative
    return matches(spelled) || (start.relative !== '.' && matches(spelled.slice(start.relative.length + 1)))
  }
}
