// Answers in the order in which it is asked.
import { parentPort } from 'node:worker_threads'
import { stampsAt } from './stamps-at.ts'

parentPort?.on('message', ([root, paths]: Parameters<typeof stampsAt>) =>
  parentPort?.postMessage(stampsAt(root, paths), []),
)
