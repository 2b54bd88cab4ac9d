// One task on a folder of its own, run and resumed until it reaches an ending of its own.
import { once } from 'node:events'
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import type { TaskDraft } from '../../src/shared/task/task.ts'
import { textOf } from '../support/product.ts'
import { Dice } from './dice.ts'
import { INPUTS, JOURNAL, JOURNAL_END, Model } from './model.ts'
import type { Night } from './night.ts'
import { PRICE, type StandIn, type Turn, startApi } from './stand-in.ts'
import { treeOf } from './tree.ts'
import path from 'node:path'

const KILL_PERCENT = 6
const KILL_WITHIN_MS = 300
const FULL_DISK = /disk is full|no space/i
const MAX_STARTS = 15

export const summarySchema = z.object({
  run: z.string(),
  reason: z.string(),
  detail: z.string(),
  head: z.string(),
  steps: z.number(),
  usd: z.number(),
})

export interface Job {
  name: string
  folder: string
  taskFile: string
  isStaged: boolean
  limits: { usd: number; tokens: number; steps: number; context: number }
  before: string
  api: StandIn
  model: Model
  vendor: string
  /** The marks that reached the vendor's server. */
  posted: string[]
  /** The head of the log, each time that an ending reported it. */
  heads: string[]
  run?: string
  /** Of each request, the chance that a kill follows. */
  killPercent: number
  kill?: () => void
}

function layOut(folder: string): void {
  for (const part of ['in', 'spare', 'empty']) mkdirSync(path.join(folder, part), { recursive: true })
  for (let n = 0; n < INPUTS; n++) {
    writeFileSync(path.join(folder, `in/${n}.txt`), textOf(n) + textOf(n + INPUTS) + textOf(n + 2 * INPUTS))
    writeFileSync(path.join(folder, `spare/${n}.txt`), `Spare ${n}\r\n`, { mode: 0o640 })
  }
  writeFileSync(path.join(folder, JOURNAL), `${JOURNAL_END}\n`)
  symlinkSync(JOURNAL, path.join(folder, 'link'))
}

/** It serves until the soak exits. */
async function startVendor(posted: string[]): Promise<string> {
  const server = createServer((request, response) => {
    posted.push(path.basename(request.url ?? ''))
    setTimeout(() => response.end('Noted.'), 100)
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return `http://127.0.0.1:${z.object({ port: z.number() }).parse(server.address()).port}`
}

/** The kinds come in turn, so that a short soak has them all. */
export async function prepareJob(night: Night, number: number, keys?: Partial<TaskDraft>): Promise<Job> {
  const name = `job-${number}`
  const dice = new Dice(`${night.seed} ${name}`)
  const [isStaged, hasItems, isCramped] = [number % 2 === 1, number % 3 === 1, number % 3 === 2]
  const roomy = { usd: 20, tokens: 5_000_000, steps: 200, context: isCramped ? 9000 : 150_000 }
  const tight = [{}, {}, { usd: 0.4 }, {}, { tokens: 70_000 }, {}, { steps: 11 }][number % 7]
  const limits = { ...roomy, ...tight }
  const posted: string[] = []
  const vendor = await startVendor(posted)
  const model = new Model(night, dice, vendor)

  function onRequest({ tokens }: Turn): void {
    night.check('No cap passed', tokens <= limits.context, `${name} sent a request of ${tokens} tokens`)
    const { kill, killPercent } = job
    if (dice.chance(killPercent) && kill) setTimeout(kill, dice.below(KILL_WITHIN_MS))
  }
  const api = await startApi((turn) => (onRequest(turn), model.reply(turn)), {
    summaries: (turn) => (onRequest(turn), model.summary(turn)),
  })
  night.bills.push(api)

  const folder = path.join(night.root, name)
  const task: TaskDraft = {
    folder,
    prompt: 'Do the job.',
    price: PRICE,
    limits: { ...limits, stall: '2s' },
    permissions: { allow: ['run_command', 'delete_file', 'http_request'] },
    network: [{ url: `${vendor}/`, per_minute: 6000 }],
    staged: isStaged,
    ...(hasItems
      ? { items: { files: 'in/*', produces: 'out/{stem}.txt', separately: true, parallel: 3 } }
      : { done_when: [{ command: 'test -s out/done.txt' }] }),
    ...keys,
  }
  while (night.isDiskFull) await sleep(100)
  // From here on nothing is awaited, so the disk cannot fill under these writes.
  layOut(folder)
  const taskFile = `${folder}.json`
  writeFileSync(taskFile, JSON.stringify(task))
  night.count('jobs')
  night.count('jobs that were staged', Number(isStaged))
  night.count('jobs with separate items', Number(hasItems))
  const job: Job = {
    name,
    folder,
    taskFile,
    isStaged,
    limits,
    before: treeOf(folder),
    api,
    model,
    vendor,
    posted,
    heads: [],
    killPercent: KILL_PERCENT,
  }
  return job
}

/** A fault struck while a verified run applied itself. True if another one struck now. */
async function finishApply(night: Night, { name, api, run = '' }: Job): Promise<boolean> {
  while (night.isDiskFull) await sleep(100)
  const { code, lines, stderr } = await night.start(api, 'apply', run).exit
  const isFullDisk = FULL_DISK.test(JSON.stringify([lines, stderr]))
  night.check('No crash, hang or bad request', code === 0 || isFullDisk, `${name} was not applied: ${stderr}`)
  night.count('applies finished by hand', Number(code === 0))
  return isFullDisk
}

/** False once the job has reached an ending that no fault caused. */
async function startOnce(night: Night, job: Job): Promise<boolean> {
  const { ceilingUsd } = night
  const { child, exit } = night.start(job.api, ...(job.run ? ['resume', job.run] : ['run', job.taskFile]))
  job.kill = () => child.kill('SIGKILL')
  const { code, lines, stderr } = await exit
  const started = z.object({ run: z.string() }).safeParse(lines[0]).data?.run
  if (started && job.run) night.count('resumes')
  job.run ??= started
  if (code === null) {
    night.count('kills of a run')
    return true
  }

  const summary = summarySchema.safeParse(lines.at(-1)).data
  if (summary) job.heads.push(summary.head)
  const cause = summary?.detail ?? stderr
  if (cause.includes('Finish with `nightdesk apply')) return finishApply(night, job)
  const isFullDisk = FULL_DISK.test(cause)
  const isAtCeiling = /daily ceiling/.test(cause)
  if (isFullDisk) night.count(summary ? 'runs ended by a full disk' : 'starts refused for a full disk')
  else if (isAtCeiling) night.count('runs ended by the daily ceiling')
  else if (summary && summary.reason !== 'error') night.count(`jobs that ended ${summary.reason}`)
  else night.check('No crash, hang or bad request', false, `${job.name} failed: ${cause}`)

  while (night.isDiskFull) await sleep(100)
  if (isAtCeiling && night.ceilingUsd === ceilingUsd) night.raiseCeiling()
  return isFullDisk || isAtCeiling
}

export async function work(night: Night, job: Job): Promise<void> {
  for (let starts = 1; (await startOnce(night, job)) && starts < MAX_STARTS && !night.isOver;) starts += 1
  // Only the bill is needed from here on.
  job.api.turns.length = job.api.summaries.length = 0
}
