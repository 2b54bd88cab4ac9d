// Faults are timed by what Nightdesk writes and not by the clock, so they land in its work on any machine.
import { watch } from 'node:fs'

/**
 * Calls `onMoment` at most once for each turn of the event loop in which one of `folders` changes.
 * Returns the function that stops it.
 * @param {string[]} folders
 * @param {() => void} onMoment
 */
export function watchMoments(folders, onMoment) {
  let isResting = false
  function onChange() {
    if (isResting) return
    isResting = true
    setImmediate(() => (isResting = false))
    onMoment()
  }
  const watchers = folders.map((folder) => watch(folder, { persistent: false }, onChange))
  return () => watchers.forEach((watcher) => watcher.close())
}
