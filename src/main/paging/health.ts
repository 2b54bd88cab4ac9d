import type { HealthCheck } from '../../shared/api/maintenance.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { plural } from '../../shared/text/format.ts'
import { loadSettings } from '../config/settings-file.ts'
import type { Store } from '../store/store.ts'
import { checkAddresses } from './routes.ts'
import { resolveAddress, sendTestPage } from './webhook.ts'

type Finding = Omit<HealthCheck, 'name'>

/** Null if every page has arrived. */
export function undeliveredWarning({ pages }: Store): string | null {
  const undelivered = pages.undelivered()
  const last = undelivered.at(-1)
  if (!last) return null
  const outlook = undelivered.some(({ nextTryAt }) => nextTryAt !== null)
    ? 'Tries go on while a run or the console is up.'
    : 'Retry or drop on the Desk.'
  return `${plural(undelivered.length, 'page is', 'pages are')} undelivered, the latest for run ${last.run}. ${last.error} ${outlook}`
}

export function checkPaging(store: Store): Finding {
  const { notify } = loadSettings(store.home)
  checkAddresses(notify)
  const warning = undeliveredWarning(store)
  if (warning) return { status: 'warning', detail: warning }
  if (!notify.webhook) {
    const detail =
      'No webhook is set, so only a task with its own can page you. Set one in Settings, or as notify.webhook in settings.yaml.'
    return { status: 'warning', detail }
  }
  const { host } = resolveAddress(notify.webhook, 'webhook')
  return { status: 'ok', detail: `Pages go to ${host}. \`nightdesk doctor --page\` sends a test.` }
}

export async function provePaging({ home }: Store): Promise<Finding> {
  const { webhook } = loadSettings(home).notify
  if (!webhook) throw new Refusal('There is nowhere to send it. Set a webhook in Settings.')
  return { status: 'ok', detail: `${await sendTestPage(webhook)} took a test page.` }
}
