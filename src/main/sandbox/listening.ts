// Which ports a sandboxed process and its descendants listen on. Linux only: elsewhere they cannot listen.
import { readFileSync, readdirSync, readlinkSync } from 'node:fs'
import { ifPossible } from '../workspace/real-paths.ts'
import { processesUnder } from './usage.ts'

const LISTENING = '0A'

export function portsOf(leader: number): number[] {
  // The tables are those of the run's network, which its other processes share.
  const listeners = ['tcp', 'tcp6']
    .flatMap(
      (table) => ifPossible(() => readFileSync(`/proc/${leader}/net/${table}`, 'latin1').split('\n')) ?? [],
    )
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => fields[3] === LISTENING)
  if (listeners.length === 0) return []
  const held = new Set(processesUnder(leader).flatMap(descriptorsOf))
  const ports = listeners
    .filter((fields) => held.has(`socket:[${fields[9]}]`))
    .map(([, address = '']) => Number.parseInt(address.slice(-4), 16))
  return [...new Set(ports)].toSorted((a, b) => a - b)
}

const descriptorsOf = (pid: number): string[] =>
  (ifPossible(() => readdirSync(`/proc/${pid}/fd`)) ?? []).flatMap(
    (fd) => ifPossible(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? [],
  )
