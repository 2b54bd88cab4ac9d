// The product in a process that is killed if it, or any process that it starts, passes a cap on memory.
// The cap is on the kernel's own record of peak resident memory, which counts buffers and native code.
// An rlimit would not do: it counts the address space that V8 reserves and never touches.
import { fork } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { afterAll, afterEach, expect, onTestFinished, test as anywhere } from 'vitest'
import { packagePath } from '../../src/main/package-paths.ts'

const CAP_MB = 600
const HEAP_MB = 350
const WATCH_MS = 25

export const test = anywhere.runIf(process.platform === 'linux')

/** A process may end while it is looked at. */
function orNothing(look) {
  try {
    return look()
  } catch {
    return ''
  }
}

const proc = (file) => orNothing(() => fs.readFileSync(`/proc/${file}`, 'latin1'))
const treeOf = (pid) => [pid, ...(proc(`${pid}/task/${pid}/children`).match(/\d+/g) ?? []).flatMap(treeOf)]
const mbOf = (key, pid) =>
  Number(new RegExp(`${key}:\\s*(\\d+)`).exec(proc(`${pid}/status`))?.[1] ?? 0) / 1000

let child
let capMb = CAP_MB

function end() {
  if (child?.connected)
    for (const pid of treeOf(child.pid)) orNothing(() => process.kill(Number(pid), 'SIGKILL'))
}

function retire() {
  end()
  child = undefined
}

afterAll(retire)
// The allocator gives little back, and what one test has used must not count against the next.
afterEach(() => {
  if (child && mbOf('VmRSS', child.pid) > CAP_MB / 2) retire()
})

/** For one test of input that is within its limits, and needs more. */
export function raiseCap(mb) {
  capMb = mb
  onTestFinished(() => {
    capMb = CAP_MB
    retire()
  })
}

/** Takes one of the ways in product.ts, with this process's variables. A file's tests share the process. */
export async function capped(way, ...given) {
  if (!child?.connected)
    child = fork(path.join(import.meta.dirname, 'product.ts'), {
      execArgv: ['--no-warnings', '--expose-gc', `--max-old-space-size=${HEAP_MB}`],
      env: { ...process.env, NODE_COMPILE_CACHE: packagePath('node_modules/.cache/tests') },
      serialization: 'advanced',
    })
  const { value, error } = await watching(async () => {
    child.send({ way, given, env: { ...process.env } })
    return (await once(child, 'message'))[0]
  })
  if (error) throw Object.assign(new Error(error.message), error)
  return value
}

/** Holds the cap while `work` makes the product do something. */
export async function watching(work) {
  for (const pid of treeOf(child.pid)) orNothing(() => fs.writeFileSync(`/proc/${pid}/clear_refs`, '5'))
  let peakMb = 0
  const look = () => {
    peakMb = Math.max(peakMb, ...treeOf(child.pid).map((pid) => mbOf('VmHWM', pid)))
    if (peakMb > capMb) end()
  }
  const timer = setInterval(look, WATCH_MS)
  const done = new AbortController()
  const exited = once(child, 'exit', done).catch(() => [])
  try {
    const answer = await Promise.race([work(), exited])
    look()
    if (peakMb <= capMb && child.connected) return answer
    await exited
    child = undefined
    throw new Error(`The product died, or passed the cap on memory. Its peak was ${Math.round(peakMb)} MB.`)
  } finally {
    clearInterval(timer)
    done.abort()
  }
}

/** The message of a refusal. A crash, or an error that nothing expected, is none. */
export async function refusalOf(way, ...given) {
  const outcome = await capped(way, ...given).then(
    () => new Error('It was not refused.'),
    (error) => error,
  )
  if (!['Refusal', 'ToolFailure'].includes(outcome.name)) throw outcome
  return outcome.message
}

const ungrouped = (text) => text.replace(/(?<=\d),(?=\d{3})/g, '')

/** The message gives the figure, and so does that page of the manual. */
export function expectStated(message, figure, page) {
  const alone = new RegExp(`(?<![\\d.])${ungrouped(figure)}(?!\\d)`)
  expect(ungrouped(message)).toMatch(alone)
  expect(alone.test(ungrouped(fs.readFileSync(`docs/${page}.md`, 'utf8'))), `${figure} in ${page}`).toBe(true)
}

/** Writes `text` to a stream for as long as anyone reads it. */
export function flood(stream, text) {
  const piece = Buffer.from(text.repeat(Math.ceil(65_536 / text.length)))
  const write = () => stream.write(piece, (error) => error || setImmediate(write))
  stream.on('error', () => stream.destroy())
  write()
}
