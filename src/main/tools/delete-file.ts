import { rmdirSync, unlinkSync } from 'node:fs'
import { lstat, readdir, readlink } from 'node:fs/promises'
import { z } from 'zod'
import { formatBytes } from '../../shared/text/format.ts'
import { ToolFailure } from '../engine/tool.ts'
import type { Place } from '../workspace/confine.ts'
import { entryKindOf, systemCause } from '../workspace/files.ts'
import { NotText, streamText } from '../workspace/read.ts'
import { defineTool } from './define-tool.ts'
import {
  fileAction,
  locate,
  pathInput,
  plainPreview,
  refuseSavedOver,
  shownPath,
  stateOf,
} from './file-action.ts'
import { forgotten } from './known.ts'

const SHOWN_LINES = 20
const SHOWN_CHARACTERS = 2000

export const deleteFile = defineTool({
  name: 'delete_file',
  doing: 'delete files',
  byDefault: 'ask',
  governs: ['removes'],
  traits: { verb: 'Delete', done: 'Deleted', subject: ['{path}'], gives: 'echo', changes: 'names' },
  description: 'Deletes one file, link or empty folder.',
  input: z.strictObject({ path: pathInput }),
  async prepare({ path }, { workspace }) {
    const place = await locate(workspace, path, 'keep')
    return fileAction(workspace, {
      doing: `delete ${place.relative}`,
      places: [place],
      uses: { removes: [place.relative] },
      last: 'keep',
      async preview() {
        const state = await stateOf(place)
        const { title, text } = await describe(place)
        return { ...plainPreview(title, text, state), isTitleEnough: true }
      },
      async run({ shown }) {
        const remove = (await deletable(place)).isDirectory() ? rmdirSync : unlinkSync
        refuseSavedOver(workspace, place)
        remove(place.absolute)
        return { text: `Deleted ${place.relative}.`, shown: forgotten(shown, [place.relative]) }
      },
    })
  },
})

async function deletable({ absolute, relative }: Place) {
  if (relative === '.') throw new ToolFailure('The working folder itself cannot be deleted.')
  const stats = await lstat(absolute)
  if (stats.isDirectory() && (await readdir(absolute)).length > 0) {
    throw new ToolFailure(`The folder ${relative} is not empty. Only an empty folder can be deleted.`)
  }
  return stats
}

async function describe(place: Place): Promise<{ title: string; text: string }> {
  const stats = await deletable(place)
  const kind = entryKindOf(stats)
  const name = shownPath(place)
  if (kind === 'file') {
    return {
      title: `Delete ${name}`,
      text: `Delete ${name} (${formatBytes(stats.size)})${await startOf(place)}`,
    }
  }
  const title = `Delete the ${kind === 'folder' ? 'empty folder' : kind} ${name}`
  if (kind !== 'link') return { title, text: title }
  return { title, text: `${title}\n\nIt points to ${await readlink(place.absolute)}, which stays.` }
}

async function startOf(place: Place): Promise<string> {
  try {
    for await (const text of streamText(place)) {
      const start = text.slice(0, SHOWN_CHARACTERS).split('\n', SHOWN_LINES).join('\n').toWellFormed()
      if (start !== '') return `\n\n${start.length < text.length ? 'It begins' : 'It holds'}:\n${start}`
    }
    return ''
  } catch (error) {
    const cause = error instanceof NotText ? 'it is not text' : systemCause(error)
    if (cause === undefined) throw error
    return `\n\nIts content cannot be shown: ${cause}.`
  }
}
