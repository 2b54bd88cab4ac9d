// A task's form and its file: what is unsaved, and saving it without losing anyone's edits.
import { useEffect, useRef, useState } from 'react'
import { isSameData, mergeEdits } from '../../shared/task/merge.ts'
import { formatList } from '../../shared/text/format.ts'
import { call } from '../data/api.ts'
import type { Draft } from './draft.ts'
import { labelOf } from './form.ts'
import { type ModelChoice, editsOf, keepUnsaved, unsaved, unsavedWith } from './unsaved.ts'

interface TaskFile {
  path: string
  draft: Draft
}

export interface EditorProps {
  file?: TaskFile
  /** What a new task starts with. */
  usualModel?: ModelChoice
  /** A new task has been given its file. */
  onCreated?: (path: string) => void
}

export interface TaskEditor {
  path: string | undefined
  draft: Draft
  isSaved: boolean
  /** Whether `discard` would lose anything. */
  isEdited: boolean
  /** Said when edits that were kept have been laid over a file that changed meanwhile. */
  notice: string | undefined
  onChange: (draft: Draft) => void
  discard: () => void
  /** Leaves the file saying what the form says, so that a run is the task that was briefed. Gives its path. */
  save: () => Promise<string>
}

interface Editing {
  /** As it was last read. */
  file?: TaskFile
  draft: Draft
  notice?: string
}

function changedElsewhere(clashes: string[]): string {
  const both = `Both changed ${formatList(clashes.map(labelOf))}, where saving replaces the file’s with yours. `
  return `The task file has changed since you opened it. The form now has those changes as well as yours. ${clashes.length > 0 ? both : ''}Look it over before you save.`
}

function opened({ file, usualModel }: EditorProps): Editing {
  if (!file) return { draft: unsavedWith(usualModel) }
  const edits = editsOf(file.path).get()
  if (!edits) return { file, draft: file.draft }
  const { merged, clashes } = mergeEdits(edits.base, edits.draft, file.draft)
  const isNews = !isSameData(edits.base, file.draft) && !isSameData(merged, file.draft)
  return { file, draft: merged, notice: isNews ? changedElsewhere(clashes) : undefined }
}

export function useTaskEditor(props: EditorProps): TaskEditor {
  const [editing, setEditing] = useState(() => opened(props))
  const { file, draft, notice } = editing
  // A person may type on, or leave, while a save is under way.
  const latest = useRef(editing)
  const isOpen = useRef(true)
  useEffect(() => {
    isOpen.current = true
    return () => void (isOpen.current = false)
  }, [])

  function show(next: Editing): void {
    latest.current = next
    setEditing(next)
    if (!next.file) return keepUnsaved(next.draft, props.usualModel)
    const base = next.file.draft
    editsOf(next.file.path).set(isSameData(base, next.draft) ? undefined : { base, draft: next.draft })
  }

  /** Takes in what the file says now, keeping what was typed since `base`. */
  function catchUp(base: Draft, onDisk: TaskFile): string[] {
    const { merged, clashes } = mergeEdits(base, latest.current.draft, onDisk.draft)
    show({ file: onDisk, draft: merged })
    return clashes
  }

  async function save(): Promise<string> {
    const input = { path: file?.path, draft, base: file?.draft }
    // A file that has gone is written again, and one that cannot be read is refused by the save.
    const onDisk = file && (await call('readTask', { path: file.path }).catch(() => undefined))
    if (file && onDisk) {
      const isWritten = isSameData(onDisk.draft, draft)
      const clashes = catchUp(isWritten ? draft : file.draft, onDisk)
      if (isWritten) return file.path
      if (!isSameData(onDisk.draft, file.draft)) throw new Error(changedElsewhere(clashes))
    }
    const written = await call('readTask', await call('saveTask', input))
    catchUp(draft, written)
    if (!file) unsaved.set(undefined)
    if (!file && isOpen.current) props.onCreated?.(written.path)
    return written.path
  }

  const untouched = file?.draft ?? { ...props.usualModel }
  const isEdited = !isSameData(untouched, draft)
  return {
    path: file?.path,
    draft,
    isSaved: file !== undefined && !isEdited,
    isEdited,
    notice,
    onChange: (changed) => show({ ...latest.current, draft: changed }),
    discard: () => show({ file, draft: untouched }),
    save,
  }
}
