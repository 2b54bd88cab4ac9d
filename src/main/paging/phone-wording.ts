// What a phone shows of a request, and which buttons that earns.
import { basename } from 'node:path'
import type { Decision, Question } from '../../shared/log/events.ts'
import { clip, codePointLabel, formatCount, showInvisible } from '../../shared/text/format.ts'
import type { Approval } from '../../shared/views/summary.ts'
import { newToken } from '../store/buttons.ts'
import { type Message, type Topic, buttonFor } from './ntfy.ts'

/** About what an opened notification shows above its buttons. */
const SCREEN = { characters: 500, lines: 12 }
/** ntfy cuts a message short to fit a push of 4,000 bytes, and keeps its buttons. The rest is its own fields. */
const PUSH_BYTES = 3100
const BUTTONS_A_MESSAGE = 3
const LABEL_LENGTH = 24
/** A title takes its room from the action's. */
const NAME_LENGTH = 80
const PRIORITY = { silent: 2, high: 4 }

export interface Offer {
  label: string
  token: string
  decision: Decision
}

const offer = (label: string, approved: boolean, answer?: string): Offer => ({
  label,
  token: newToken(),
  decision: { approved, by: 'phone', answer },
})

const line = (text: string, length: number): string => showInvisible(clip(text, length))

/** ntfy drops the blanks at a message's end. */
const exactly = (text: string): string =>
  showInvisible(text.toWellFormed().replace(/\r?\n$/, '')).replace(
    /[ \t]$/,
    (blank) => `⟨${codePointLabel(blank)}⟩`,
  )

/** A push holds everything twice, for Android and for iOS, and the start once more, in JSON that escapes `<>&`. */
function fitsPush({ title, message, actions }: Message): boolean {
  const data = [title, message, JSON.stringify(actions)]
  const json = JSON.stringify([data, data, title, message.slice(0, 100)])
  return Buffer.byteLength(json.replaceAll(/[<>&]/g, '\\u0000')) <= PUSH_BYTES
}

const fitsScreen = (text: string): boolean =>
  text.length <= SCREEN.characters && text.split('\n').length <= SCREEN.lines

function actionOf({ preview: { title, text, isTitleEnough, irreversible } }: Approval): string {
  const detail = isTitleEnough || text === title ? '' : text
  return exactly([title, irreversible, detail].filter(Boolean).join('\n'))
}

function choicesOf({ choices }: Question): Offer[] {
  const areShort = choices.every((choice) => line(choice, LABEL_LENGTH) === choice)
  return choices.map((choice, index) =>
    offer(areShort ? choice : line(`${index + 1}. ${choice}`, LABEL_LENGTH), true, choice),
  )
}

function questionOf({ text, choices }: Question): string {
  const listed = choices.map((choice, index) => `${index + 1}. ${choice.replaceAll('\n', ' ')}`)
  return exactly([text, ...listed].join('\n'))
}

/** One for each message that a request can take. */
function sequenceIds({ id, question }: Approval): string[] {
  const length = Math.ceil((question?.choices.length || 1) / BUTTONS_A_MESSAGE)
  return Array.from({ length }, (_, index) => `${id}-${index + 1}`)
}

/** Each call makes new tokens. Choices beyond a message's three buttons go in a further message. */
export function requestMessages(
  request: Approval,
  others: number,
  replies: Topic,
): { messages: Message[]; offers: Offer[] } {
  const { id, run, runName, folder, question, isAskedAgain } = request
  const news = question ? 'has a question' : isAskedAgain ? 'asks again, after a change' : 'needs approval'
  const more = others > 0 ? ` (${formatCount(others)} more waiting)` : ''
  const title = `${line(runName, NAME_LENGTH)} ${news}${more} · run ${run} in ${line(basename(folder), NAME_LENGTH)}`

  function compose(message: string, offers: Offer[]) {
    const ids = sequenceIds(request).slice(0, Math.ceil(offers.length / BUTTONS_A_MESSAGE))
    const messages = ids.map((sequence, index) => ({
      title: ids.length > 1 ? `${title}, choices ${index + 1} of ${ids.length}` : title,
      message,
      priority: index === 0 ? PRIORITY.high : PRIORITY.silent,
      sequence_id: sequence,
      actions: offers
        .slice(index * BUTTONS_A_MESSAGE, (index + 1) * BUTTONS_A_MESSAGE)
        .map(({ label, token }) => buttonFor(replies, label, token)),
    }))
    return { messages, offers }
  }

  const refusal = offer(question ? 'Decline' : 'Deny', false)
  const text = question ? questionOf(question) : actionOf(request)
  const atDesk = `in the console, or with: nightdesk ${question ? `answer ${id} TEXT` : 'approvals'}`
  const whole =
    question?.choices.length === 0
      ? compose(`${text}\nAnswer ${atDesk}`, [refusal])
      : compose(text, question ? choicesOf(question) : [offer('Approve', true), refusal])
  if ((question || fitsScreen(text)) && whole.messages.every(fitsPush)) return whole
  const start = text.slice(0, 300).split('\n', 6).join('\n').toWellFormed()
  return compose(`Too long to show whole. ${question ? 'Answer' : 'Read'} it ${atDesk}\n${start}…`, [refusal])
}

const DECIDERS = { person: 'at the desk', phone: 'from the phone', program: 'by the program' }

function outcomeOf(decision: Decision | null): string {
  if (!decision) return 'The run ended first'
  const { approved, by, answer } = decision
  if (by === 'timeout') return 'Nobody answered in time'
  return `${answer ? 'Answered' : approved ? 'Approved' : 'Denied'} ${DECIDERS[by]}`
}

/** They take the place of the request's messages, and so of its buttons. */
export function outcomeMessages(request: Approval, decision: Decision | null): Message[] {
  const { runName, question, preview } = request
  return sequenceIds(request).map((sequence) => ({
    title: `${line(runName, NAME_LENGTH)}: ${outcomeOf(decision).toLowerCase()}`,
    message: line(question?.text ?? preview.title, 200),
    priority: PRIORITY.silent,
    sequence_id: sequence,
  }))
}
