// Asks about each waiting call on the terminal. The same request may be decided elsewhere meanwhile.
import { createInterface } from 'node:readline/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Question } from '../../shared/log/events.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { type Approval, approvalsOf } from '../../shared/views/summary.ts'
import { client } from './command.ts'
import { say, warn } from './output.ts'
import { approvalText } from './wording.ts'
import type { HeldRun } from '../api/client.ts'

/** Keys pressed before the question was on the screen were not an answer to it. */
const TYPE_AHEAD_MS = 300

type Prompt = (text: string) => Promise<string>

async function askForDecision({ id, like }: Approval, prompt: Prompt): Promise<void> {
  const choices = like ? ['yes', 'no', 'like'] : ['yes', 'no']
  let answer: string | undefined
  while (!answer) {
    const typed = (await prompt(`Approve? (${choices.join(', ')}) `)).toLowerCase()
    answer = choices.find((choice) => typed !== '' && choice.startsWith(typed))
  }
  const why = answer === 'no' ? await prompt('Why not? (for the model; may be empty) ') : undefined
  const choice = answer === 'no' ? 'deny' : answer === 'yes' ? 'approve' : 'allow_like'
  await client.call('decide', { id, choice, why })
}

/** A choice is picked as `#2`, since a bare number may well be the answer. */
async function askForAnswer(id: string, { choices }: Question, prompt: Prompt): Promise<void> {
  const picks = new Map(choices.map((choice, index) => [`#${index + 1}`, choice]))
  const hint = [...picks.keys(), 'your own words'].join(', ')
  let text = ''
  while (!text || (/^#\d$/.test(text) && picks.size > 0 && !picks.has(text)))
    text = await prompt(`Answer (${hint}, or - to decline): `)
  if (text === '-') await client.call('decide', { id, choice: 'deny' })
  else await client.call('answer', { id, text: picks.get(text) ?? text })
}

export function askOnTerminal(run: HeldRun): void {
  let current: { id: string; settled: AbortController } | undefined

  async function ask(approval: Approval, signal: AbortSignal): Promise<void> {
    say(`\n${approvalText(approval)}`)
    const terminal = createInterface({ input: process.stdin, output: process.stdout })
    terminal.on('SIGINT', () => run.halt())
    signal.addEventListener('abort', () => terminal.close())
    try {
      await sleep(TYPE_AHEAD_MS, undefined, { signal })
      terminal.write(null, { ctrl: true, name: 'u' })
      const prompt: Prompt = async (text) => (await terminal.question(text, { signal })).trim()
      await (approval.question
        ? askForAnswer(approval.id, approval.question, prompt)
        : askForDecision(approval, prompt))
    } catch (error) {
      if (error instanceof Refusal) warn(error.message)
      else if (!signal.aborted)
        warn(`Still waiting: nightdesk ${approval.question ? 'answer' : 'approve'} ${approval.id}`)
    } finally {
      terminal.close()
    }
  }

  run.onEvent(() => {
    const waiting = approvalsOf(run.state)
    if (waiting.some(({ id }) => id === current?.id)) return
    current?.settled.abort()
    const [next] = waiting
    current = next && { id: next.id, settled: new AbortController() }
    if (next && current) void ask(next, current.settled.signal)
  })
}
