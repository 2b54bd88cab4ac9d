// "Did you mean", for a path or a passage that is not there. A hint shows only what a listing or a read would.
import { readdir } from 'node:fs/promises'
import path from 'node:path'
import { showInvisible } from '../../shared/text/format.ts'
import type { Place } from '../workspace/confine.ts'
import { systemCause } from '../workspace/files.ts'
import { withLf } from '../workspace/line-ends.ts'
import { differences, folded, linesLike } from '../workspace/lookalike.ts'
import { walk } from '../workspace/walk.ts'
import type { Workspace } from '../workspace/workspace.ts'

const MAX_HINTS = 3
/** However large the folder, a wrong name fails quickly. */
const MAX_LOOKING_MS = 1000
const MAX_QUOTED_CHARACTERS = 2000

export const mayQuote = ({ allows }: Workspace, file: string): boolean =>
  allows?.('read_file', { kind: 'files', named: [file], reads: [file] }) ?? false

const mayName = ({ allows, reach }: Workspace, file: string): boolean =>
  !reach.isUnlisted(file) &&
  !reach.isHidden(file) &&
  (allows?.('list_files', { kind: 'files', named: [file] }) ?? false)

const named = (file: string): string => (/\p{Cc}/u.test(file) ? showInvisible(JSON.stringify(file)) : file)

/** A question that names the same path as it is really spelt; empty if there is none. */
export async function spellingHint(workspace: Workspace, { relative }: Place): Promise<string> {
  const names = relative.split('/')
  let found = ['']
  for (const [depth, name] of names.entries()) {
    const wanted = folded(name)
    const inFolders = found.slice(0, MAX_HINTS).map(async (folder) => {
      const entries = await readdir(path.join(workspace.root, folder), { withFileTypes: true }).catch(
        () => [],
      )
      return entries
        .filter(
          (entry) => (entry.isDirectory() || depth === names.length - 1) && folded(entry.name) === wanted,
        )
        .map((entry) => path.posix.join(folder, entry.name))
    })
    found = (await Promise.all(inFolders)).flat()
  }
  const twin = found.find((file) => file !== relative && mayName(workspace, file))
  return twin ? `Did you mean ${named(twin)}? It differs in ${differences(twin, relative)}.` : ''
}

/** The same, or failing that a question that names its namesakes in other folders. */
export async function pathHint(workspace: Workspace, place: Place): Promise<string> {
  const respelt = await spellingHint(workspace, place)
  if (respelt) return respelt
  const wanted = folded(path.posix.basename(place.relative))
  const signal = AbortSignal.timeout(MAX_LOOKING_MS)
  const found: string[] = []
  try {
    for await (const { relative } of walk({ absolute: workspace.root, relative: '.' }, { signal })) {
      if (folded(path.posix.basename(relative)) === wanted && mayName(workspace, relative))
        found.push(relative)
      if (found.length === MAX_HINTS) break
    }
  } catch (error) {
    if (!signal.aborted && systemCause(error) === undefined) throw error
  }
  return found.length > 0 ? `Did you mean ${found.map(named).join(' or ')}?` : ''
}

/** What to do about an edit's `old` that is not in `text`. */
export function passageHint(workspace: Workspace, file: string, text: string, old: string): string {
  const like = linesLike(withLf(text), withLf(old))
  if (!like) return 'Read the file and copy the text exactly, with its spaces.'
  const found = `Did you mean line ${like.line}? It differs in ${differences(`\n${like.text}\n`, withLf(old))}.`
  return like.text.length <= MAX_QUOTED_CHARACTERS && mayQuote(workspace, file)
    ? `${found} Copy old from this:\n${like.text}`
    : `${found} Read it and copy the text exactly.`
}
