import { DEFAULT_AFTER_STEPS, type Notify } from '../../shared/task/task.ts'

/** The same fields are in Settings and in a task. */
export const NOTIFY_FIELDS: { key: keyof Notify; label: string; hint: string }[] = [
  {
    key: 'webhook',
    label: 'Webhook',
    hint: 'Where to send you a message when a run halts or waits for you. An ntfy, Slack, Discord or Teams address, or ${VARIABLE} to keep it out of the file.',
  },
  {
    key: 'replies',
    label: 'Replies topic',
    hint: 'A second ntfy topic, for Approve and Deny buttons on your phone. Whoever can read the pages can press them.',
  },
  {
    key: 'after_steps',
    label: 'Page after this many steps',
    hint: `${DEFAULT_AFTER_STEPS} unless set. With items, counted since the last one was finished. The run goes on.`,
  },
  {
    key: 'heartbeat',
    label: 'Heartbeat',
    hint: 'Called while a run is live, so that an outside service notices a dead machine.',
  },
]
