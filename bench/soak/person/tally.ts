// Counts the faults of the person's nights, and says which are still wanted.
import type { Dice } from '../dice.ts'
import type { Night } from '../night.ts'
import type { Fault } from './faults.ts'
import type { Act } from './person.ts'

const LEAST_SHARE = { kills: 0.1, fullDisks: 0.04 }

export class Tally {
  readonly #night: Night
  readonly #wanted: number
  readonly #canFill: boolean
  #kills = 0
  #fullDisks = 0
  #faults = 0

  constructor(night: Night, wanted: number, canFill: boolean) {
    this.#night = night
    this.#wanted = wanted
    this.#canFill = canFill
  }

  get isEnough(): boolean {
    const hasFullDisks = !this.#canFill || this.#fullDisks >= this.#wanted * LEAST_SHARE.fullDisks
    return this.#faults >= this.#wanted && this.#hasKills && hasFullDisks
  }

  get #hasKills(): boolean {
    return this.#kills >= this.#wanted * LEAST_SHARE.kills
  }

  /** A kill costs a process, so there are no more than are needed. */
  nextFault(dice: Dice): Fault | undefined {
    const fault = dice.pick<Fault | undefined>(
      'kill',
      'kill',
      'kill',
      "folder's disk",
      "store's disk",
      undefined,
      undefined,
      undefined,
    )
    return (fault === 'kill' ? this.#hasKills : !this.#canFill) ? undefined : fault
  }

  kill(operation: string): void {
    this.#kills += 1
    this.#add('kills', `in ${operation}`)
  }

  fullDisk(disk: Fault, operation: string): void {
    this.#fullDisks += 1
    this.#add('full disks', `the ${disk}`, `in ${operation}`)
  }

  act({ way, place, where }: Act, operation: string): void {
    this.#add('acts', `by way: ${way}`, `by file: ${place}`, `by folder: ${where}`, `in ${operation}`)
  }

  #add(kind: string, ...details: string[]): void {
    this.#faults += 1
    if (this.#faults % 100 === 0) console.error(`${this.#faults} faults, ${this.#kills} of them kills.`)
    this.#night.count('person: faults')
    this.#night.count(`person: faults: ${kind}`)
    for (const detail of details) this.#night.count(`person: faults: ${kind}, ${detail}`)
  }
}
