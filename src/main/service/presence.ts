// How other processes find the service: a lock that it holds, and a record of itself beside it.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { z } from 'zod'
import { Refusal } from '../../shared/text/errors.ts'
import { SECOND } from '../../shared/text/units.ts'
import { isBusy } from '../store/database.ts'
import { isLocked, takeLock } from '../store/file-lock.ts'

/** It holds no value of any variable but PATH. */
const recordSchema = z.object({
  pid: z.number(),
  version: z.string(),
  /** The variables that it was started with, without those of service.env. */
  variables: z.array(z.string()),
  path: z.string(),
  /** Null until the keychain has been asked. */
  canReadKeychain: z.boolean().nullable(),
})
export type ServiceRecord = z.output<typeof recordSchema>

export const serviceFile = (home: string, name: string): string => join(home, 'service', name)

export const isServiceUp = (home: string): boolean => isLocked(serviceFile(home, 'lock'))

/** Of the service that is up, or else of the last one. */
export function readRecord(home: string): ServiceRecord | undefined {
  try {
    return recordSchema.parse(JSON.parse(readFileSync(serviceFile(home, 'record.json'), 'utf8')))
  } catch {
    return undefined
  }
}

export function writeRecord(home: string, record: ServiceRecord): void {
  const file = serviceFile(home, 'record.json')
  writeFileSync(`${file}.new`, JSON.stringify(record))
  renameSync(`${file}.new`, file)
}

/** Makes this process the one service of its home. Returns the function that gives that up. */
export function becomeService(home: string): () => void {
  const file = serviceFile(home, 'lock')
  mkdirSync(dirname(file), { recursive: true })
  try {
    return takeLock(file)
  } catch (error) {
    if (!isBusy(error)) throw error
    const record = readRecord(home)
    throw new Refusal(
      `The service is already running for ${home}${record ? `, as process ${record.pid}` : ''}.`,
    )
  }
}

const LOOK_MS = 2 * SECOND

/** Does the work that `begin` starts only while the home has no service. Returns the function that stops it. */
export function inPlaceOfService(home: string, begin: () => () => Promise<void>): () => Promise<void> {
  let stop: (() => Promise<void>) | undefined
  let stopping: Promise<unknown> | undefined
  function standDown(): void {
    if (stop) stopping = Promise.all([stopping, stop()])
    stop = undefined
  }
  function look(): void {
    if (isServiceUp(home)) standDown()
    else stop ??= begin()
  }
  look()
  const timer = setInterval(look, LOOK_MS)
  return async () => {
    clearInterval(timer)
    standDown()
    await stopping
  }
}
