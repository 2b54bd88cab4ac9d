// Fingerprints of all that a trial was given, so that two evals can be told to be unlike.
import type { RunState } from '../../shared/log/state.ts'
import type { Case } from '../../shared/task/evals.ts'
import { mapValues } from '../../shared/task/schema-parts.ts'
import { resolvedTaskSchema } from '../../shared/task/task.ts'
import { firstTree } from '../snapshots/manifest.ts'
import type { Store } from '../store/store.ts'
import { digest } from '../workspace/digest.ts'

/** A trial does without these, or the record has them in words. */
const LEFT_OUT = new Set([
  'version',
  'name',
  'folder',
  'model',
  'staged',
  'notify',
  'schedule',
  'resume_interrupted',
])

/** From the logged task, which holds no secret. */
export function marksOf({ blobs }: Store, state: RunState, wanted: Case): Record<string, string> {
  const { task } = state.start
  const files = [...firstTree(blobs, state)]
    .map(([path, { entry }]) => `${path}\0${entry.kind === 'file' ? entry.hash : entry.kind}`)
    .toSorted()
  const keys = resolvedTaskSchema.keyof().options.filter((key) => !LEFT_OUT.has(key))
  const parts = {
    ...Object.fromEntries(keys.map((key) => [key, task[key]])),
    files,
    graders: [wanted.expect, wanted.graders],
    faults: wanted.faults,
  }
  return mapValues(parts, (part) => digest(JSON.stringify([part])))
}
