// A task's rules may name its folder, and have to hold in the one that takes its place.
import { homedir } from 'node:os'
import { resolve } from 'node:path'
import type { Move } from '../../shared/task/changes.ts'
import type { Task } from '../../shared/task/task.ts'
import { globsOf } from '../tasks/glob-warnings.ts'
import { expandHome, relativeTo } from '../workspace/files.ts'
import { spellingsOf } from '../workspace/resolve-glob.ts'

/** The ways in which the task's globs name the folder itself, as `../scans` does, or a path through a link. */
function namesForFolder(task: Task): string[] {
  const isFolder = (start: string): boolean =>
    spellingsOf(task.folder, resolve(task.folder, expandHome(start.replaceAll('\\', '/')))).includes('')
  return globsOf(task).flatMap((glob) => {
    const starts = [...glob.matchAll(/[/\\]|$/g)].map(({ index }) => glob.slice(0, index))
    // `.` and `a/..` lead to the folder wherever it is.
    return starts.find((start) => !/(?:^|[/\\])\.{0,2}$/.test(start) && isFolder(start)) ?? []
  })
}

export function folderMoves(task: Task, to: string): Move[] {
  const inHome = relativeTo(homedir(), task.folder)
  const names = new Set([task.folder, ...(inHome ? [`~/${inHome}`] : []), ...namesForFolder(task)])
  return [...names].map((from) => ({ from, to }))
}
