// The two sides of a change, from the snapshots, in a form that a person can read.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Comparison } from '../../shared/api/review.ts'
import { isWorkbookName } from '../../shared/task/file-kinds.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { type Entry, type FileChange, UNKEPT_WORDS } from '../../shared/log/files.ts'
import { isAmong, reviewChanges } from '../../shared/log/ignored.ts'
import { takenAway } from '../../shared/log/kept.ts'
import { formatBytes, formatCount, formatList } from '../../shared/text/format.ts'
import { gridText } from '../../shared/text/grid.ts'
import { decoder } from '../documents/decoder.ts'
import { MAX_DOCUMENT_BYTES } from '../documents/limits.ts'
import { preparePicture } from '../documents/picture.ts'
import { ToolFailure } from '../engine/tool.ts'
import type { Store } from '../store/store.ts'
import { usualLineEnd, withLf } from '../workspace/line-ends.ts'
import { NO_FILE, unifiedDiff } from '../workspace/text-diff.ts'
import { type DecodedText, decodeText } from '../workspace/text.ts'
import type { RunDiff } from '../../shared/api/runs.ts'
import { unappliedChanges, workFolderOf } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'

export const MAX_COMPARED_TEXT_BYTES = 5_000_000
export const MAX_DIFF_CHARACTERS = 500_000
const MAX_COMPARED_CELLS = 2000

const LINE_END_NAMES: Record<string, string> = { '\n': 'LF', '\r\n': 'CRLF', '\r': 'CR' }

type FileEntry = Extract<Entry, { kind: 'file' }>

const modeOf = ({ mode }: { mode: number }): string => (mode & 0o7777).toString(8)
const encodingOf = ({ form }: DecodedText): string => `${form.encoding}${form.bom ? ' with a BOM' : ''}`
const lineEndOf = ({ text }: DecodedText): string | undefined => LINE_END_NAMES[usualLineEnd(text) ?? '']

function describe(entry: Entry | null): string {
  if (!entry) return 'nothing'
  if (entry.kind === 'unkept') return `${UNKEPT_WORDS[entry.why]}, of which no copy is kept`
  if (entry.kind === 'link') return `a link to ${entry.target}`
  return `${entry.kind === 'file' ? `a file of ${formatBytes(entry.size)}` : 'a folder'} (mode ${modeOf(entry)})`
}

function inWords({ before, after }: FileChange, remark = ''): Comparison {
  return { kind: 'other', text: `Before: ${describe(before)}. After: ${describe(after)}. ${remark}`.trim() }
}

/** The files on the two sides; undefined if something else is on either. */
function filesOf({ before, after }: FileChange): (FileEntry | null)[] | undefined {
  const files = [before, after].flatMap((entry) => (!entry || entry.kind === 'file' ? [entry] : []))
  return files.length === 2 && (before || after) ? files : undefined
}

function difference(what: string, from: string | undefined, to: string | undefined): string[] {
  return from && to && from !== to ? [`${what} (${from} → ${to})`] : []
}

const onlyThese = (differences: string[]): Comparison => ({
  kind: 'other',
  text: differences.length > 0 ? `Only ${formatList(differences)} changed.` : 'The content is the same.',
})

function cutShort(diff: string): string {
  if (diff.length <= MAX_DIFF_CHARACTERS) return diff
  const rest = formatCount(diff.length - MAX_DIFF_CHARACTERS)
  return `${diff.slice(0, MAX_DIFF_CHARACTERS).toWellFormed()}\n\\ The diff goes on for ${rest} more characters\n`
}

function compareTexts(
  path: string,
  old: DecodedText | null,
  now: DecodedText | null,
  mode: string[],
): Comparison {
  const both = old && now
  const encoding = both ? difference('the encoding', encodingOf(old), encodingOf(now)) : []
  const lineEnds = both ? difference('the line ends', lineEndOf(old), lineEndOf(now)) : []
  // Line ends are reported in words, or every line would show as changed, and invisibly.
  const [oldText, newText] = [withLf(old?.text ?? ''), withLf(now?.text ?? '')]
  const differences = [...encoding, ...lineEnds, ...mode]
  if (oldText === newText) {
    if (!both) return { kind: 'other', text: 'An empty file.' }
    if (old.text !== now.text && lineEnds.length === 0) differences.push('some line ends')
    return onlyThese(differences.length > 0 ? differences : ['bytes that are not text'])
  }
  const { text } = unifiedDiff(oldText, newText, old ? `a/${path}` : NO_FILE, now ? `b/${path}` : NO_FILE)
  const remark = differences.length > 0 ? `\\ Also changed: ${formatList(differences)}\n` : ''
  return { kind: 'text', diff: cutShort(text) + remark }
}

/** Like `compare`, with pictures described in words. */
function compareAsText({ blobs }: Store, change: FileChange): Comparison {
  const files = filesOf(change)
  if (!files) return inWords(change)
  const [before, after] = files
  const mode = before && after ? difference('the mode', modeOf(before), modeOf(after)) : []
  if (before?.hash === after?.hash) return onlyThese(mode)
  if (files.some((file) => file && file.size > MAX_COMPARED_TEXT_BYTES))
    return inWords(change, `Text over ${formatBytes(MAX_COMPARED_TEXT_BYTES)} is not compared.`)
  try {
    const [old, now] = files.map((file) => file && decodeText(blobs.read(file.hash)))
    if (old === undefined || now === undefined) return inWords(change, 'It is not text.')
    return compareTexts(change.path, old, now, mode)
  } catch (error) {
    if (error instanceof Refusal) return inWords(change, `It cannot be shown, because ${error.message}.`)
    throw error
  }
}

/** Undefined unless the change is to a workbook that can be read. */
async function compareCells({ blobs }: Store, change: FileChange): Promise<Comparison | undefined> {
  const [old, now] = filesOf(change) ?? []
  const isHeld = (file?: FileEntry | null) => file === null || (file && file.size <= MAX_DOCUMENT_BYTES)
  if (!isWorkbookName(change.path) || !isHeld(old) || !isHeld(now) || old?.hash === now?.hash)
    return undefined
  const load = async () => ({
    name: change.path,
    before: old ? blobs.read(old.hash) : null,
    after: now ? blobs.read(now.hash) : null,
    most: MAX_COMPARED_CELLS,
  })
  try {
    const grid = await decoder.run('compare', load)
    return { kind: 'other', text: gridText(grid), grid }
  } catch (error) {
    if (error instanceof ToolFailure || error instanceof Refusal) return inWords(change, error.message)
    throw error
  }
}

interface DiffRequest {
  namesOnly?: boolean
  paths?: string[]
  fold?: boolean
}

export async function diffOf(
  store: Store,
  state: RunState,
  { namesOnly, paths = [], fold }: DiffRequest = {},
): Promise<RunDiff> {
  const isAsked = isAmong(paths)
  // A mistyped name must not read as a file that was left alone.
  const stray = paths.find((place) => !state.changes.some(isAmong([place])))
  if (stray !== undefined && !existsSync(join(workFolderOf(state), stray)))
    throw new Refusal(`The run did not change ${stray}, and its folder has nothing of that name.`)
  const { changes: all, folds } = reviewChanges(state.changes, paths)
  const comparing = all.map(async (change) => {
    const { what, before, after } = change
    const isPlain = what === 'renamed' || (what !== 'changed' && (after ?? before)?.kind === 'folder')
    if (namesOnly || isPlain || (fold && change.fold)) return { ...change, compared: null }
    return { ...change, compared: (await compareCells(store, change)) ?? compareAsText(store, change) }
  })
  const changes = await Promise.all(comparing)
  const leftOut = [
    ...state.start.snapshot.leftOut,
    ...state.changes.map(({ path, after }) => ({ path, entry: after })),
  ]
  return {
    run: state.start.run,
    changes,
    folds,
    leftOut: leftOut.filter((one) => one.entry?.kind === 'unkept' && isAsked(one)),
    takenAway: takenAway(state)
      .filter(isAsked)
      .map(({ path }) => path),
    isStaged: unappliedChanges(state).length > 0,
  }
}

export const dataAddress = (mediaType: string, bytes: Uint8Array): string =>
  `data:${mediaType};base64,${Buffer.from(bytes).toString('base64')}`

/** Undefined if the file is not a picture that can be shown. */
async function shownPicture({ blobs }: Store, { hash, size }: FileEntry): Promise<string | undefined> {
  if (size > MAX_DOCUMENT_BYTES || !blobs.has(hash)) return undefined
  const picture = await preparePicture(blobs.read(hash))
  return picture && dataAddress(picture.mediaType, picture.data)
}

export async function compare(store: Store, change: FileChange): Promise<Comparison> {
  const cells = await compareCells(store, change)
  if (cells) return cells
  const asText = compareAsText(store, change)
  const [old, now] = filesOf(change) ?? []
  const isOnlyMode = old?.hash === now?.hash && old?.mode !== now?.mode
  if (asText.kind === 'text' || old === undefined || now === undefined || isOnlyMode) return asText
  const before = old && (await shownPicture(store, old))
  const after = now?.hash === old?.hash ? before : now && (await shownPicture(store, now))
  return before === undefined || after === undefined ? asText : { kind: 'pictures', before, after }
}

/** A picture that a model was shown. Those are stored as PNG or JPEG. */
export function pictureAddress({ blobs }: Store, hash: string): string {
  if (!blobs.has(hash)) throw new Refusal('That picture is no longer stored.')
  const bytes = blobs.read(hash)
  const start = bytes.toString('latin1', 0, 4)
  if (start === '\x89PNG') return dataAddress('image/png', bytes)
  if (start.startsWith('\xff\xd8\xff')) return dataAddress('image/jpeg', bytes)
  throw new Refusal('That is not a picture.')
}
