// Starting a run, talking to one that is live, and deciding the calls that wait for a person.
import { setTimeout as sleep } from 'node:timers/promises'
import { type Command, InvalidArgumentError } from 'commander'
import { Refusal } from '../../shared/text/errors.ts'
import { count } from '../../shared/text/units.ts'
import { startInBackground } from '../api/background.ts'
import { withStopSignal } from '../api/stop-signals.ts'
import { addCommand, client } from './command.ts'
import { watchInForeground } from './foreground.ts'
import { showReload, showRemedies } from './mending.ts'
import { type OutputOptions, print, warn, printList } from './output.ts'
import type { Input } from '../../shared/api/api.ts'
import type { Fate } from '../../shared/views/fate.ts'
import type { Approval } from '../../shared/views/summary.ts'
import { approvalJson, approvalText, summaryText } from './wording.ts'

const STOP_WAIT_MS = 5000
const FATE_WAIT_MS = 2000

type ResumeOptions = OutputOptions & Partial<Record<'steps' | 'tokens' | 'usd' | 'time' | 'note', string>>

function parseCount(text: string): number {
  const { data } = count().safeParse(text)
  if (!data) throw new InvalidArgumentError('It must be a whole number, from 1.')
  return data
}

type DecisionOptions = OutputOptions & { why?: string; like?: boolean }

async function decide(
  id: string,
  choice: Input<'decide'>['choice'],
  options: DecisionOptions,
): Promise<void> {
  const request = await client.call('decide', { id, choice, why: options.why })
  const { run, preview, like, question } = request
  const { stage, label, text, next } = await awaitFate(request)
  const said = {
    approve: 'Approved',
    deny: question ? 'Declined' : 'Denied',
    allow_like: `Approved, and allowed ${like} for this run`,
  }
  const lines = [
    `${stage === 'otherwise' || stage === 'failed' ? label : said[choice]}: ${question?.text ?? preview.title}`,
    stage !== 'done' && text,
    next && `The new request is ${next}. To read it: nightdesk approvals`,
    stage === 'kept' && `To resume it: nightdesk resume ${run}`,
  ]
  print(options, { id, run, approved: choice !== 'deny', outcome: text, asked_again: next ?? null }, () =>
    lines.filter(Boolean).join('\n'),
  )
}

/** A run hears of a decision within a moment, and only then looks whether it still holds. */
async function awaitFate({ run, seq }: Approval): Promise<Fate> {
  const deadline = Date.now() + FATE_WAIT_MS
  for (;;) {
    const fate = await client.call('fate', { run, seq })
    if (fate.stage !== 'open' || Date.now() >= deadline) return fate
    await sleep(50)
  }
}

export function addRunCommands(program: Command): void {
  program.commandsGroup('Running:')

  addCommand(
    program,
    'run <task>',
    'Run a task file, with live progress',
    'On a terminal it asks about calls that need approval; otherwise they wait for `approve` or the console. The last --json line is the summary.',
  )
    .option(
      '--first <n>',
      'with items.separately: stop after N items, and say what the rest should take',
      parseCount,
    )
    .option('--detach', 'print the summary once it has started, and leave it going without this terminal')
    .action(async (taskFile: string, options: OutputOptions & { first?: number; detach?: boolean }) => {
      const input = { path: taskFile, tryFirst: options.first }
      const { run, warnings } = await (options.detach
        ? withStopSignal((cancelled) => startInBackground({ method: 'startTask', input }, { cancelled }))
        : client.call('startTask', input))
      for (const warning of warnings) warn(`Warning: ${warning}`)
      if (!options.detach) return watchInForeground(run, options).then(() => showRemedies(run, options))
      print(options, await client.call('summary', { run }), (summary) =>
        summary.reason
          ? summaryText(summary)
          : `Run ${run} goes on in the background. See \`nightdesk show ${run}\`, or \`nightdesk stop ${run}\`.`,
      )
    })

  addCommand(
    program,
    'resume <run>',
    'Continue a run that has ended, or give it a follow-up',
    'Its history and meters carry over, so the limits are new totals, not extras.',
  )
    .option('--steps <n>', 'the new limit on steps')
    .option('--tokens <n>', 'the new limit on tokens')
    .option('--usd <x>', 'the new limit on money')
    .option('--time <t>', 'the new limit on working time, such as 3h')
    .option('--note <text>', 'something for the model to know, or more for it to do')
    .option('--reload', 'take the task file as it is now; the folder and the items stay')
    .option('--anyway', 'go on although the work that it had left has been done since')
    .action(async (name: string, options: ResumeOptions & { reload?: boolean; anyway?: boolean }) => {
      const { steps, tokens, usd, time, note, reload, anyway } = options
      const preview = reload ? await client.call('previewReload', { run: name }) : undefined
      const limits = { steps, tokens, usd, time }
      const { run } = await client.call('resume', {
        run: name,
        limits,
        note,
        reload,
        anyway,
        binding: preview?.binding,
      })
      if (preview) showReload(preview, options)
      await watchInForeground(run, options)
      await showRemedies(run, options)
    })

  addCommand(
    program,
    'steer <run> <text...>',
    'Give a live run a note',
    'The model reads it at its next step.',
  ).action(async (name: string, words: string[], options: OutputOptions) => {
    const { run } = await client.call('steer', { run: name, text: words.join(' ') })
    print(options, { run, steered: true }, () => `Run ${run} will read it at its next step.`)
  })

  addCommand(
    program,
    'approvals',
    'List the calls and questions that wait for you',
    'Each is shown whole.',
  ).action(async (options: OutputOptions) => {
    const waiting = await client.call('approvals', {})
    printList(options, waiting, (one) => `${approvalText(one)}\n`, 'Nothing is waiting.', approvalJson)
  })

  addCommand(
    program,
    'approve <id>',
    'Let a waiting call run',
    'If a file that it showed has changed since, it asks again.',
  )
    .option('--like', 'also allow its like for the rest of the run, by the rule that `approvals` shows')
    .action((id: string, options: DecisionOptions) =>
      decide(id, options.like ? 'allow_like' : 'approve', options),
    )
  addCommand(
    program,
    'deny <id>',
    'Refuse a waiting call, or decline a question',
    'The run goes on without it.',
  )
    .option('--why <text>', 'the reason, which the model is told')
    .action((id: string, options: DecisionOptions) => decide(id, 'deny', options))

  addCommand(
    program,
    'answer <id> <text...>',
    "Answer a model's question",
    'Give one of its choices, or your own words.',
  )
    .allowUnknownOption()
    .action(async (id: string, words: string[], options: OutputOptions) => {
      // An answer may start with a dash, as "-5 kg" does. It cannot be taken back, so a misspelt flag is none.
      const flag = words.find((word) => /^--[a-z-]+$/.test(word))
      if (flag) throw new Refusal(`${flag} is no option of answer. Put the whole answer in quotes.`)
      const { run, question, isInterrupted } = await client.call('answer', { id, text: words.join(' ') })
      const next = isInterrupted ? `\nIts run was interrupted. To resume it: nightdesk resume ${run}` : ''
      print(options, { id, run, answered: true }, () => `Answered: ${question?.text}${next}`)
    })

  addCommand(program, 'stop <run>', 'Stop a live run', 'It works on a run of any process.').action(
    async (name: string, options: OutputOptions) => {
      await client.call('stop', { run: name })
      const deadline = Date.now() + STOP_WAIT_MS
      let summary = await client.call('summary', { run: name })
      while (!summary.reason && Date.now() < deadline)
        summary = await sleep(50).then(() => client.call('summary', { run: name }))
      print(options, summary, ({ run, reason }) =>
        reason
          ? `Run ${run} has ended (${reason}).`
          : `Run ${run} has been told to stop, and has not answered yet.`,
      )
    },
  )
}
