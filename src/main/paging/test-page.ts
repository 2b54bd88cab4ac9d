// A page sent on request, to prove the addresses.
import type { Notify } from '../../shared/task/task.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { newToken } from '../store/buttons.ts'
import { buttonFor, publish, subscribe } from './ntfy.ts'
import { type Phone, phoneFor } from './phone.ts'
import { ANSWER_WAIT_MS, post, request, resolveAddress } from './webhook.ts'

const TEXT = 'This is a test page from Nightdesk. Halts and approvals will arrive here.'

interface Proof {
  replied: boolean
  /** What worked, as a sentence. */
  detail: string
}

/** Posts what a button would, with no more rights than it has, and listens for that. */
async function tryButton({ replies }: Phone): Promise<void> {
  const { url, method, headers, body } = buttonFor(replies, 'Test', newToken())
  const refused = await request(new URL(url), { method, headers, body: [body] })
  if (refused)
    throw new Refusal(
      `A button could not post its reply. ${refused.error} Buttons do not carry your login, so everyone needs write-only access to the replies topic.`,
    )
  const heard = new AbortController()
  const signal = AbortSignal.any([heard.signal, AbortSignal.timeout(ANSWER_WAIT_MS)])
  const { error } = await subscribe(replies, 'all', signal, ({ message }) => {
    if (message === body) heard.abort()
  })
  if (!heard.signal.aborted) throw new Refusal(`A reply was posted, but not heard. ${error}`)
}

/** Throws a Refusal with the cause if it is not delivered, or a reply cannot come back. */
export async function sendTestPage(own: Notify, settings: Notify = {}): Promise<Proof> {
  const { webhook = settings.webhook } = own
  if (!webhook)
    throw new Refusal(
      'There is nowhere to send a test page. Set a webhook in Settings, or as notify.webhook.',
    )
  const url = resolveAddress(webhook, 'webhook')
  const phone = phoneFor(own, settings)
  const failure = await (phone
    ? publish(phone.pages, { title: 'Nightdesk', message: TEXT })
    : post(url, { event: 'test', text: TEXT, summary: null }))
  if (failure) throw new Refusal(`The test page was not delivered. ${failure.error}`)
  if (phone) await tryButton(phone)
  return {
    replied: phone !== null,
    detail: `${url.host} took a test page${phone ? ', and a reply came back' : ''}.`,
  }
}
