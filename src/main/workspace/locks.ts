import { lstat } from 'node:fs/promises'
import path from 'node:path'
import { ToolFailure } from '../engine/tool.ts'
import { MAX_NAME_BYTES, type Place } from './confine.ts'
import { orMissing } from './files.ts'

/** The program would save its own copy over the edit. */
export async function refuseIfOpen({ absolute, relative }: Place): Promise<void> {
  const { dir, base } = path.parse(absolute)
  for (const [program, lock] of Object.entries({ Excel: `~$${base}`, LibreOffice: `.~lock.${base}#` })) {
    // A name may be too long to have a lock.
    if (Buffer.byteLength(lock) > MAX_NAME_BYTES || !(await orMissing(lstat(path.join(dir, lock))))) continue
    throw new ToolFailure(
      `${relative} is open in ${program}, so nothing was changed. A person has to close it or, if it is not open because ${program} crashed, delete the hidden file ${lock} beside it.`,
    )
  }
}
