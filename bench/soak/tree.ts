import { createHash } from 'node:crypto'
import { lstatSync, readFileSync, readdirSync, readlinkSync } from 'node:fs'
import path from 'node:path'

/** One line for each path under `folder`, with its mode and content. */
export function treeOf(folder: string): string {
  const lines = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => {
    const file = path.join(folder, name)
    const stats = lstatSync(file)
    const hash = stats.isFile() ? createHash('sha256').update(readFileSync(file)).digest('hex') : ''
    return `${name} ${stats.mode.toString(8)} ${stats.isSymbolicLink() ? readlinkSync(file) : hash}`
  })
  return lines.toSorted().join('\n')
}
