// One night's store and folder, each on a disk of its own, and the console that works on them.
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs'
import path from 'node:path'
import { Client } from '../../../src/main/api/client.ts'
import { type Host, openHost } from '../../../src/main/runs/host.ts'
import { openStore } from '../../../src/main/store/store.ts'
import type { RunState } from '../../../src/shared/log/state.ts'
import type { Summary } from '../../../src/shared/views/summary.ts'
import { Dice } from '../dice.ts'
import type { Claim, Night } from '../night.ts'
import { type Kind, writeTask } from './folder.ts'
import { Person } from './person.ts'

export interface Disks {
  folder: string
  store: string
}

export class Desk {
  readonly night: Night
  readonly disks: Disks
  readonly dice: Dice
  readonly home: string
  readonly folder: string
  readonly forkFolder: string
  readonly taskFile: string
  readonly client: Client
  readonly person: Person
  /** What happened, in order, to be shown with the first failure. */
  readonly story: string[] = []
  readonly #name: string
  readonly #host: Host

  /** The kinds come in turn, so that a short soak has them all. */
  constructor(night: Night, disks: Disks, number: number) {
    const kind: Kind = { isStaged: number % 2 === 1, hasCheck: number % 4 < 2 }
    this.night = night
    this.disks = disks
    this.#name = `night ${number}`
    this.dice = new Dice(`${night.seed} ${this.#name}`)
    this.home = path.join(disks.store, 'data')
    this.folder = path.join(disks.folder, 'folder')
    this.forkFolder = path.join(disks.folder, 'fork')
    this.taskFile = writeTask(path.join(night.root, `night-${number}`), this.folder, kind)
    this.person = new Person(new Dice(`${night.seed} person ${number}`), this.folder, kind)
    mkdirSync(this.home)
    this.#host = openHost(openStore(this.home))
    this.client = new Client(this.#host)
  }

  check(claim: Claim, holds: boolean, failure: string): void {
    const line = `${this.#name}: ${failure}`
    this.night.check(claim, holds, line)
    if (!holds) console.error([`BROKEN in ${line}`, ...this.story.splice(0)].join('\n        '))
  }

  /** Unlike `runs`, it leaves what a crash left unsettled. */
  runIn(folder: string): Summary | undefined {
    return this.#host.reader.cards().find((run) => run.folder === folder)
  }

  stateOf(run: string): RunState {
    return this.#host.reader.state(run)
  }

  awaitsApply(run: string): boolean {
    const { staging, unapplied } = this.stateOf(run)
    return Boolean(staging ?? unapplied)
  }

  copyOf(run: string): string | undefined {
    const { staging, unapplied } = this.stateOf(run)
    const copy = (staging ?? unapplied)?.folder
    return copy && existsSync(copy) ? copy : undefined
  }

  async close(): Promise<void> {
    await this.client.close()
    for (const disk of [this.disks.folder, this.disks.store])
      for (const name of readdirSync(disk)) rmSync(path.join(disk, name), { recursive: true, force: true })
  }
}
