import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { fieldsOf } from './checkout.js'

/**
 * A package that ships its binaries says `gypfile: false`, which npm leaves out of the lock file that it saves.
 * An install from that file, such as npm's own of a git URL, then runs node-gyp, and fails without Python,
 * make and a download of Node's headers. npm does heed the key if it is there.
 * @param {string} root
 */
export function markPrebuilt(root) {
  /** @param {string[]} parts */
  const read = (...parts) => fieldsOf(JSON.parse(readFileSync(path.join(root, ...parts), 'utf8')))
  const lock = read('package-lock.json')
  const packages = fieldsOf(lock.packages)
  const unmarked = Object.keys(packages).filter(
    (place) =>
      fieldsOf(packages[place]).gypfile !== false &&
      existsSync(path.join(root, place, 'binding.gyp')) &&
      read(place, 'package.json').gypfile === false,
  )
  if (unmarked.length === 0) return
  for (const place of unmarked) packages[place] = { ...fieldsOf(packages[place]), gypfile: false }
  writeFileSync(path.join(root, 'package-lock.json'), `${JSON.stringify({ ...lock, packages }, null, 2)}\n`)
}
