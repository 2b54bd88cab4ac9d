import { mkdir, mkdtemp, realpath } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { Refusal } from '../../shared/text/errors.ts'
import { WORK_FOLDER } from '../config/home.ts'
import type { Permissions } from '../guards/permissions.ts'
import { causeOf } from '../workspace/files.ts'
import { copyTree } from '../snapshots/copy.ts'
import { removeTree } from '../workspace/tree.ts'
import type { Launching } from './launch.ts'

/** Copies the task's folder for a staged run to work on, and returns the copy. */
export async function stage(
  home: string,
  run: string,
  folder: string,
  launching: Launching,
): Promise<string> {
  const copy = await newWorkFolder(home, `staged-${run}-`)
  launching.onRefusal(() => removeTree(copy))
  await copyFolder(folder, copy, launching.permissions)
  return copy
}

export async function newWorkFolder(home: string, prefix: string): Promise<string> {
  const work = join(await realpath(home), WORK_FOLDER)
  await mkdir(work, { recursive: true })
  return mkdtemp(join(work, prefix))
}

export async function copyFolder(folder: string, copy: string, { isPrivate }: Permissions): Promise<void> {
  await copyTree(folder, copy, '', isPrivate).catch((error: unknown) => {
    throw new Refusal(
      `This run works on a copy of ${folder}, which could not be made in ${dirname(copy)}: ${causeOf(error)}.`,
    )
  })
}
