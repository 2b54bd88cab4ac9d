import { spawn } from 'node:child_process'
import { existsSync } from 'node:fs'
import path from 'node:path'

/** @type {NodeJS.Signals[]} */
const PASSED_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP']

/** @typedef {{ code: number | null, signal: NodeJS.Signals | null }} Ending */
/** @typedef {import('node:child_process').SpawnOptions} SpawnOptions */

/**
 * Stdout belongs to the command that was asked for, which may be printing JSON.
 * @type {SpawnOptions}
 */
export const ON_STDERR = { stdio: ['ignore', 2, 2] }

/** @param {string} message */
export function say(message) {
  process.stderr.write(`nightdesk: ${message}\n`)
}

/** @param {string} program */
export function isOnPath(program) {
  const file = process.platform === 'win32' ? `${program}.exe` : program
  return (process.env.PATH ?? '').split(path.delimiter).some((folder) => existsSync(path.join(folder, file)))
}

/**
 * Runs a program to its end, passing on the signals that would have ended this one.
 * @param {string} program
 * @param {string[]} args
 * @param {SpawnOptions} options
 * @returns {Promise<Ending>}
 */
export function run(program, args, options) {
  const child = spawn(program, args, options)
  /** @param {NodeJS.Signals} signal */
  const pass = (signal) => void child.kill(signal)
  for (const signal of PASSED_SIGNALS) process.on(signal, pass)
  /** @type {Promise<Ending>} */
  const ending = new Promise((resolve, reject) => {
    child.on('error', (error) => reject(new Error(`${program} could not be started: ${error.message}`)))
    child.on('exit', (code, signal) => resolve({ code, signal }))
  })
  return ending.finally(() => {
    for (const signal of PASSED_SIGNALS) process.off(signal, pass)
  })
}

/**
 * Ends this process the way that a child ended.
 * @param {Ending} ending
 * @returns {never}
 */
export function endAs({ code, signal }) {
  if (signal) process.kill(process.pid, signal)
  process.exit(code ?? 1)
}

/**
 * Whether a program succeeded. One that was interrupted takes this process with it.
 * @param {string} program
 * @param {string[]} args
 * @param {SpawnOptions} options
 */
export async function succeeds(program, args, options) {
  const ending = await run(program, args, options)
  if (ending.signal && PASSED_SIGNALS.includes(ending.signal)) endAs(ending)
  return ending.code === 0
}
