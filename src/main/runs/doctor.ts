import { statfsSync } from 'node:fs'
import type { HealthCheck } from '../../shared/api.ts'
import { messageOf } from '../../shared/errors.ts'
import { formatBytes } from '../../shared/format.ts'
import { loadSettings } from '../config/settings-file.ts'
import { proveSandbox } from '../sandbox/sandbox.ts'
import { MISSING_KEY, endpointFor, findKey } from './credentials.ts'

const LOW_DISK_BYTES = 1e9
const NO_DISK_BYTES = 5e7

type Finding = Omit<HealthCheck, 'name'>

async function checkKey(home: string): Promise<Finding> {
  const { url } = endpointFor(loadSettings(home))
  const found = await findKey(url)
  if (!found) return { status: 'warning', detail: `${MISSING_KEY} The examples run without one.` }
  return {
    status: 'ok',
    detail: `A key from the ${found.source} is set for ${new URL(url).origin}. It is first tried by a run.`,
  }
}

function checkSettings(home: string): Finding {
  loadSettings(home)
  return { status: 'ok', detail: `Settings and runs are kept in ${home}.` }
}

async function checkSandbox(): Promise<Finding> {
  const { ok, detail } = await proveSandbox()
  return { status: ok ? 'ok' : 'failed', detail }
}

function checkDisk(home: string): Finding {
  const { bavail, bsize } = statfsSync(home)
  const free = bavail * bsize
  if (free >= LOW_DISK_BYTES) return { status: 'ok', detail: `${formatBytes(free)} is free.` }
  const status = free < NO_DISK_BYTES ? 'failed' : 'warning'
  return {
    status,
    detail: `Only ${formatBytes(free)} is free, and a run ends when the disk is full. Free some space.`,
  }
}

const CHECKS: Record<string, (home: string) => Finding | Promise<Finding>> = {
  Settings: checkSettings,
  Key: checkKey,
  Sandbox: checkSandbox,
  Disk: checkDisk,
}

/** Contacts nothing and spends nothing. */
export function examine(home: string): Promise<HealthCheck[]> {
  return Promise.all(
    Object.entries(CHECKS).map(async ([name, check]): Promise<HealthCheck> => {
      try {
        return { name, ...(await check(home)) }
      } catch (error) {
        return { name, status: 'failed', detail: messageOf(error) }
      }
    }),
  )
}
