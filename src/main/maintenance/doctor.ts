import { statfsSync } from 'node:fs'
import type { HealthCheck } from '../../shared/api/maintenance.ts'
import { formatBytes } from '../../shared/text/format.ts'
import { loadSettings } from '../config/settings-file.ts'
import { findSdk } from '../guests/sdk/install.ts'
import { ocrStatus } from '../ocr/setup.ts'
import { proveSandbox } from '../sandbox/sandbox.ts'
import type { Store } from '../store/store.ts'
import { checkNetwork } from './network-check.ts'
import { type Wanted, checkKeys, checkModels, type Finding, healthCheck } from './provider-checks.ts'
import type { Records } from '../store/reader.ts'
import { checkAddresses, undeliveredWarning } from '../paging/routes.ts'
import { sendTestPage } from '../paging/test-page.ts'
import { resolveAddress } from '../paging/webhook.ts'

const LOW_DISK_BYTES = 1e9
const NO_DISK_BYTES = 5e7

function checkSettings({ home, diagnostics }: Store): Finding {
  loadSettings(home)
  return {
    status: 'ok',
    detail: `Settings and runs are kept in ${home}. With a bug report, send ${diagnostics.file}.`,
  }
}

async function checkSandbox(): Promise<Finding> {
  const { ok, detail } = await proveSandbox()
  return { status: ok ? 'ok' : 'failed', detail }
}

function checkDisk({ home }: Store): Finding {
  const { bavail, bsize } = statfsSync(home)
  const free = bavail * bsize
  if (free >= LOW_DISK_BYTES) return { status: 'ok', detail: `${formatBytes(free)} is free.` }
  const status = free < NO_DISK_BYTES ? 'failed' : 'warning'
  return {
    status,
    detail: `Only ${formatBytes(free)} is free, and a run ends when the disk is full. Free some space.`,
  }
}

async function checkOcr({ home }: Store): Promise<Finding> {
  const { state, detail } = await ocrStatus(home)
  return { status: state === 'ready' ? 'ok' : state === 'broken' ? 'failed' : 'warning', detail }
}

/** Few tasks need it, so its absence is no warning. */
function checkAgentSdk(): Finding {
  const sdk = findSdk()
  return {
    status: 'ok',
    detail: sdk
      ? `Version ${sdk.version} is installed.`
      : 'Not installed, and most tasks do without it. One that needs it says how to install it.',
  }
}

function checkPaging(store: Store): Finding {
  const { notify } = loadSettings(store.home)
  checkAddresses(notify)
  const warning = undeliveredWarning(store)
  if (warning) return { status: 'warning', detail: warning }
  if (!notify.webhook) {
    const detail =
      'No webhook is set, so you get no message when a run halts or waits for you, unless its task has its own. Set one under Paging in Settings (notify.webhook in settings.yaml).'
    return { status: 'warning', detail }
  }
  const { host } = resolveAddress(notify.webhook, 'webhook')
  return {
    status: 'ok',
    detail: `Pages go to ${host}. Send a test page from Settings, or with \`nightdesk doctor --page\`.`,
  }
}

async function provePaging({ home }: Store): Promise<Finding> {
  return { status: 'ok', detail: (await sendTestPage(loadSettings(home).notify)).detail }
}

type Checks = Record<string, (store: Store) => Finding | Promise<Finding>>

const MACHINE_CHECKS: Checks = { Sandbox: checkSandbox, Disk: checkDisk, Paging: checkPaging }

/** Spends nothing and contacts nothing, unless it is to send a test `page` or to try `models`. */
export async function examine(
  records: Records,
  { page, models }: { page?: boolean; models?: Wanted } = {},
): Promise<HealthCheck[]> {
  const checks = {
    Settings: checkSettings,
    Key: checkKeys,
    ...MACHINE_CHECKS,
    Network: checkNetwork,
    OCR: checkOcr,
    'Agent SDK': checkAgentSdk,
  }
  const found = await runChecks(records.store, page ? { ...checks, 'Test page': provePaging } : checks)
  return models ? [...found, ...(await checkModels(records, models))] : found
}

/** Leaves out the key, since a locked keychain would ask for a password. */
export function readiness(store: Store): Promise<HealthCheck[]> {
  return runChecks(store, { Settings: checkSettings, ...MACHINE_CHECKS })
}

function runChecks(store: Store, checks: Checks): Promise<HealthCheck[]> {
  return Promise.all(Object.entries(checks).map(([name, check]) => healthCheck(name, () => check(store))))
}
