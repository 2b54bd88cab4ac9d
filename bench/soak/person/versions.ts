// The morning after: every version that the person wrote is in the folder, or the console brings back its bytes.
import { existsSync } from 'node:fs'
import path from 'node:path'
import { messageOf } from '../../../src/shared/text/errors.ts'
import { contentOf, contentsUnder } from '../tree.ts'
import type { Desk } from './desk.ts'

export async function proveVersions(desk: Desk, run: string): Promise<void> {
  const { night, client, folder, forkFolder, person } = desk
  const missing = new Set([...person.written.keys()].filter((version) => !person.discarded.has(version)))
  night.count('person: versions', person.written.size)
  night.count(
    'person: versions that they overwrote or deleted themselves',
    person.written.size - missing.size,
  )

  function found(how: string, contents: (string | undefined)[]): void {
    const versions = contents.filter((content) => content !== undefined && missing.delete(content))
    night.count(`person: versions ${how}`, versions.length)
  }
  const note = (error: unknown): undefined => void desk.story.push(`In the morning: ${messageOf(error)}`)

  async function restoreKept(): Promise<void> {
    for (const { run: owner, folder: root } of await client.call('runs', {})) {
      for (const { path: name, hash } of await client.call('kept', { run: owner })) {
        if (missing.size === 0) return
        const before = contentsUnder(root)
        const restored = await client.call('restoreKept', { run: owner, path: name, hash }).catch(note)
        const after = contentsUnder(root)
        const overwritten = before.filter((content) => !after.includes(content))
        desk.check(
          'No version lost',
          overwritten.length === 0,
          `restoring ${name} overwrote ${overwritten.join()}`,
        )
        if (restored) found('restored from what was kept', [contentOf(path.resolve(root, restored.path))])
      }
    }
  }

  /** Moves what is in the way aside, and applies again. */
  async function apply(): Promise<void> {
    for (const isLast of [false, true]) {
      if (missing.size === 0 || !desk.awaitsApply(run)) return
      const applied = await client.call('apply', { run, unseen: true }).catch(note)
      found('brought over by apply', contentsUnder(folder))
      if (applied && !isLast) person.moveAside(applied.conflicts)
    }
  }

  found('in the folder', contentsUnder(folder))
  // A fork starts with copies, which must not hide a loss from the folder itself.
  const inFork = existsSync(forkFolder) ? contentsUnder(forkFolder) : []
  found(
    'in the folder',
    inFork.filter((version) => person.written.get(version)?.startsWith(forkFolder)),
  )
  await client.call('collect', {})
  await restoreKept()
  await apply()
  for (let toStep = desk.stateOf(run).steps.length; toStep >= 0 && missing.size > 0; toStep--) {
    await client.call('undo', { run, toStep, unseen: true }).catch(note)
    found('brought back by undo', contentsUnder(folder))
  }

  night.count('person: versions lost', missing.size)
  const lost = [...missing].map((version) => `${version.trim()} (${person.written.get(version)})`)
  desk.check('No version lost', lost.length === 0, lost.join(' '))
}
