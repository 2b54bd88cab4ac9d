// Someone who goes on working in the folder, and remembers every version that they wrote.
import { existsSync, lstatSync, mkdirSync, renameSync, rmSync, unlinkSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import type { Conflict } from '../../../src/shared/log/files.ts'
import { codeOf } from '../../../src/shared/text/errors.ts'
import type { Dice } from '../dice.ts'
import { contentOf } from '../tree.ts'
import { FIRST_FILES, type Kind, PLACES, PROTECTED_FILE, type Place, TAKEN } from './folder.ts'

/** A person meets these too: the disk is full, or the folder has just gone. */
const MISHAPS = new Set(['ENOSPC', 'ENOENT'])

type Way = 'saves in place' | 'saves by rename' | 'renames' | 'deletions'

export interface Act {
  way: Way
  place: Place
  where: 'folder' | 'staged copy' | 'fork'
  file: string
}

export class Person {
  /** Each version's text, which is unique, and the file that it was written to. */
  readonly written = new Map<string, string>()
  /** The versions that they overwrote or deleted themselves. */
  readonly discarded = new Set<string>()
  /** How they left each file under a read-only mount. Undefined if they took it away. */
  readonly leftUnderMounts = new Map<string, string | undefined>()
  /** They make no new file that matches a protected pattern, so no strike can be put down to them. */
  readonly isCareful: boolean
  copy: string | undefined
  fork: string | undefined
  readonly #dice: Dice
  readonly #folder: string
  readonly #mounted: Set<string>
  readonly #editedInCopy = new Set<string>()
  #movedAside = 0

  constructor(dice: Dice, folder: string, { hasCheck }: Kind) {
    this.#dice = dice
    this.#folder = folder
    this.isCareful = dice.chance(50)
    this.#mounted = new Set([
      ...PLACES['in a protected folder'],
      PROTECTED_FILE,
      ...(hasCheck ? PLACES['under test/'] : []),
    ])
    for (const name of FIRST_FILES) {
      mkdirSync(path.dirname(path.join(folder, name)), { recursive: true })
      this.#save(path.join(folder, name), 'saves in place')
      this.#remember(folder, name)
    }
  }

  /** Undefined if nothing came of it. */
  act(): Act | undefined {
    const dice = this.#dice
    if (this.fork && dice.chance(30)) {
      const file = path.join(this.fork, 'mine.txt')
      const way = 'saves in place'
      return attempt(() => this.#save(file, way)) ? { way, place: 'plain', where: 'fork', file } : undefined
    }
    const root = this.copy && dice.chance(50) ? this.copy : this.#folder
    const [place, name] = this.#choose()
    const [, newName] = this.#choose()
    const [file, target] = [path.join(root, name), path.join(root, newName)]
    const way = existsSync(file)
      ? dice.pick<Way>(
          'saves in place',
          'saves in place',
          'saves by rename',
          'saves by rename',
          'renames',
          'deletions',
        )
      : dice.pick<Way>('saves in place', 'saves by rename')
    const names = way === 'renames' ? [name, newName] : [name]
    // Once it has gone, no mount covers its name.
    if (names.includes(PROTECTED_FILE) && !existsSync(path.join(root, PROTECTED_FILE))) return undefined
    if (way === 'renames' && existsSync(target)) return undefined

    const isDone = attempt(() => {
      if (way === 'renames') renameSync(file, target)
      else if (way === 'deletions') this.#discarding(file, () => unlinkSync(file))
      else this.#save(file, way)
    })
    for (const touched of names) this.#remember(root, touched)
    return isDone ? { way, place, where: root === this.#folder ? 'folder' : 'staged copy', file } : undefined
  }

  /** Does as a conflict advises. */
  moveAside(conflicts: Conflict[]): void {
    for (const { path: name, why } of conflicts) {
      const file = path.join(this.#folder, name)
      const newName = /renamed or moved it to (.+)/.exec(why)?.[1]
      if (newName) {
        renameSync(path.join(this.#folder, newName), file)
        for (const touched of [name, newName]) this.#remember(this.#folder, touched)
        continue
      }
      // What waits only for another file is not in the way.
      if (TAKEN.includes(name) || !lstatSync(file, { throwIfNoEntry: false })?.isFile()) continue
      renameSync(file, `${file}.aside-${this.#movedAside++}`)
      this.#remember(this.#folder, name)
    }
  }

  #choose(): [Place, string] {
    const place = this.#dice.pick<Place>(
      'plain',
      'shared',
      'shared',
      'shared',
      'in a protected folder',
      'a protected file',
      'under test/',
      this.isCareful ? 'in a protected folder' : 'matching a protected pattern',
    )
    const [first = '', ...others] = PLACES[place]
    return [place, this.#dice.pick(first, ...others)]
  }

  #save(file: string, way: Way): void {
    const version = `Version ${this.written.size + 1}, by the person.\n`
    const swap = `${file}.swp`
    try {
      if (way === 'saves by rename') writeFileSync(swap, version)
      this.#discarding(file, () =>
        way === 'saves by rename' ? renameSync(swap, file) : writeFileSync(file, version),
      )
      this.written.set(version, file)
    } finally {
      rmSync(swap, { force: true })
    }
  }

  /** Only what the file held at that moment is theirs to have lost. A save that fails may still have emptied it. */
  #discarding(file: string, change: () => void): void {
    const before = contentOf(file)
    try {
      change()
    } finally {
      if (before !== undefined && contentOf(file) !== before) this.discarded.add(before)
    }
  }

  #remember(root: string, name: string): void {
    if (!this.#mounted.has(name)) return
    const file = path.join(root, name)
    this.leftUnderMounts.set(file, contentOf(file))
    if (root !== this.#folder) this.#editedInCopy.add(name)
    // An apply may rightly bring the copy's version over.
    if (this.#editedInCopy.has(name)) this.leftUnderMounts.delete(path.join(this.#folder, name))
  }
}

function attempt(work: () => void): boolean {
  try {
    work()
    return true
  } catch (error) {
    if (MISHAPS.has(codeOf(error) ?? '')) return false
    throw error
  }
}
