// What was found in each folder, for as long as the folder's own status proves that it holds the same names.
import { statSync, statfsSync } from 'node:fs'
import { ifPossible } from './real-paths.ts'
import { type Stamp, isStamped, settledStampOf } from './stamps.ts'

/**
 * Linux's numbers for the file systems that date a folder whenever a name in it comes or goes. FAT, network
 * drives and FUSE need not, so there, and on other systems, a folder is listed every time.
 */
const DATING = new Set(
  Object.values({ ext: 0xef53, xfs: 0x58465342, btrfs: 0x9123683e, zfs: 0x2fc12fc1, tmpfs: 0x01021994 }),
)

type Place = string | Buffer

export class Listings<Listing> {
  readonly #placeOf: (folder: string) => Place
  readonly #kept = new Map<string, { stamp: Stamp; listing: Listing }>()
  /** Remembered, since a network drive is slow to say what it is. */
  readonly #otherDevices = new Set<number>()

  constructor(placeOf: (folder: string) => Place) {
    this.#placeOf = placeOf
  }

  /** Those that `get` may have an answer for. */
  folders(): string[] {
    return [...this.#kept.keys()]
  }

  /** Undefined unless it is still true. */
  get(folder: string): Listing | undefined {
    const kept = this.#kept.get(folder)
    if (kept && this.#holds(folder, kept.stamp)) return kept.listing
    this.#kept.delete(folder)
    return undefined
  }

  /** Call it before listing the folder, and its result with what was found. */
  keeper(folder: string): (listing: Listing) => Listing {
    const stamp = process.platform === 'linux' && ifPossible(() => this.#stampOf(this.#placeOf(folder)))
    return (listing) => {
      // Otherwise another folder may have been listed, which had taken this one's place.
      if (stamp && this.#holds(folder, stamp)) this.#kept.set(folder, { stamp, listing })
      return listing
    }
  }

  keepOnly(folders: { has(folder: string): boolean }): void {
    for (const folder of this.#kept.keys()) if (!folders.has(folder)) this.#kept.delete(folder)
  }

  #holds(folder: string, stamp: Stamp): boolean {
    return ifPossible(() => isStamped(statSync(this.#placeOf(folder)), stamp)) ?? false
  }

  #stampOf(place: Place): Stamp | undefined {
    const stats = statSync(place)
    if (!this.#otherDevices.has(stats.dev) && DATING.has(statfsSync(place).type)) return settledStampOf(stats)
    this.#otherDevices.add(stats.dev)
    return undefined
  }
}
