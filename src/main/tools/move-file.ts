import { lstat, rename } from 'node:fs/promises'
import { z } from 'zod'
import { ToolFailure } from '../engine/tool.ts'
import type { Place } from '../workspace/confine.ts'
import { entryKindOf, orMissing, withParents, type EntryKind, holds } from '../workspace/files.ts'
import { isHalfMoved, moveWithoutReplacing } from '../workspace/move.ts'
import { namesBelow } from '../workspace/walk.ts'
import { defineTool } from './define-tool.ts'
import {
  explained,
  fileAction,
  fromAndTo,
  locate,
  nameTaken,
  plainPreview,
  shownPath,
  stateOf,
} from './file-action.ts'
import { carriedOver, forgotten } from './known.ts'
import path from 'node:path'

export const moveFile = defineTool({
  name: 'move_file',
  doing: 'rename files',
  byDefault: 'allow',
  governs: ['removes'],
  traits: { verb: 'Rename', done: 'Renamed', subject: ['{from}', '→ {to}'], gives: 'echo', changes: 'names' },
  description: 'Renames or moves a file or folder, making any folders it needs. Never overwrites.',
  input: z.strictObject(fromAndTo),
  async prepare(input, { workspace }) {
    const from = await locate(workspace, input.from, 'keep')
    const found = await locate(workspace, input.to, 'keep')
    // A name that differs only in case or in how an accent is stored can resolve to the source itself.
    const to = found.absolute === from.absolute ? respelled(from, path.basename(input.to)) : found
    const inside = await explained(`move ${from.relative}`, () => namesBelow(from))
    const sources = inside.map((name) => from.relative + name)
    return fileAction(workspace, {
      doing: `move ${from.relative} to ${to.relative}`,
      places: [from, found],
      // Under a new name a file could be read, so a move counts as reading it.
      uses: {
        reads: sources,
        removes: sources,
        writes: inside.map((name) => to.relative + name),
        isMove: true,
      },
      last: 'keep',
      async preview() {
        const kind = await checkMove(from, to, found)
        const verb = path.dirname(from.absolute) === path.dirname(to.absolute) ? 'Rename' : 'Move'
        const title = `${verb} ${kind === 'file' ? '' : `the ${kind} `}${shownPath(from)} to ${shownPath(to)}`
        const text = `From: ${shownPath(from)}\nTo:   ${shownPath(to)}`
        return plainPreview(title, text, await stateOf(from))
      },
      async run({ shown }) {
        await checkMove(from, to, found)
        if (to !== found) await rename(from.absolute, to.absolute)
        else await withParents(to.absolute, () => moveWithoutReplacing(from.absolute, to.absolute))
        return {
          text: `Moved ${from.relative} to ${to.relative}.`,
          shown: [...carriedOver(shown, from, to, inside), ...forgotten(shown, sources)],
        }
      },
    })
  },
})

function respelled(place: Place, name: string): Place {
  const folded = (spelling: string) => spelling.normalize('NFC').toLowerCase()
  if (folded(name) !== folded(path.basename(place.absolute))) return place
  return {
    absolute: path.join(path.dirname(place.absolute), name),
    relative: path.posix.join(path.posix.dirname(place.relative), name),
  }
}

/** For a clear message. It is the move itself that guarantees that nothing is overwritten. */
async function checkMove(from: Place, to: Place, found: Place): Promise<EntryKind> {
  if (from.relative === '.') throw new ToolFailure('The working folder itself cannot be moved.')
  const kind = entryKindOf(await lstat(from.absolute))
  if (to.absolute === from.absolute) throw new ToolFailure(`${from.relative} already has that name.`)
  if (holds(from.absolute, to.absolute)) {
    throw new ToolFailure(`${from.relative} cannot be moved into itself.`)
  }
  const taken = await orMissing(lstat(found.absolute))
  if (!taken || found.absolute === from.absolute || (await isHalfMoved(from.absolute, found.absolute)))
    return kind
  throw nameTaken('move', to, taken)
}
