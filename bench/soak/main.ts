// npm run soak -- [--time 80s] [--faults 1000] [--only jobs|service|person] [--seed text] [--processes 3]
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Command, Option } from 'commander'
import { z } from 'zod'
import { isOnPath } from '../../bin/launcher/programs.js'
import { SECOND, count, duration, millisecondsOf } from '../../src/shared/text/units.ts'
import { Dice } from './dice.ts'
import { canMount, fill, makeRoom, onOwnDisk } from './disk.ts'
import { type Job, prepareJob, work } from './job.ts'
import { CLAIMS, EXPECTED, Night } from './night.ts'
import { proveJob, proveNoStrays } from './proofs.ts'

const EXIT = { failed: 3, interrupted: 130 }
const BYSTANDERS = [['runs'], ['search', 'mark'], ['report'], ['storage', '--collect']]

const program = new Command('npm run soak --')
  .description(
    'Runs the built product under faults, then checks its promises. Exits with 3 if one is broken.',
  )
  .option(
    '--time <time>',
    'how long the long jobs, and then the service, meet faults; checks take longer',
    '80s',
  )
  .option('--faults <n>', "the least number of faults in the person's nights, a tenth of them kills", '1000')
  .option(
    '--only <part>',
    '"jobs" for the long jobs, "service" for unattended ones, or "person" for nights with a person',
  )
  .option('--seed <text>', "decides each job's calls and faults, but not how processes interleave", '1')
  .option('--processes <n>', 'runs at once', '3')
  .addOption(new Option('--own-disk <folder>').hideHelp())
  .parse()
const parsed = z
  .object({
    time: duration,
    faults: count(),
    only: z.enum(['jobs', 'service', 'person']).optional(),
    seed: z.string(),
    processes: count(),
    ownDisk: z.string().optional(),
  })
  .safeParse(program.opts())
const options = parsed.data ?? program.error(z.prettifyError(parsed.error))
const includes = (part: typeof options.only): boolean => (options.only ?? part) === part
if (includes('service') && !isOnPath('ntfy'))
  program.error(
    'The service part needs ntfy on the PATH. Install it from conda-forge, or choose a part with --only.',
  )

const inParallel = (lane: () => Promise<void>) => Promise.all(Array.from({ length: options.processes }, lane))

async function fillNowAndThen(night: Night): Promise<void> {
  const dice = new Dice(`${night.seed} disk`)
  while (!night.isOver) {
    await sleep(6 * SECOND + dice.below(6 * SECOND))
    night.isDiskFull = !night.isOver && fill(night.root, dice.below(60_000))
    if (!night.isDiskFull) continue
    night.count('times that the disk was full')
    await sleep(SECOND / 2 + dice.below(2 * SECOND))
    makeRoom(night.root)
    night.isDiskFull = false
  }
}

async function lookOn(night: Night, jobs: Job[]): Promise<void> {
  for (let turn = 0; !night.isOver; turn++) {
    await sleep(2 * SECOND)
    const [job, args] = [jobs[0], BYSTANDERS[turn % BYSTANDERS.length]]
    if (!job || !args) continue
    await night.start(job.api, ...args).exit
    night.count('other commands on the store')
  }
}

function report(night: Night): string {
  const counts = [...night.counts].toSorted(([a], [b]) => a.localeCompare(b))
  const claims = CLAIMS.flatMap((claim) => {
    const checks = night.checks.filter((check) => check.claim === claim)
    const failures = checks.flatMap(({ failure }) => (failure === undefined ? [] : [`    ${failure}`]))
    const verdict = failures.length > 0 ? 'BROKEN' : checks.length > 0 ? 'holds' : 'NOT CHECKED'
    return [`${claim}: ${verdict} (checks: ${checks.length})`, ...new Set(failures)]
  })
  return [
    ...counts.map(([what, times]) => `${String(times).padStart(6)}  ${what}`),
    ...(options.ownDisk ? [] : ['The disk was never full: this machine lets no user mount a tmpfs.']),
    `\nBilled $${night.billedUsd.toFixed(2)} under a daily ceiling that rose to $${night.ceilingUsd}.\n`,
    ...claims,
    `\nSeed ${night.seed}, ${Math.round(process.uptime())} seconds.`,
  ].join('\n')
}

async function soakJobs(night: Night): Promise<void> {
  for (const what of EXPECTED) night.count(what, 0)
  const jobs: Job[] = []
  let started = 0
  console.error(`Soaking for ${options.time}.`)
  setTimeout(() => (night.isOver = true), millisecondsOf(options.time))
  await Promise.all([
    inParallel(async () => {
      while (!night.isOver) {
        const job = await prepareJob(night, started++)
        jobs.push(job)
        await work(night, job)
      }
    }),
    lookOn(night, jobs),
    options.ownDisk && fillNowAndThen(night),
  ])

  console.error('Checking.')
  night.checkCeiling()
  await inParallel(async () => {
    for (let job = jobs.shift(); job; job = jobs.shift()) await proveJob(night, job)
  })
}

async function soak(root: string): Promise<number> {
  const night = new Night(root, options.seed)
  process.on('exit', () => night.children.forEach((child) => child.kill('SIGKILL')))
  if (includes('jobs')) await soakJobs(night)
  if (includes('service')) {
    console.error(`Soaking the service for ${options.time}.`)
    const { soakService } = await import('./service/main.ts')
    await soakService(night, millisecondsOf(options.time), options.processes)
  }
  if (includes('person')) {
    const { faults, processes: lanes, ownDisk } = options
    console.error(`Soaking with a person, for ${faults} faults.`)
    const { soakWithPerson } = await import('./person/nights.ts')
    await soakWithPerson(night, { faults, lanes, canFill: ownDisk !== undefined })
  }
  proveNoStrays(night)
  console.log(report(night))
  return night.checks.some(({ failure }) => failure !== undefined) ? EXIT.failed : 0
}

/** Starts again in a namespace where `root` is a disk of its own, if the machine allows that. */
async function soakInScratch(): Promise<number> {
  const root = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'nightdesk-soak-')))
  process.on('exit', () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }))
  if (!canMount(root)) return soak(root)
  const again = [process.execPath, ...process.execArgv, ...process.argv.slice(1), '--own-disk', root]
  const child = spawn('unshare', onOwnDisk(root, ...again), { stdio: 'inherit' })
  process.on('exit', () => child.kill())
  await once(child, 'exit')
  return child.exitCode ?? EXIT.interrupted
}

for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(EXIT.interrupted))
process.exit(await (options.ownDisk ? soak(options.ownDisk) : soakInScratch()))
