// Changes to files as text and as JSON.
import {
  type DescribedChange,
  type Entry,
  type Restoration,
  UNKEPT_WORDS,
  type UnkeptReason,
  isFolder,
  isLeftOutFolder,
} from '../../shared/log/files.ts'
import { countChanges } from '../../shared/log/ignored.ts'
import { plural } from '../../shared/text/format.ts'

type Verbs = Record<DescribedChange['what'], string>

export const DONE: Verbs = { added: 'added', removed: 'removed', changed: 'changed', renamed: 'renamed' }
const PLANNED: Verbs = { added: 'add', removed: 'remove', changed: 'change', renamed: 'rename' }
const RESTORING = {
  done: { ...DONE, added: 'restored', changed: 'restored' },
  planned: { ...PLANNED, added: 'restore', changed: 'restore' },
}
const VERBS = { apply: { done: DONE, planned: PLANNED }, undo: RESTORING, redo: RESTORING }
const VERB_WIDTH = 10

export function changeLine({ what, path, from, before, after }: DescribedChange, verbs: Verbs): string {
  const slash = isFolder(after ?? before) ? '/' : ''
  return `${verbs[what].padEnd(VERB_WIDTH)}${from === undefined ? '' : `${from} → `}${path}${slash}`
}

export const changeJson = ({ what, path, from, before, after }: DescribedChange) => ({
  what,
  path,
  from: from ?? null,
  kind: (after ?? before)?.kind,
})

export interface LeftOut {
  path: string
  why: UnkeptReason
}

/** Once each, whether it was there at the start or came later. */
export function leftOutOf(entries: { path: string; entry: Entry | null }[]): LeftOut[] {
  const reasons = new Map(
    entries.flatMap(({ path, entry }) => (entry?.kind === 'unkept' ? [[path, entry.why]] : [])),
  )
  return [...reasons].map(([path, why]) => ({ path, why })).toSorted((a, b) => (a.path < b.path ? -1 : 1))
}

export const leftOutLine = ({ path, why }: LeftOut): string => `${path}: ${UNKEPT_WORDS[why]}`

const isUninstall = ({ before, after }: DescribedChange): boolean => isLeftOutFolder(before) && !after

export function restorationText(
  { changes, conflicts }: Restoration,
  purpose: keyof typeof VERBS,
  isPreview: boolean,
): string {
  if (changes.length + conflicts.length === 0) return `There is nothing to ${purpose}.`
  const verbs = VERBS[purpose][isPreview ? 'planned' : 'done']
  const made = plural(countChanges(changes), 'change')
  const left = conflicts.length > 0 ? `, ${plural(conflicts.length, 'conflict')} left alone` : ''
  return [
    ...changes.map(
      (change) => changeLine(change, verbs) + (isUninstall(change) ? ' (whole, with no copy kept)' : ''),
    ),
    ...conflicts.map(
      ({ path, why }) =>
        `${'conflict'.padEnd(VERB_WIDTH)}${path} ${isPreview ? 'would be' : 'was'} left alone, because ${why}`,
    ),
    '',
    isPreview ? `${made} would be made${left}. Nothing has been touched.` : `${made} made${left}.`,
  ].join('\n')
}
