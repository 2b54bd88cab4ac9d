// A server goes on answering from the code that it loaded, whatever has become of the files. So before a round of
// checks it is started again. A command that listens on nothing is not: it may be a job that must run only once.
import { isFolder } from '../../shared/log/files.ts'
import type { RunState } from '../../shared/log/state.ts'
import type { CheckResult } from '../../shared/task/checks.ts'
import { clip, formatDuration } from '../../shared/text/format.ts'
import { MINUTE } from '../../shared/text/units.ts'
import { someOf } from '../../shared/views/account.ts'
import type { Running } from './background.ts'
import type { Ports } from './ports.ts'

const POLL_MS = 100
/** One that reloads by itself does not exit on broken code, so all of this may be waited. */
const MAX_START_MS = 2 * MINUTE
/** From here on Linux hands ports out at random, so such a one says little about the next start. */
const FIRST_RANDOM_PORT = 32_768
/** Any other file may have been loaded, and nothing tells the server's own writing from a command's. */
const NEVER_LOADED = /(^|\/)(nohup\.out|__pycache__(\/.*)?)$|\.(log|pid)$/i

export interface Renewal {
  /** One for each server that did not come back. */
  failures: CheckResult[]
  /** Whether a stale command has begun to listen only since. The next renewal restarts it. */
  hasMissedOne(): boolean
}

/** An item's loop restarts only its own, since the other items may be using theirs. */
export async function renewServers(ports: Ports, loop?: string): Promise<Renewal> {
  const { journal, background, snapshots, halter } = ports
  const { state } = journal
  const hasCommands = state.start.task.done_when.some(({ command }) => command)
  const own = background.all().filter((one) => hasCommands && (loop === undefined || one.loop.name === loop))
  if (own.length > 0) await snapshots.catchUp()
  const stale = own.filter(({ id, end }) => !end && changedUnder(state, id).length > 0)
  const servers = stale.filter(isServer)
  const others = stale.filter((one) => !servers.includes(one))

  // All stop first and start in their old order, since one may need another.
  await Promise.all(servers.map(({ process }) => process.suspend()))
  const failures: CheckResult[] = []
  for (const one of servers) if (!halter.ending && !one.end) failures.push(...(await restart(ports, one)))
  return { failures, hasMissedOne: () => others.some(isServer) }
}

/** What has changed since the running servers started. A watcher may have rebuilt a file during a restart. */
export const changedUnderServers = ({ background, journal }: Ports): string[] =>
  background.all().flatMap(({ id, ports }) => (ports.length > 0 ? changedUnder(journal.state, id) : []))

function changedUnder({ changes, background }: RunState, id: string): string[] {
  const one = background.get(id)
  const since = changes.slice(one?.restartedAt ?? one?.firstChange)
  const files = since.filter(({ before, after }) =>
    [before, after].some((entry) => entry && !isFolder(entry)),
  )
  return [...new Set(files.map(({ path }) => path))].filter((path) => !NEVER_LOADED.test(path))
}

/** Its ports are remembered, since one that reloads by itself has none for a while. */
function isServer(one: Running): boolean {
  const now = one.process.ports()
  if (now.length > 0) one.ports = now
  return one.ports.length > 0
}

async function restart(ports: Ports, one: Running): Promise<CheckResult[]> {
  const { journal, background } = ports
  const { id, printout, process } = one
  const changed = someOf(changedUnder(journal.state, id))
  journal.record({ type: 'background.restarted', id })
  const mark = `[Nightdesk restarted this for the checks, since ${changed} changed.]\n`
  printout.add(`\n${mark}`)
  process.resume()

  const fault = await comeBack(ports, one)
  await background.flush(one)
  if (!fault) return []
  const { command = '', tail = '' } = journal.state.background.get(id) ?? {}
  const output = (tail.split(mark).at(-1) ?? '') + (await printout.unfinished())
  return [
    {
      title: `${clip(command, 80)} starts on the files as they are`,
      ok: false,
      detail:
        `output:${id} was restarted for the checks, since ${changed} changed. ${fault}\n${output}`.trimEnd(),
    },
  ]
}

/** Returns why it did not. Ports are counted, not compared, since the edit may have been to change one. */
async function comeBack({ journal, clock, halter }: Ports, { process, ports }: Running) {
  const fixed = (all: number[]): number => all.filter((port) => port < FIRST_RANDOM_PORT).length
  const mostMs = Math.min(MAX_START_MS, journal.state.limits.toolTimeMs)
  const deadline = clock.awakeMs() + mostMs
  const exit = process.exited.then((fault) => fault ?? 'The command ended with exit code 0.')
  while (!halter.ending && clock.awakeMs() < deadline) {
    const how = await Promise.race([exit, clock.pause(POLL_MS, halter.signal)])
    if (how) return `${how} It is no longer running.`
    const now = process.ports()
    if (now.length > 0 && fixed(now) >= fixed(ports)) return undefined
  }
  return `It still runs, but was not listening on port ${ports.join(', ')} after ${formatDuration(mostMs)}.`
}
