// The commands that outlive their calls. The log says which are running, and while any is, every change to the
// folder that no mount rules out is the run's. So one's end is recorded only after the snapshot that follows it.
import pLimit from 'p-limit'
import { GUEST_ID, WENT_WITH_RUN } from '../../shared/log/background.ts'
import { latestStepOf } from '../../shared/log/files.ts'
import type { CallState } from '../../shared/log/loop-state.ts'
import { inBackground, outputId } from '../../shared/log/selectors.ts'
import { clip } from '../../shared/text/format.ts'
import { SECOND } from '../../shared/text/units.ts'
import { type Breach, type Loop, placeOf } from './ports.ts'
import { Printout } from './printout.ts'
import { Restartable } from './restartable.ts'
import { type BackgroundWork, type InBackground, ToolFailure } from './tool.ts'

const MAX_IN_BACKGROUND = 5
/** Output is logged less often as a command grows older, so that a night of it makes a few hundred events. */
const LOGGING = { leastMs: SECOND / 2, shareOfAge: 0.02 }
/** One save is several changes. */
const SETTLE_MS = 100

export interface Running {
  id: string
  /** The one that started it. */
  loop: Loop
  printout: Printout
  controller: AbortController
  /** Set if it was stopped. */
  end?: Breach
  /** The model learns of its end from a call, and needs no notice. */
  isKnown?: true
  process: Restartable
  /** Those on which it was last seen to listen. */
  ports: number[]
  /** Its end is in the log. */
  recorded: Promise<void>
  /** How often the run had waited when its output was last read. */
  waits: number
}

const snapshot = ({ folderTurn, snapshots }: Loop): Promise<void> => folderTurn(() => snapshots.catchUp())

export class Background {
  /** Nothing awaits the logging, so its failure has to end the run from here. */
  readonly #fail: (error: unknown) => void
  readonly #running = new Map<string, Running>()
  readonly #inOrder = pLimit(1)
  #stopGuarding: (() => void) | undefined
  #cancelLook: (() => void) | undefined

  constructor(fail: (error: unknown) => void) {
    this.#fail = fail
  }

  /** What a call can do with them. */
  for(loop: Loop, call: CallState): InBackground {
    return {
      start: (work) => this.#start(loop, call, work),
      read: (id) => this.#read(id),
      awaitEnd: (id) => this.#awaitEnd(id),
      stop: async (id) => {
        await Promise.all([this.#awaitEnd(id), this.#stop(id, 'It was stopped.')])
      },
    }
  }

  /** Oldest first. */
  all(): Running[] {
    return [...this.#running.values()]
  }

  /** Logs the lines that it has printed so far. */
  flush({ loop, id, printout }: Running): Promise<void> {
    return this.#log(loop, id, printout)
  }

  /** Records what they have changed since the last snapshot. */
  async catchUp(): Promise<void> {
    const [first] = this.#running.values()
    if (first) await snapshot(first.loop)
    for (const { end, recorded } of this.#running.values()) if (end) await recorded
  }

  /** A guest agent's process, which may change the folder at any time too. Resolves with why it was stopped, if it was. */
  async host(loop: Loop, name: string, work: BackgroundWork): Promise<Breach | undefined> {
    // What has changed until now is a person's.
    await (
      await loop.snapshots.begin('folder', latestStepOf(loop.journal.state))
    )()
    loop.journal.record({ type: 'guest.started', name })
    const one = this.#run(loop, GUEST_ID, work)
    await one.recorded
    return one.end
  }

  /** For every ending. The last snapshot has been taken when it returns. */
  async end(): Promise<void> {
    await Promise.all([...this.#running.keys()].map((id) => this.#stop(id, WENT_WITH_RUN)))
  }

  #start(loop: Loop, call: CallState, work: BackgroundWork): string {
    const { journal } = loop
    if (loop.halter.ending) throw new ToolFailure('The command was stopped.')
    const others = inBackground(journal.state).map(({ id, command }) => `output:${id} (${clip(command, 60)})`)
    if (others.length >= MAX_IN_BACKGROUND)
      throw new ToolFailure(
        `At most ${MAX_IN_BACKGROUND} commands run in the background. Stop one first: ${others.join(', ')}.`,
      )
    const id = outputId(call.step, call.index)
    journal.record({ type: 'background.started', ...placeOf(loop, call) })
    this.#run(loop, id, work)
    return id
  }

  #run(loop: Loop, id: string, work: BackgroundWork): Running {
    const { journal, snapshots, redactor } = loop
    const [printout, controller] = [new Printout(redactor), new AbortController()]
    const process = new Restartable(work, controller.signal, (text) => printout.add(text))
    const recorded = this.#follow(loop, id, printout, process.exited).catch(this.#fail)
    const one = { id, loop, printout, controller, process, ports: [], recorded, waits: journal.state.waits }
    this.#running.set(id, one)
    this.#stopGuarding ??= snapshots.guardBackground({
      halt: (breach) => this.#halt(breach),
      onTouch: () => this.#lookSoon(loop),
    })
    return one
  }

  async #follow(
    loop: Loop,
    id: string,
    printout: Printout,
    exited: ReturnType<BackgroundWork>,
  ): Promise<void> {
    const { journal, redactor } = loop
    const stopLogging = this.#keepLogging(loop, id, printout)
    try {
      const fault = await exited.finally(stopLogging)
      await this.#log(loop, id, printout, true)
      await snapshot(loop)
      const { end, isKnown } = this.#running.get(id) ?? {}
      const how = await redactor.redact(end?.how ?? fault ?? 'The command ended with exit code 0.')
      const hasFailed = end ? end.isTrespass : fault === undefined ? undefined : true
      journal.record({ type: 'background.ended', id, ...end, how, hasFailed, isKnown })
    } finally {
      this.#running.delete(id)
      if (this.#running.size === 0) this.#unguard()
    }
  }

  #keepLogging(loop: Loop, id: string, printout: Printout): () => void {
    const { clock } = loop
    const began = clock.awakeMs()
    const tick = (): void => {
      if (printout.isFull) return
      this.#log(loop, id, printout).catch(this.#fail)
      cancel = clock.after(Math.max(LOGGING.leastMs, (clock.awakeMs() - began) * LOGGING.shareOfAge), tick)
    }
    let cancel = clock.after(LOGGING.leastMs, tick)
    return () => cancel()
  }

  #log({ journal }: Loop, id: string, printout: Printout, isLast = false): Promise<void> {
    return this.#inOrder(async () => {
      const text = await printout.take(isLast)
      if (text) journal.record({ type: 'background.printed', id, text })
    })
  }

  async #read(id: string): ReturnType<InBackground['read']> {
    const one = this.#running.get(id)
    if (!one) return { unfinished: '', isAfterWait: false }
    const { waits } = one.loop.journal.state
    const isAfterWait = waits > one.waits
    one.waits = waits
    await this.flush(one)
    return { unfinished: await one.printout.unfinished(), isAfterWait }
  }

  async #awaitEnd(id: string): Promise<void> {
    const one = this.#running.get(id)
    if (one) await Object.assign(one, { isKnown: true }).recorded
  }

  async #stop(id: string, how: string): Promise<void> {
    const one = this.#running.get(id)
    if (!one) return
    one.end ??= { how }
    one.controller.abort()
    await one.recorded
  }

  /** The snapshots call this in the middle of one, so it must not wait for another. */
  async #halt(breach: Breach): Promise<void> {
    const all = this.all()
    for (const one of all) {
      if (!one.end || breach.isTrespass) one.end = breach
      one.controller.abort()
    }
    await Promise.allSettled(all.map(({ process }) => process.exited))
  }

  #lookSoon({ clock }: Loop): void {
    this.#cancelLook ??= clock.after(SETTLE_MS, () => {
      this.#cancelLook = undefined
      this.catchUp().catch(this.#fail)
    })
  }

  #unguard(): void {
    this.#stopGuarding?.()
    this.#cancelLook?.()
    this.#stopGuarding = this.#cancelLook = undefined
  }
}
