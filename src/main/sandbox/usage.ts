import { execFile } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { promisify } from 'node:util'
import { ifPossible } from '../workspace/real-paths.ts'

export interface Usage {
  memoryBytes: number
  processes: number
}

interface Row {
  pid: number
  parent: number
  group: number
  usage(): Usage
}

/** What a group leader, its group and all their descendants are using. */
export async function usageOf(leader: number): Promise<Usage> {
  const rows = process.platform === 'linux' ? rowsFromProc() : await rowsFromPs()
  const total = { memoryBytes: 0, processes: 0 }
  for (const row of treeOf(leader, rows)) {
    const { memoryBytes, processes } = row.usage()
    total.memoryBytes += memoryBytes
    total.processes += processes
  }
  return total
}

/** Linux only. */
export const processesUnder = (leader: number): number[] =>
  treeOf(leader, rowsFromProc()).map(({ pid }) => pid)

function treeOf(leader: number, rows: Row[]): Row[] {
  const children = Map.groupBy(rows, (row) => row.parent)
  const tree = new Set(rows.filter((row) => row.group === leader))
  for (const row of tree) for (const child of children.get(row.pid) ?? []) tree.add(child)
  return [...tree]
}

function rowsFromProc(): Row[] {
  const read = (pid: string, file: string): string =>
    ifPossible(() => readFileSync(`/proc/${pid}/${file}`, 'latin1')) ?? ''
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => {
      const stat = read(pid, 'stat')
      const [, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 3)
      function usage(): Usage {
        const status = read(pid, 'status')
        const field = (name: string): number =>
          Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(status)?.[1] ?? 0)
        // Mapped files are left out: every copy of a program would count the same pages again.
        const kilobytes = field('RssAnon') + field('RssShmem') + field('VmSwap')
        return { memoryBytes: kilobytes * 1024, processes: field('Threads') }
      }
      return { pid: Number(pid), parent: Number(parent), group: Number(group), usage }
    })
}

async function rowsFromPs(): Promise<Row[]> {
  const { stdout } = await promisify(execFile)('/bin/ps', ['-axo', 'pid=,ppid=,pgid=,rss='])
  return stdout
    .trim()
    .split('\n')
    .map((line) => {
      const [pid = 0, parent = 0, group = 0, kilobytes = 0] = line.trim().split(/\s+/).map(Number)
      return { pid, parent, group, usage: () => ({ memoryBytes: kilobytes * 1024, processes: 1 }) }
    })
}
