import fs from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { onTestFinished } from 'vitest'
import { OPEN_REACH } from '../../src/main/guards/reach.ts'

/** A real folder with these files, inside a parent of its own that stands for the rest of the disk. */
export function folderWith(files: Record<string, string | Uint8Array> = {}) {
  const outside = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), 'nightdesk-')))
  onTestFinished(() => fs.rmSync(outside, { recursive: true, force: true }))
  const root = path.join(outside, 'work')
  const at = (name: string) => path.join(root, name)
  fs.mkdirSync(root)
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(at(name)), { recursive: true })
    fs.writeFileSync(at(name), content)
  }
  return {
    root,
    reach: OPEN_REACH,
    holdsSecret: async () => false,
    allows: () => true,
    outside,
    at,
    text: (name: string) => fs.readFileSync(at(name), 'utf8'),
    bytes: (name: string) => fs.readFileSync(at(name)),
    names: (name = '.') => fs.readdirSync(at(name)).toSorted(),
  }
}
