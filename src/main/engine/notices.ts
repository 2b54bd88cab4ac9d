// What the model is told, unasked, of where the run stands. Each notice is added once, at the end of the
// history, so the cache stays warm.
import { someOf } from '../../shared/views/account.ts'
import { BACKGROUND_TOPIC, GUEST_ID } from '../../shared/log/background.ts'
import { BASELINE_TOPIC, DATE_TOPIC } from '../../shared/log/situation.ts'
import type { LoopState } from '../../shared/log/loop-state.ts'
import { inBackground, loopOf } from '../../shared/log/selectors.ts'
import type { BackgroundState, RunState } from '../../shared/log/state.ts'
import { STEPS_PER_ITEM } from '../../shared/task/checks.ts'
import { limitsOf } from '../../shared/task/task.ts'
import { clip, formatDuration, plural } from '../../shared/text/format.ts'
import { stepsAffordable } from '../guards/budget.ts'
import { roomForSummary } from '../guards/compaction.ts'
import { largestFitting, trim } from '../guards/trim.ts'
import { failedIn } from './check-round.ts'
import { fenced } from './fence.ts'
import type { Loop } from './ports.ts'
import { failuresText, openItems } from './prompt.ts'
import { dateText, dayOf, limitsText } from './situation.ts'

/** A limit is near when this share of it is left, or so few steps. */
const NEAR = { share: 0.1, steps: 3 }
const MAX_LISTED_ITEMS = 50
/** Every item's loop pays for it. */
const BASELINE_BYTES_FOR_ITEM = 1500
const MAX_RECALLED_LENGTH = 300
const LAST_OUTPUT_BYTES = 1000
const WIND_UP = 'Finish what matters most, leave the files in order, and say what is left.'

interface Standing {
  state: RunState
  conversation: LoopState
  /** The item, if this is its own loop. */
  item?: string
  now: number
  workedMs: number
}

/** A topic, and the text if it has not been given yet. One that names a limit comes again when that is raised. */
type Notice = [topic: string, text: () => string] | false | undefined | null

const NOTICES: ((standing: Standing) => Notice)[] = [
  ({ state: { start }, now }) =>
    dayOf(now) !== dayOf(start.at) && [DATE_TOPIC + dayOf(now), () => dateText(now)],
  ({ state: { moves, start } }) =>
    moves.length > 0 && [`folder ${moves.length}`, () => `The folder has moved to ${start.task.folder}.`],
  newLimits,
  itemsToDo,
  baseline,
  misnamedItem,
  backgroundEnds,
  restarts,
  nearStepLimit,
  nearBudget,
  nearTimeLimit,
]

export function giveNotices({ journal, clock, timer, name }: Loop): void {
  const { state } = journal
  const conversation = loopOf(state, name)
  const standing = { state, conversation, item: name, now: clock.now(), workedMs: timer.read() }
  for (const noticeFor of NOTICES) {
    const [topic, text] = noticeFor(standing) || []
    if (topic && text && !conversation.topics.has(topic))
      journal.record({ type: 'nudge.added', loop: name, topic, text: text() })
  }
}

function newLimits({ state: { start, limits }, item }: Standing): Notice {
  const first = limitsOf(start.task.limits)
  const keys = ['steps', 'usd', 'tokens', 'timeMs'] as const
  if (item !== undefined || keys.every((key) => first[key] === limits[key])) return undefined
  const topic = `limits ${keys.map((key) => limits[key]).join()}`
  return [topic, () => `The job's limits, with what is already used, are now ${limitsText(limits)}.`]
}

function itemsToDo({ state, conversation, item }: Standing): Notice {
  const { ledger } = state
  if (!ledger || item !== undefined || conversation.replies > 0) return undefined
  const open = openItems(ledger)
  const room = roomForSummary(state, conversation)
  const most = largestFitting(MAX_LISTED_ITEMS, (count) => someOf(open, count).length <= room)
  return (
    open.length > 0 && ['items', () => `${plural(open.length, 'item')} to do: ${someOf(open, most || 1)}.`]
  )
}

function baseline({ state, conversation, item }: Standing): Notice {
  if (!state.baseline || conversation.replies > 0) return undefined
  const failed = failedIn(state.baseline)
  const room = item === undefined ? roomForSummary(state, conversation) : BASELINE_BYTES_FOR_ITEM
  const found = () =>
    failed.length > 0
      ? `The command checks were run before the job began.\n${failuresText(failed, room)}`
      : 'The command checks passed before the job began, so passing them does not show that it is done.'
  // A model heeds most what it read last, which must be the job and not a program's output.
  const job = clip(conversation.opening.split('\n\n')[0] ?? '', MAX_RECALLED_LENGTH)
  return [BASELINE_TOPIC, () => `${found()}\nNow do the job: ${job}`]
}

/** A model that is not told believes the item done, and goes on asking for it by its old name. */
function misnamedItem({ state: { ledger }, conversation }: Standing): Notice {
  const step = conversation.calls[0]?.step
  const misnamed = [...(ledger?.misnamed ?? [])].flatMap(([{ path }, at]) => (at === step && path) || [])
  const pattern = clip(ledger?.rules.renamed_to ?? '', 300)
  return (
    misnamed.length > 0 && [
      `name ${step}`,
      () =>
        `Not done: the new name ${someOf(misnamed, 5)} does not match ${pattern}. Rename it again, from that new name.`,
    ]
  )
}

/** Only the conversation that started a command is told. A fork or a resume hears here that they are gone. */
function backgroundEnds({ state, item }: Standing): Notice {
  const untold = [...state.background.values()].filter(
    ({ id, loop, end, isTold }) => id !== GUEST_ID && loop === item && end && !isTold,
  )
  const textOf = ({ id, command, end, tail }: BackgroundState): string => {
    const last = end?.hasFailed && tail ? `\n${fenced(trim(tail, LAST_OUTPUT_BYTES).trimEnd())}` : ''
    return `The background command output:${id} (${clip(command, 80)}) is no longer running. ${end?.how}${last}`
  }
  return (
    untold.length > 0 && [
      `${BACKGROUND_TOPIC}${untold.map(({ id }) => id).join()}`,
      () => untold.map(textOf).join('\n'),
    ]
  )
}

/** Once for each server: later restarts are marked in its output. */
function restarts({ state, conversation, item }: Standing): Notice {
  const topicOf = ({ id }: BackgroundState): string => `restart ${id}`
  const one = inBackground(state).find(
    (each) => each.loop === item && each.restartedAt !== undefined && !conversation.topics.has(topicOf(each)),
  )
  return (
    one && [
      topicOf(one),
      () =>
        `output:${one.id} (${clip(one.command, 80)}) was restarted before the checks, as it will be whenever files have changed. What it held in memory is gone.`,
    ]
  )
}

function nearStepLimit({ state: { steps, limits }, conversation, item }: Standing): Notice {
  const [most, used] =
    item === undefined ? [limits.steps, steps.length] : [STEPS_PER_ITEM, conversation.replies]
  const left = most - used
  const isNear = left <= Math.min(most / 2, Math.max(NEAR.steps, most * NEAR.share))
  return isNear && left > 0 && [`steps ${most}`, () => `You have ${plural(left, 'step')} left. ${WIND_UP}`]
}

/** An item's loop is too short to do anything about the run's limits. */
function nearBudget({ state, conversation, item }: Standing): Notice {
  const { limits, spent } = state
  const share = 1 - Math.max(spent.usd / limits.usd, spent.tokens / limits.tokens)
  if (item !== undefined || conversation.replies === 0) return undefined
  const left = stepsAffordable(state, conversation.inputBound)
  return (
    (share <= NEAR.share || left <= NEAR.steps) && [
      `budget ${limits.usd} ${limits.tokens}`,
      () => `The job's budget is nearly spent: about ${plural(Math.max(1, left), 'step')} left. ${WIND_UP}`,
    ]
  )
}

function nearTimeLimit({ state: { limits }, workedMs, item }: Standing): Notice {
  const leftMs = limits.timeMs - workedMs
  const isNear = item === undefined && leftMs <= limits.timeMs * NEAR.share
  return isNear && [`time ${limits.timeMs}`, () => `You have ${formatDuration(leftMs)} left. ${WIND_UP}`]
}
