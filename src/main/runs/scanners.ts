// Looking at a run's folder. What a scanner finds is kept among that run's snapshots.
import { workFolderOf } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'
import type { PathTest } from '../guards/glob.ts'
import { treeOf } from '../snapshots/manifest.ts'
import { Scanner } from '../snapshots/scanner.ts'
import { BlobWriter } from '../store/blob-writer.ts'
import type { Store } from '../store/store.ts'

/** It knows nothing yet, so it tells what is there. */
export const blankScanner = ({ blobs }: Store, run: string, root: string): Scanner =>
  new Scanner(root, new BlobWriter(blobs, run))

/** It knows the folder as the log has it, so it tells what has changed since. */
export const scannerFromLog = (
  { blobs }: Store,
  state: RunState,
  root = workFolderOf(state),
  isPrivate?: PathTest,
): Scanner => new Scanner(root, new BlobWriter(blobs, state.start.run), treeOf(blobs, state), isPrivate)
