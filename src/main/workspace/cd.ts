// Where a shell's `cd` would lead.
import { existsSync, lstatSync, realpathSync, statSync } from 'node:fs'
import { ancestorsOf } from '../../shared/log/files.ts'
import type { Cd } from '../guards/subject.ts'
import { relativeTo } from './files.ts'
import path from 'node:path'
import { ifPossible } from './real-paths.ts'

/** The files are in `root`, and commands see them at `seenAt`. The two differ in a staged run. */
export function cdWithin(root: string, seenAt: string): Cd {
  /** Throws for a link that leads nowhere, since in the sandbox it may lead somewhere. */
  function realOf(relative: string): string | undefined {
    const absolute = path.join(root, relative)
    const isThere = lstatSync(absolute, { throwIfNoEntry: false })
    return isThere ? relativeTo(root, realpathSync.native(absolute)) : relative
  }

  /** Git takes any folder with a HEAD for one, and runs the programs that a `config` beside it names. */
  const mayBeInBareRepository = (real: string): boolean =>
    real !== '' && [...ancestorsOf(real), real].some((each) => existsSync(path.join(root, each, 'HEAD')))

  const follow: Cd = (from, to) => {
    const isAbsolute = to.startsWith('/')
    if (isAbsolute && !`${to}/`.startsWith(`${seenAt}/`)) return undefined
    const names = (isAbsolute ? to.slice(seenAt.length) : `${from}/${to}`).split('/')
    const trail: string[] = []
    for (const name of names.filter((each) => each !== '' && each !== '.')) {
      // After a link, `..` has two meanings, and a shell tries both.
      if (name === '..' && (trail.length === 0 || realOf(trail.join('/')) !== trail.join('/')))
        return undefined
      if (name === '..') trail.pop()
      else trail.push(name)
      const real = realOf(trail.join('/'))
      if (real === undefined || mayBeInBareRepository(real)) return undefined
    }
    const exists = statSync([root, ...names].join('/'), { throwIfNoEntry: false })?.isDirectory() ?? false
    return { path: trail.join('/') || '.', exists }
  }

  return (from, to) => ifPossible(() => follow(from, to))
}
