// The process table, as /proc has it.
import type { ChildProcess } from 'node:child_process'
import { existsSync, readFileSync, readdirSync, readlinkSync } from 'node:fs'
import { contentOf } from './tree.ts'

export const hasProcessTable = existsSync('/proc/self/environ')

/** Its command line, if its arguments, environment or working folder name `root`. */
function commandUnder(root: string, pid: string): string | undefined {
  try {
    const [command = '', environment] = ['cmdline', 'environ'].map((part) =>
      readFileSync(`/proc/${pid}/${part}`, 'utf8'),
    )
    const traces = [command, environment, readlinkSync(`/proc/${pid}/cwd`)]
    return traces.join().includes(`${root}/`) ? command.replaceAll('\0', ' ') : undefined
  } catch {
    // It has gone, or is another user's.
    return undefined
  }
}

export function processesUnder(root: string): string[] {
  return (hasProcessTable ? readdirSync('/proc') : [])
    .filter((pid) => /^\d+$/.test(pid))
    .flatMap((pid) => {
      const command = commandUnder(root, pid)
      return command === undefined ? [] : [`${pid} ${command.slice(0, 200)}`]
    })
}

/** Kills the background run under `root` that has a file open whose path holds `part`. Returns how many it killed. */
export function killHolder(root: string, part: string): number {
  const pids = processesUnder(root).flatMap((line) => /^\d+(?= .*run\.worker)/.exec(line) ?? [])
  return pids.filter((pid) => {
    try {
      const files = readdirSync(`/proc/${pid}/fd`).map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`))
      return files.some((file) => file.includes(part)) && process.kill(Number(pid), 'SIGKILL')
    } catch {
      // It has gone, or closed a file meanwhile.
      return false
    }
  }).length
}

/** False as soon as it has died, which is before Node hears of that. */
export function isRunning({ pid, exitCode, signalCode }: ChildProcess): boolean {
  if (exitCode !== null || signalCode !== null) return false
  return !hasProcessTable || /\) [RSD] /.test(contentOf(`/proc/${pid}/stat`) ?? '')
}
