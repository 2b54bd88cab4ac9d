// A model that does a job's work, behind an API that keeps failing.
import path from 'node:path'
import type { Dice } from './dice.ts'
import type { Night } from './night.ts'
import type { Call, Reply, Turn } from './stand-in.ts'

export const INPUTS = 10
export const JOURNAL = 'journal.txt'
export const COMMAND_LOG = 'commands.txt'
export const JOURNAL_END = 'END'
const FAULT_PERCENT = 14
const STEPS = 16
const STEPS_AN_ITEM = 2

const FAULTS: [name: string, reply: Reply][] = [
  ['API errors', { status: 429 }],
  ['API errors', { status: 500 }],
  ['API errors', { status: 529 }],
  ['errors in mid-stream', { fault: 'overloaded' }],
  ['cut streams', { fault: 'cut' }],
  ['cut streams', { fault: 'cut' }],
  ['stalled streams', { fault: 'stall' }],
]

export class Model {
  /** The marks of calls in replies that never arrived whole. None may take effect. */
  readonly withheld = new Set<string>()
  readonly #night: Night
  readonly #dice: Dice
  readonly #vendor: string
  readonly #steps = new Map<string | undefined, number>()
  #marks = 0

  constructor(night: Night, dice: Dice, vendor: string) {
    this.#night = night
    this.#dice = dice
    this.#vendor = vendor
  }

  reply(turn: Turn): Reply {
    const mark = `mark-${++this.#marks}`
    const fault = this.#fault(turn)
    if (fault) {
      this.withheld.add(mark)
      return { ...fault, calls: [this.#effect(mark)] }
    }
    const item = /Work on this one item only: ([\w/.-]+)/.exec(turn.raw)?.[1]
    const step = (this.#steps.get(item) ?? 0) + 1
    this.#steps.set(item, step)
    const last = item ? STEPS_AN_ITEM : STEPS
    const outputTokens = Math.min(turn.body.max_tokens, this.#dice.pick(200, 200, 200, 4000))
    if (step < last) return { calls: [this.#effect(mark), this.#chore(mark, step)], outputTokens }
    // The write is repeated, since a kill or a full disk may have lost it.
    const output = { path: `out/${item ? path.parse(item).name : 'done'}.txt`, content: mark }
    return (step - last) % 2 === 0 ? { calls: [['write_file', output]] } : { text: 'Done.' }
  }

  summary(turn: Turn): Reply {
    const fault = this.#fault(turn)
    if (!fault) this.#night.count('summaries of the history')
    return { text: 'Some of the work is done.', ...fault }
  }

  /** A broken stream is billed in full, which is the worst that a cap must allow for. */
  #fault({ body }: Turn): Reply | undefined {
    const [name, reply] = (this.#dice.chance(FAULT_PERCENT) && FAULTS[this.#dice.below(FAULTS.length)]) || []
    if (name) this.#night.count(name)
    return reply && { ...reply, outputTokens: body.max_tokens }
  }

  /** A call that leaves its mark once more each time that it runs. */
  #effect(mark: string): Call {
    const append = `echo ${mark} >> ${COMMAND_LOG}`
    return this.#dice.pick<Call>(
      ['edit_file', { path: JOURNAL, old: JOURNAL_END, new: `${mark}\n${JOURNAL_END}` }],
      ['http_request', { method: 'POST', url: `${this.#vendor}/${mark}`, body: mark }],
      ['run_command', { command: `${append}; sleep 0.2` }],
      ['run_command', { command: `setsid sleep 600 >/dev/null 2>&1 & ${append}; sleep 0.1` }],
    )
  }

  #chore(mark: string, step: number): Call {
    const spare = `spare/${this.#dice.below(INPUTS)}.txt`
    const read: Call = ['read_file', { path: `in/${step % INPUTS}.txt` }]
    return this.#dice.pick<Call>(
      read,
      read,
      read,
      read,
      ['write_file', { path: spare, content: mark.repeat(200) }],
      ['move_file', { from: spare, to: `moved/${mark}.txt` }],
      ['delete_file', { path: spare }],
      ['run_command', { command: `mkdir -p made/${mark}; chmod 600 ${spare}; mv ${spare} made/${mark}` }],
    )
  }
}
