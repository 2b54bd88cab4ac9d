import { lstat } from 'node:fs/promises'
import { z } from 'zod'
import { formatBytes, plural } from '../../shared/text/format.ts'
import { BoundaryCrossing, ToolFailure } from '../engine/tool.ts'
import type { Place } from '../workspace/confine.ts'
import { copyWithoutReplacing, createWithoutReplacing } from '../workspace/copy.ts'
import { holds, orMissing, withParents } from '../workspace/files.ts'
import { namesBelow } from '../workspace/walk.ts'
import { noteOnParts, pagesInput, pagesLabel, takePages } from './copy-pages.ts'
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
import { carriedOver } from './known.ts'
import { writeFile } from './write-file.ts'

export const copyFile = defineTool({
  name: 'copy_file',
  // It has no `doing`: to the operator and to the rules, a copy is a write.
  byDefault: 'allow',
  governs: writeFile.governs,
  traits: {
    verb: 'Copy',
    done: 'Copied',
    subject: ['{from}', 'pages {pages}', '→ {to}'],
    gives: 'echo',
    changes: 'copy',
  },
  description: 'Copies a file of any kind, or a folder, making any folders it needs. Never overwrites.',
  input: z.strictObject({ ...fromAndTo, pages: pagesInput }),
  async prepare({ pages, ...input }, { workspace }) {
    const from = await locate(workspace, input.from)
    const to = await locate(workspace, input.to, 'keep')
    const inside = await explained(`copy ${from.relative}`, () => namesBelow(from))
    const sources = inside.map((name) => from.relative + name)
    if (sources.slice(1).some((path) => workspace.reach.isUnlisted(path)))
      throw new BoundaryCrossing(`${from.relative} holds files that may not be listed. Copy files by name.`)
    const part = pages ? `${pagesLabel(pages)} of ` : ''
    return fileAction(workspace, {
      doing: `copy ${from.relative} to ${to.relative}`,
      places: [from, to],
      // The copy could be read, so making it counts as reading the original.
      uses: { reads: sources, writes: inside.map((name) => to.relative + name), standsFor: writeFile.name },
      last: 'keep',
      async preview() {
        const stats = await checkCopy(from, to)
        const whole = stats.isDirectory()
          ? `a folder of ${plural(inside.length - 1, 'entry', 'entries')}`
          : formatBytes(stats.size)
        const size = pages ? (await takePages(from, pages)).size : whole
        const states = inside.map((name) => stateOf({ absolute: from.absolute + name }))
        return plainPreview(
          `Copy ${part}${shownPath(from)} to ${shownPath(to)}`,
          `From: ${shownPath(from)} (${size})\nTo:   ${shownPath(to)}`,
          (await Promise.all(states)).join(),
        )
      },
      async run({ signal, shown, state }) {
        await checkCopy(from, to)
        const taken = pages ? await takePages(from, pages, signal) : undefined
        await withParents(to.absolute, () =>
          taken
            ? createWithoutReplacing(from, taken.bytes, to.absolute)
            : copyWithoutReplacing(from, inside, to.absolute, signal),
        )
        return {
          text: `Copied ${part}${from.relative} to ${to.relative}.${taken ? noteOnParts(state, from) : ''}`,
          shown: carriedOver(shown, from, to, inside),
        }
      },
    })
  },
})

/** For a clear message. It is the copy itself that guarantees that nothing is overwritten. */
async function checkCopy(from: Place, to: Place) {
  const stats = await lstat(from.absolute)
  const taken = await orMissing(lstat(to.absolute))
  if (taken) throw nameTaken('copy', to, taken)
  if (holds(from.absolute, to.absolute))
    throw new ToolFailure(`${from.relative} cannot be copied into itself.`)
  return stats
}
