import { mkdir, mkdtemp, realpath } from 'node:fs/promises'
import { join } from 'node:path'
import { Refusal, messageOf } from '../../shared/errors.ts'
import { WORK_FOLDER } from '../config/home.ts'
import { systemCause } from '../workspace/files.ts'
import { copyTree } from '../workspace/snapshots/copy.ts'
import { removeTree } from '../workspace/tree.ts'
import type { Launching } from './launch.ts'

/** Copies the task's folder for a staged run to work on, and returns the copy. */
export async function stage(
  home: string,
  run: string,
  folder: string,
  launching: Launching,
): Promise<string> {
  const work = join(await realpath(home), WORK_FOLDER)
  await mkdir(work, { recursive: true })
  const copy = await mkdtemp(join(work, `staged-${run}-`))
  launching.onRefusal(() => removeTree(copy))
  await copyTree(folder, copy, '', launching.permissions.isPrivate).catch((error: unknown) => {
    throw new Refusal(
      `A staged run works on a copy of ${folder}, which could not be made in ${work}: ${systemCause(error) ?? messageOf(error)}.`,
    )
  })
  return copy
}
