// Small nights with a person in them, one after another, until there have been enough faults.
import { mkdirSync } from 'node:fs'
import path from 'node:path'
import { messageOf } from '../../../src/shared/text/errors.ts'
import { mountDisk } from '../disk.ts'
import type { Night } from '../night.ts'
import { Desk, type Disks } from './desk.ts'
import { Shift } from './shift.ts'
import { Tally } from './tally.ts'

const SIZES = { folder: '1m', store: '12m' }

interface Options {
  faults: number
  lanes: number
  canFill: boolean
}

function disksAt(lane: string, canFill: boolean): Disks {
  const disks = { folder: path.join(lane, 'work'), store: path.join(lane, 'store') }
  for (const name of ['folder', 'store'] as const) {
    mkdirSync(disks[name], { recursive: true })
    if (canFill) mountDisk(disks[name], SIZES[name])
  }
  return disks
}

export async function soakWithPerson(night: Night, { faults, lanes, canFill }: Options): Promise<void> {
  // The product runs in this process too, and must find no real key, address or home.
  for (const name of Object.keys(process.env)) if (name !== 'PATH') Reflect.deleteProperty(process.env, name)
  process.env.HOME = path.join(night.root, 'user')
  const tally = new Tally(night, faults, canFill)
  let started = 0

  async function work(disks: Disks): Promise<void> {
    while (!tally.isEnough) {
      const desk = new Desk(night, disks, started++)
      night.count('person: nights')
      await new Shift(desk, tally)
        .work()
        .catch((error: unknown) => desk.check('No crash, hang or bad request', false, messageOf(error)))
      await desk.close()
    }
  }
  await Promise.all(
    Array.from({ length: lanes }, (_, lane) => work(disksAt(path.join(night.root, `lane-${lane}`), canFill))),
  )
}
