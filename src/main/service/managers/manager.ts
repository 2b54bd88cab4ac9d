// What Nightdesk needs from the part of a system that starts programs and keeps them up.
import { execFile } from 'node:child_process'
import { Refusal, codeOf } from '../../../shared/text/errors.ts'
import { clip } from '../../../shared/text/format.ts'
import { SECOND } from '../../../shared/text/units.ts'

/** All that goes in a unit, agent or task. None of it is secret. */
export interface Installation {
  /** Each home has its own. */
  name: string
  home: string
  node: string
  launcher: string
  path: string
}

export interface Manager {
  file(installation: Installation): string
  content(installation: Installation): string | Buffer
  /** Once the file is written. Starts it afresh if it is up already. */
  start(installation: Installation): Promise<void>
  /** Before the file is removed. */
  stop(installation: Installation): Promise<unknown>
  /** Completes "To learn why, see …". */
  output(installation: Installation): string
  /** What will keep an installed service from lasting the night, with the cure. */
  warnings?(): string[]
}

const PATIENCE_MS = 100 * SECOND

/** Throws a Refusal that quotes the program. */
export function ask(program: string, ...args: string[]): Promise<void> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { timeout: PATIENCE_MS, windowsHide: true }, (error, stdout, stderr) => {
      if (!error) return resolve()
      const said = clip(stderr.trim() || stdout.trim(), 300).replace(/\.$/, '') || 'no reason given'
      const why = codeOf(error) === 'ENOENT' ? 'is not on this machine' : `failed: ${said}`
      reject(new Refusal(`${program} ${why}.`))
    })
  })
}

/** An upgrade of Node may move it. The one on the PATH then takes its place. */
export const posixCommand = ({ node, launcher }: Installation): string[] => [
  '/bin/sh',
  '-c',
  'test -x "$0" && exec "$0" "$@"; exec node "$@"',
  node,
  launcher,
  'service',
  'run',
]

export const xmlText = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
