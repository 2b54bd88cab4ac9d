// Notices that Nightdesk or Node has been replaced under the service, and finds what is to take over.
import { execFile } from 'node:child_process'
import { statSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { Refusal } from '../../shared/text/errors.ts'
import { MINUTE, SECOND } from '../../shared/text/units.ts'
import { packagePath } from '../package-paths.ts'
import { queuePage } from '../paging/routes.ts'
import { servicePage } from '../paging/wording.ts'
import type { Records } from '../store/reader.ts'

const LOOK_MS = SECOND
const RETRY_MS = 5 * SECOND
/** An upgrade that takes longer than this has gone wrong. */
const UPGRADE_MS = 3 * MINUTE

const SCRIPT = process.argv[1] ?? ''
const WATCHED = [process.execPath, SCRIPT, packagePath('package.json'), import.meta.filename]

function stampOf(file: string): string {
  try {
    const { ino, size, mtimeMs } = statSync(file)
    return [ino, size, mtimeMs].join()
  } catch {
    return 'gone'
  }
}
const stampNow = (): string => WATCHED.map(stampOf).join(' ')

/** It has to load, open the store and find this service. */
const works = ([program = '', ...args]: string[], signal: AbortSignal): Promise<boolean> =>
  promisify(execFile)(program, [...args, 'service', 'status', '--json'], { signal, timeout: MINUTE }).then(
    () => true,
    () => false,
  )

interface Upgrade {
  /** The command that starts the new Nightdesk, once there is one that works. Rejects if the service cannot go on. */
  successor: Promise<string[]>
  /** Waits, for a few minutes at most, while the program's files are being replaced. */
  untilWhole(): Promise<unknown>
}

export function watchForUpgrade({ store, clock }: Records, signal: AbortSignal): Upgrade {
  const first = stampNow()

  function tell(why: string): void {
    store.diagnostics.write(why)
    queuePage(store, { notify: {}, quiet: false }, servicePage(why), clock.now())
  }

  async function findSuccessor(): Promise<string[]> {
    let last = first
    let firstFailure: number | undefined
    for (;;) {
      await sleep(firstFailure ? RETRY_MS : LOOK_MS, undefined, { signal })
      const [before, isOutdated] = [last, store.db.isNewer()]
      last = stampNow()
      if (last !== before || (last === first && !isOutdated)) continue
      const commands = [[process.execPath, SCRIPT], ['node', SCRIPT], ...(isOutdated ? [['nightdesk']] : [])]
      for (const command of commands) if (await works(command, signal)) return command
      signal.throwIfAborted()

      const cure = 'Run `nightdesk service install` with the Nightdesk that you now use.'
      if (isOutdated && last === first) {
        const why = `A newer Nightdesk has upgraded ${store.home}, so this service has stopped. ${cure}`
        tell(why)
        throw new Refusal(why)
      }
      firstFailure ??= clock.awakeMs()
      if (clock.awakeMs() - firstFailure < UPGRADE_MS) continue
      tell(`Nightdesk no longer starts from ${SCRIPT}, so the service can start no run. ${cure}`)
      firstFailure = Infinity
    }
  }

  const successor = findSuccessor()
  return {
    successor,
    untilWhole: async () =>
      stampNow() === first ||
      Promise.race([Promise.allSettled([successor]), sleep(UPGRADE_MS, undefined, { ref: false })]),
  }
}
