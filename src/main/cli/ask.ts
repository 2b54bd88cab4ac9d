// Asks about each waiting call on the terminal. The same request may be decided elsewhere meanwhile.
import { createInterface } from 'node:readline/promises'
import { Refusal } from '../../shared/text/errors.ts'
import { type Approval, approvalsOf } from '../../shared/views/summary.ts'
import { decide } from '../runs/control.ts'
import type { Host, LiveRun } from '../runs/host.ts'
import { STOPPED } from '../runs/operator.ts'
import { say, warn } from './output.ts'
import { approvalText } from './wording.ts'

/** Keys pressed before the question was on the screen were not an answer to it. */
const TYPE_AHEAD_MS = 300

export function askOnTerminal(host: Host, run: LiveRun): void {
  let current: { id: string; settled: AbortController } | undefined

  async function ask(approval: Approval, signal: AbortSignal): Promise<void> {
    say(`\n${approvalText(approval)}`)
    const terminal = createInterface({ input: process.stdin, output: process.stdout })
    terminal.on('SIGINT', () => run.halt(STOPPED))
    signal.addEventListener('abort', () => terminal.close())
    try {
      await host.clock.pause(TYPE_AHEAD_MS, signal)
      terminal.write(null, { ctrl: true, name: 'u' })
      const choices = approval.like ? ['yes', 'no', 'like'] : ['yes', 'no']
      let answer: string | undefined
      while (!answer) {
        const typed = (await terminal.question(`Approve? (${choices.join(', ')}) `, { signal }))
          .trim()
          .toLowerCase()
        answer = choices.find((choice) => typed !== '' && choice.startsWith(typed))
      }
      if (answer !== 'no') decide(host, approval.id, answer === 'yes' ? 'approve' : 'allow_like')
      else
        decide(
          host,
          approval.id,
          'deny',
          await terminal.question('Why not? (for the model; may be empty) ', { signal }),
        )
    } catch (error) {
      if (error instanceof Refusal) warn(error.message)
      else if (!signal.aborted) warn(`Still waiting: nightdesk approve ${approval.id}`)
    } finally {
      terminal.close()
    }
  }

  run.journal.onEvent(() => {
    const waiting = approvalsOf(run.journal.state)
    if (waiting.some(({ id }) => id === current?.id)) return
    current?.settled.abort()
    const [next] = waiting
    current = next && { id: next.id, settled: new AbortController() }
    if (next && current) void ask(next, current.settled.signal)
  })
}
