// One night with a person in it: a run, its apply, a fork and an undo, each tried until it is finished.
import { existsSync, mkdirSync, renameSync } from 'node:fs'
import path from 'node:path'
import type { Summary } from '../../../src/shared/views/summary.ts'
import { treeOf } from '../tree.ts'
import type { Desk } from './desk.ts'
import { type Operation, type Outcome, perform } from './faults.ts'
import { BYSTANDER, modelsWorkIn } from './folder.ts'
import type { Tally } from './tally.ts'
import { proveMountsKept, proveReadingChangesNothing } from './truth.ts'
import { proveVersions } from './versions.ts'

const FINISHED = 'A second try finishes the job'
const FAULTY_TRIES = 2

const isCutShort = ({ reason }: Summary): boolean => reason === 'interrupted' || reason === 'error'

export class Shift {
  readonly #desk: Desk
  readonly #tally: Tally

  constructor(desk: Desk, tally: Tally) {
    this.#desk = desk
    this.#tally = tally
  }

  async work(): Promise<void> {
    const desk = this.#desk
    const { dice } = desk
    const run = await this.#run()
    if (!run) return
    // Some copies are left waiting, so that the undo works on the copy.
    if (desk.awaitsApply(run) && (desk.stateOf(run).restoring || dice.chance(85))) await this.#apply(run)
    if (dice.chance(40)) await this.#fork(run)
    if (dice.chance(85)) await this.#undo(run, 0)
    if (dice.chance(25)) await this.#undo(run, desk.stateOf(run).steps.length)
    await proveReadingChangesNothing(desk, run)
    await proveVersions(desk, run)
    const verdict = await desk.client.call('verify', { run })
    desk.check('No chain broken', verdict.ok, JSON.stringify(verdict))
  }

  /** `next` is asked before each try, and gives nothing once there is no more to do. */
  async #untilFinished(next: () => Operation | undefined): Promise<void> {
    const desk = this.#desk
    let last: Outcome | undefined
    for (let tries = 0; !last || last.wasStruck; tries++) {
      const operation = next()
      if (!operation) return
      last = await perform(
        desk,
        this.#tally,
        operation,
        tries < FAULTY_TRIES ? this.#tally.nextFault(desk.dice) : undefined,
      )
      await this.#lookAround(last)
      if (!last.wasStruck && !this.#isRightlyRefused(operation, last))
        desk.check(FINISHED, last.failure === undefined, `${operation.name}: ${last.failure}`)
    }
  }

  /** A fork takes only an empty folder. */
  #isRightlyRefused({ name }: Operation, { failure }: Outcome): boolean {
    return (
      name === 'fork' &&
      /empty|mine\.txt/.test(failure ?? '') &&
      existsSync(path.join(this.#desk.forkFolder, 'mine.txt'))
    )
  }

  async #lookAround({ wasStruck }: Outcome): Promise<void> {
    const desk = this.#desk
    const { dice, person, story } = desk
    const run = desk.runIn(desk.folder)?.run
    person.copy = run && desk.copyOf(run)
    // These land while Nightdesk is at rest, so they are not counted as faults.
    for (let acts = dice.below(3); acts > 0; acts--) {
      const act = person.act()
      if (act) story.push(`At rest, ${act.way}: ${act.file}`)
    }
    // Reading may settle what a crash left, so sometimes the next try has to do without it.
    if (run && dice.chance(wasStruck ? 70 : 20)) await proveReadingChangesNothing(desk, run)
    proveMountsKept(desk)
  }

  #resumption({ run }: Summary): Operation {
    const { client } = this.#desk
    return {
      name: 'resume',
      args: ['resume', run],
      call: async () => client.held((await client.call('resume', { run, limits: {} })).run).done,
    }
  }

  async #run(): Promise<string | undefined> {
    const desk = this.#desk
    const { client, folder, taskFile } = desk
    const isApplying = ({ run }: Summary): boolean =>
      Boolean(desk.stateOf(run).restoring ?? desk.stateOf(run).unapplied)
    await this.#untilFinished(() => {
      const summary = desk.runIn(folder)
      if (summary) return isCutShort(summary) && !isApplying(summary) ? this.#resumption(summary) : undefined
      return {
        name: 'run',
        args: ['run', taskFile],
        async call() {
          const { run } = await client.call('startTask', { path: taskFile })
          desk.person.copy = desk.copyOf(run)
          await client.held(run).done
        },
      }
    })
    const summary = desk.runIn(folder)
    if (!summary) return undefined
    desk.story.push(`Ended ${summary.reason}: ${summary.detail}`)
    desk.night.count(`person: nights whose run ended ${summary.reason}`)
    desk.check(FINISHED, !isCutShort(summary) || isApplying(summary), `the run: ${summary.detail}`)
    return summary.run
  }

  async #apply(run: string): Promise<void> {
    const desk = this.#desk
    const wanted = modelsWorkIn(desk.copyOf(run) ?? desk.folder)
    await this.#untilFinished(() =>
      desk.awaitsApply(run)
        ? {
            name: 'apply',
            args: ['apply', run],
            call: () => desk.client.call('apply', { run, unseen: true }),
          }
        : undefined,
    )
    // Removals wait while a file that the run wrote is in conflict, so the way has to be cleared.
    for (let tries = 0; tries < 2 && desk.awaitsApply(run); tries++) {
      const { conflicts } = await desk.client.call('apply', { run, unseen: true })
      desk.person.moveAside(conflicts)
      desk.story.push(
        `Applied again, and moved aside: ${conflicts.map((each) => `${each.path} (${each.why})`).join(', ')}`,
      )
    }
    desk.person.copy = desk.copyOf(run)
    desk.check(FINISHED, !desk.awaitsApply(run), 'apply still has conflicts, with the way cleared')
    this.#proveFinished('apply', desk.folder, wanted)
  }

  async #undo(run: string, toStep: number): Promise<void> {
    const desk = this.#desk
    await this.#untilFinished(() => ({
      name: 'undo',
      args: ['undo', run, '--to-step', String(toStep)],
      call: () => desk.client.call('undo', { run, toStep, unseen: true }),
    }))
    if (toStep === 0) this.#proveFinished('undo', desk.stateOf(run).staging?.folder ?? desk.folder, [])
  }

  async #fork(run: string): Promise<void> {
    const desk = this.#desk
    const { client, person, forkFolder: folder } = desk
    const atStep = desk.stateOf(run).steps.length
    const mine = path.join(folder, 'mine.txt')
    const fork: Operation = {
      name: 'fork',
      args: ['fork', run, '--at-step', String(atStep), '--folder', folder],
      call: async () => client.held((await client.call('fork', { run, atStep, folder })).run).done,
    }
    const next = (): Operation | undefined => {
      const summary = desk.runIn(folder)
      if (!summary) return fork
      return isCutShort(summary) ? this.#resumption(summary) : undefined
    }
    mkdirSync(folder)
    person.fork = folder
    await this.#untilFinished(next)
    person.fork = undefined
    if (!desk.runIn(folder) && existsSync(mine)) {
      renameSync(mine, path.join(desk.folder, 'from-fork.txt'))
      await this.#untilFinished(next)
    }
    const isWhole = desk.runIn(folder) !== undefined && existsSync(path.join(folder, BYSTANDER))
    desk.check(FINISHED, isWhole, 'the fork has no run, or lacks files')
  }

  #proveFinished(name: string, folder: string, wanted: string[]): void {
    const found = modelsWorkIn(folder).join(', ')
    this.#desk.check(
      FINISHED,
      found === wanted.join(', '),
      `${name} left [${found}] and not [${wanted.join(', ')}]`,
    )
    const litter = treeOf(folder).match(/^\S*\.nightdesk-restoring\S*/m)
    this.#desk.check(FINISHED, !litter, `${name} left ${litter?.[0]}`)
  }
}
