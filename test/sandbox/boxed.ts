import fs from 'node:fs'
import path from 'node:path'
import { onTestFinished } from 'vitest'
import { openOutlet } from '../../src/main/network/outlet.ts'
import { runShell } from '../../src/main/sandbox/run-shell.ts'
import { openSandbox } from '../../src/main/sandbox/sandbox.ts'
import { hostEntriesOf } from '../../src/shared/task/hosts.ts'
import { fakeClock } from '../support/clock.ts'
import { scratch, write } from '../support/scene.ts'

const under = (paths) => (given) => paths.some((each) => given === each || given.startsWith(`${each}/`))

/** A folder with a sandbox on it. Paths in `beside`, `folder` and `home` are relative to `base`. */
export async function boxed({
  base = scratch(),
  folder = 'folder',
  home = 'home',
  files = {},
  beside = {},
  hidden = [],
  readOnly = [],
  seenAt,
  hosts,
  resolve,
  reach = { isHidden: under(hidden), isReadOnly: under(readOnly) },
  ...options
} = {}) {
  const root = path.join(base, folder)
  fs.mkdirSync(root, { recursive: true })
  write(root, files)
  write(base, beside)
  const asked = []
  const onAsked = async (one) => void asked.push(one)
  if (hosts)
    options.openOutlet = () =>
      openOutlet(
        { entries: hostEntriesOf(hosts), onAsked, resolve },
        path.join(base, home, 'work/authorities'),
      )
  const sandbox = await openSandbox(
    { root, reach, seenAt: seenAt && path.join(base, seenAt) },
    { home: path.join(base, home), tmp: path.join(scratch(), 'tmp'), ...options },
  )
  onTestFinished(() => sandbox.close())
  const clock = fakeClock()
  const sh = (command, more = {}) =>
    runShell(sandbox, command, {
      signal: new AbortController().signal,
      clock,
      timeoutMs: 1000,
      role: 'command',
      ...more,
    })
  const check = (command) => sh(command, { role: 'check' })
  const read = (name) => fs.readFileSync(path.join(root, name), 'utf8')
  return { base, root, sandbox, clock, sh, check, read, asked }
}

/** A command that leaves a child in a session of its own, and a way to count what is left of it. */
export function lingerer() {
  const seconds = `600.${process.pid}${process.hrtime.bigint()}`
  const isOurs = (pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(seconds)
    } catch {
      return false
    }
  }
  return {
    command: `setsid sleep ${seconds} & echo started`,
    left: () => fs.readdirSync('/proc').filter(isOurs).length,
  }
}
