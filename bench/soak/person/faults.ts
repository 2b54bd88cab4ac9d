// One operation, with the person at work beside it, and perhaps a kill or a full disk.
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '../../../src/shared/text/errors.ts'
import { fillWithBallast } from '../disk.ts'
import { isRunning, processesUnder } from '../processes.ts'
import { foldersUnder } from '../tree.ts'
import type { Desk } from './desk.ts'
import { watchMoments } from './moments.js'
import type { Tally } from './tally.ts'

const TRIPWIRE = new URL('tripwire.js', import.meta.url).href
const PAGE_BYTES = 4096
const LATE_MS = 40
const STRAYS = { looks: 50, everyMs: 50 }

/** About how many moments each has, and at what percentage of them the person acts. */
const PACES = {
  run: { moments: 24, percent: 35, acts: 8 },
  resume: { moments: 10, percent: 35, acts: 5 },
  apply: { moments: 12, percent: 30, acts: 4 },
  undo: { moments: 12, percent: 30, acts: 4 },
  fork: { moments: 20, percent: 15, acts: 3 },
}

export type Fault = 'kill' | "folder's disk" | "store's disk"

export interface Operation {
  name: keyof typeof PACES
  /** For the command line, which is what gets killed. */
  args: string[]
  /** The same in this process. */
  call(): Promise<unknown>
}

export interface Outcome {
  /** A kill or a full disk came before it ended. */
  wasStruck: boolean
  failure?: string
}

function watchedFolders({ home, disks, person }: Desk): string[] {
  return [home, ...foldersUnder(disks.folder), ...(person.copy ? foldersUnder(person.copy) : [])]
}

/** Returns the function that sends the person away again. */
function letPersonWork(desk: Desk, tally: Tally, { name }: Operation, isAtWork: () => boolean): () => void {
  const { dice, person, story } = desk
  let left = PACES[name].acts
  function act(): void {
    const done = left > 0 && isAtWork() && person.act()
    if (!done) return
    left -= 1
    story.push(`  ${done.way}: ${done.file}`)
    if (isAtWork()) tally.act(done, name)
  }
  const stop = watchMoments(watchedFolders(desk), () => {
    if (!dice.chance(PACES[name].percent)) return
    // A command or a check writes nothing while it sleeps, so some acts come late.
    if (dice.chance(50)) setTimeout(act, dice.below(LATE_MS))
    else act()
  })
  return () => {
    left = 0
    stop()
  }
}

async function underKill(desk: Desk, tally: Tally, operation: Operation): Promise<Outcome> {
  const { night, dice, home, disks } = desk
  const plan = { folders: watchedFolders(desk), moments: 1 + dice.below(PACES[operation.name].moments) }
  const variables = {
    NIGHTDESK_HOME: home,
    NODE_OPTIONS: `--import=${TRIPWIRE}`,
    SOAK_KILL: JSON.stringify(plan),
  }
  const { child, exit } = night.startWith(variables, operation.args)
  const dismiss = letPersonWork(desk, tally, operation, () => isRunning(child))
  const { code, stderr } = await exit
  dismiss()
  if (code !== null) return { wasStruck: false, failure: code === 1 || code === 2 ? stderr : undefined }
  tally.kill(operation.name)
  // A command that is still dying could write while the folder is being compared.
  const looks = operation.name === 'undo' || operation.name === 'apply' ? 0 : STRAYS.looks
  for (let look = 0; look < looks && processesUnder(path.dirname(disks.folder)).length > 0; look++)
    await sleep(STRAYS.everyMs)
  return { wasStruck: true }
}

async function inProcess(desk: Desk, tally: Tally, operation: Operation, fault?: Fault): Promise<Outcome> {
  const { dice, disks } = desk
  let makeRoom: (() => void) | undefined
  let moments = dice.below(PACES[operation.name].moments)
  const stop = watchMoments(fault ? watchedFolders(desk) : [], () => {
    if (!fault || moments-- !== 0) return
    makeRoom = fillWithBallast(
      fault === "store's disk" ? disks.store : disks.folder,
      dice.pick(0, 0, 1, 3) * PAGE_BYTES,
    )
    desk.story.push(`  the ${fault} is full`)
    tally.fullDisk(fault, operation.name)
  })
  const dismiss = letPersonWork(desk, tally, operation, () => true)
  const failure = await operation.call().then(() => undefined, messageOf)
  dismiss()
  stop()
  makeRoom?.()
  return { wasStruck: makeRoom !== undefined, failure }
}

export async function perform(
  desk: Desk,
  tally: Tally,
  operation: Operation,
  fault?: Fault,
): Promise<Outcome> {
  desk.story.push(operation.args.join(' '))
  const outcome = await (fault === 'kill'
    ? underKill(desk, tally, operation)
    : inProcess(desk, tally, operation, fault))
  if (fault === 'kill' && outcome.wasStruck) desk.story.push('  killed')
  if (outcome.failure !== undefined) desk.story.push(`  failed: ${outcome.failure.trim()}`)
  return outcome
}
