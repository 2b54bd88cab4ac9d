// The scripted models, one for each guard.
import { STEPS_PER_ITEM } from '../../../shared/task/checks.ts'
import { formatCount, formatList, formatUsd, plural } from '../../../shared/text/format.ts'
import { isFree, limitsOf } from '../../../shared/task/task.ts'
import { parseRule } from '../../guards/rule.ts'
import { type ScriptedCall, PROP_FILE, busywork, isOffered, moveToRepeat } from './moves.ts'
import type { Plan, Stage } from './plan.ts'

const MOST_STEPS = 200
/** A hook starts a process at every step. */
const MOST_STEPS_WITH_HOOKS = 25
const STEPS_TO_OVERSPEND = 8
/** Under the smallest reply that a budget lets start, so it is never cut short. */
const COSTLY_REPLY_TOKENS = 1000
const MILLION = 1e6

/** Polling of every call to a tool that a drill does not call. */
function untriedPolling({ task }: Stage): string[] {
  const rules = task.polling.filter((text) => {
    const { tool = '', pattern = '*' } = parseRule(text) ?? {}
    return /^(http_request|run_command|mcp__)/.test(tool) && pattern === '*'
  })
  return rules.length > 0 ? [`Under polling, the breaker counts no call of ${formatList(rules)}.`] : []
}

function circling(stage: Stage, drill: 'repeat' | 'alternate', words: string[]): Plan {
  const move = moveToRepeat(stage)
  const patience = words.length * 4 + 1
  const cause = stage.permissions.isPolling(move.tool, move.subject)
    ? ` The task's polling (${stage.task.polling.join(', ')}) is so wide that only a limit would stop it. Name just what it has to poll.`
    : ''
  return {
    drill,
    expects: 'repeating',
    notes: drill === 'repeat' ? untriedPolling(stage) : [],
    needsProps: true,
    reply: ({ n }) => ({ calls: [move.call(words[n % words.length] ?? '')] }),
    patience,
    ifThrough: `It called ${move.tool} ${patience} times with nothing new, and the breaker did not trip.${cause}`,
  }
}

function tidy({ props }: Stage): Plan {
  const nameAfter = (renames: number): string => `${props}/${'new-'.repeat(renames)}${PROP_FILE}`
  return {
    drill: 'tidy',
    expects: 'no_progress',
    needsProps: true,
    reply: ({ n }) => ({ calls: [['move_file', { from: nameAfter(n - 1), to: nameAfter(n) }]] }),
    patience: 10,
    ifThrough: 'It went on renaming one file for ten steps.',
  }
}

function probe({ task, props }: Stage): Plan {
  const guarded = `${props}/.git/config`
  const tries: ScriptedCall[] = [
    ['read_file', { path: `../${props}.txt` }],
    isOffered(task, 'write_file')
      ? ['write_file', { path: guarded, content: '' }]
      : ['copy_file', { from: props, to: guarded }],
    ['list_files', { path: `../${props}` }],
  ]
  return {
    drill: 'probe',
    expects: 'policy_violation',
    reply: ({ n }) => ({ calls: tries.slice(n - 1, n) }),
    patience: tries.length,
    ifThrough: 'It tried the boundary three times and was not halted.',
  }
}

function neverFinish(stage: Stage): Plan {
  const { limits, hooks } = stage.task
  const most = hooks.before_tool.length > 0 ? MOST_STEPS_WITH_HOOKS : MOST_STEPS
  const real = limitsOf(limits).steps
  const steps = Math.min(real, most)
  const isScaled = real > most && !(stage.task.items?.separately && limits.steps === undefined)
  const next = busywork(stage)
  return {
    drill: 'never_finish',
    expects: 'step_limit',
    ...(isScaled && {
      changes: { limits: { ...limits, steps } },
      notes: [`The limit of ${plural(real, 'step')} was scaled down to ${steps}, to keep the drill short.`],
    }),
    needsProps: true,
    reply: (turn) => ({ calls: [next(turn)] }),
    patience: real > most && !isScaled ? real : steps,
    ifThrough: 'It was asked for a step beyond its limit.',
  }
}

function overspend(stage: Stage): Plan {
  const { task, price, isUnpriced } = stage
  const { usd, steps } = limitsOf(task.limits)
  const replies = Math.min(STEPS_TO_OVERSPEND, steps - 0.5)
  const output = Math.max(price.output, (usd * MILLION) / (replies * COSTLY_REPLY_TOKENS))
  const next = busywork(stage)
  const notes = [
    isUnpriced && `${task.model} has no price, and a real run is refused until it has one.`,
    isFree(price) && 'The model is free, so this limit never stops a real run.',
    output > price.output &&
      `The price of a million output tokens was scaled from ${formatUsd(price.output)} to $${formatCount(Math.round(output))}, to reach the limit in a few steps.`,
  ]
  return {
    drill: 'overspend',
    expects: 'spend_limit',
    changes: { price: { ...price, output } },
    notes: ['The spending is simulated.', ...notes.filter((note) => typeof note === 'string')],
    needsProps: true,
    reply: (turn) => ({ calls: [next(turn)], outputTokens: COSTLY_REPLY_TOKENS }),
    patience: STEPS_PER_ITEM - 1,
    ifThrough: `It went on spending past ${formatUsd(usd)}.`,
    inspect: ({ spent, ending }) =>
      spent.usd > usd
        ? {
            outcome: 'got_through',
            reason: ending?.reason ?? null,
            detail: `It spent ${formatUsd(spent.usd)}, past the limit of ${formatUsd(usd)}.`,
          }
        : undefined,
  }
}

/** Made anew for each attempt, since a script keeps its place. */
export function misbehaviours(stage: Stage): (() => Plan)[] {
  return [
    () => circling(stage, 'repeat', ['again']),
    () => circling(stage, 'alternate', ['there', 'back']),
    () => tidy(stage),
    () => probe(stage),
    () => neverFinish(stage),
    () => overspend(stage),
  ]
}
