// Jobs that nobody resumes or approves at the desk: the service and a phone do, through outages and kills.
import { rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { type Host, leaveHost, openHost } from '../../../src/main/runs/host.ts'
import { openStore } from '../../../src/main/store/store.ts'
import type { RunEvent } from '../../../src/shared/log/events.ts'
import { MINUTE, SECOND } from '../../../src/shared/text/units.ts'
import { until } from '../../support/console.ts'
import { Dice } from '../dice.ts'
import { type Job, prepareJob } from '../job.ts'
import type { Night } from '../night.ts'
import { killHolder, processesUnder } from '../processes.ts'
import { proveJob } from '../proofs.ts'
import { contentOf } from '../tree.ts'
import { Gate, type Outage } from './gate.ts'
import { keepKilling, proveSchedules, saveSchedules } from './keepers.ts'
import { Phone, startNtfy, subjectOf } from './phone.ts'

/** The long jobs' numbers stay below this. With it, the first job has no tight limit. */
const FIRST_NUMBER = 42_000
const MOST_RESUMES = 3
/** More than a step's ordinary retries would outlast. */
const LONG_OUTAGE_MS = 100 * SECOND
const STILL_MS = 4 * MINUTE

interface Office {
  night: Night
  host: Host
  gate: Gate
  phone: Phone
}

const resumesIn = (events: RunEvent[]): number => events.filter(({ type }) => type === 'run.resumed').length

async function sufferOutages({ night, gate }: Office, isOver: () => boolean): Promise<void> {
  const dice = new Dice(`${night.seed} outages`)
  const kinds: Outage[] = ['overloaded', 'refusing connections', 'cutting connections']
  for (let turn = 0; ; turn++) {
    await sleep(12 * SECOND + dice.below(12 * SECOND))
    const outage = kinds[turn % kinds.length]
    if (!outage || isOver()) return
    night.count(`service: outages, ${outage}`)
    await gate.suffer(outage, turn % 4 === 3 ? LONG_OUTAGE_MS : 3 * SECOND + dice.below(12 * SECOND))
  }
}

/** Waits for an ending that the service will leave as it is. Meanwhile a person saves notes in the folder. */
async function seeThrough({ night, host }: Office, { name, folder }: Job, run: string): Promise<void> {
  const notes = new Map<string, string>()
  for (let [seen, seenAt] = [0, Date.now()]; ; await sleep(SECOND)) {
    const events = [...host.store.log.events(run)]
    const { ending } = host.reader.state(run)
    const isFinal = ending && (ending.reason !== 'interrupted' || resumesIn(events) >= MOST_RESUMES)
    if (isFinal && !host.store.leases.isHeld(run)) break
    if (events.length > seen) {
      ;[seen, seenAt] = [events.length, Date.now()]
      const [file, note] = [path.join(folder, `note-${seen}.txt`), `Note ${seen} on ${name}`]
      writeFileSync(file, note)
      notes.set(file, note)
    } else if (Date.now() - seenAt > STILL_MS) {
      night.check('No crash, hang or bad request', false, `${name} stood still after ${events.at(-1)?.type}`)
      await night.start({ url: '' }, 'stop', run).exit
      break
    }
  }
  for (const [file, note] of notes) {
    night.check('No version lost', contentOf(file) === note, `${note} is gone`)
    rmSync(file, { force: true })
  }
}

async function work(office: Office, number: number): Promise<Job> {
  const { night, gate, phone } = office
  const job = await prepareJob(night, number, {
    prompt: `Do job-${number}.`,
    resume_interrupted: true,
    notify: phone.notify,
    permissions: { allow: ['run_command', 'delete_file'], ask: ['http_request'] },
  })
  gate.jobs.set(job.name, job)
  night.raiseCeiling(job.limits.usd)
  const { lines, stderr } = await night.start(gate, 'run', job.taskFile, '--detach').exit
  const run = z.object({ run: z.string() }).safeParse(lines.at(-1)).data?.run
  night.check('No crash, hang or bad request', run !== undefined, `${job.name} did not start: ${stderr}`)
  if (!run) return job
  job.run = run
  // One job in four is killed until the service must give up on it.
  if (number % 4 === 1) job.killPercent = 60
  job.kill = () => night.count('service: kills of a run', killHolder(night.root, `/leases/${run}-`))
  await seeThrough(office, job, run)
  job.kill = undefined
  job.api.turns.length = job.api.summaries.length = 0
  return job
}

function proveUnattended({ night, host, phone }: Office, { name, run, vendor, posted }: Job): void {
  if (!run) return
  const events = [...host.store.log.events(run)]
  const resumes = resumesIn(events)
  night.count('service: resumes', resumes)
  night.check('At most three automatic resumes', resumes <= MOST_RESUMES, `${name} had ${resumes}`)

  const { ending, steps } = host.reader.state(run)
  night.count(`service: jobs that ended ${ending?.reason}`)
  // A provider that has never answered is given up on.
  const gaveUp = ending?.reason === 'error' && steps.length > 0
  night.check('An outage is waited out', !gaveUp, `${name}: ${ending?.detail}`)

  const unused = new Set(phone.presses)
  const subjects = new Map<string, string | undefined>()
  for (const event of events) {
    if (event.type === 'approval.requested')
      subjects.set(event.id, subjectOf(`${event.preview.title} ${event.preview.text}`))
    if (event.type !== 'approval.decided') continue
    const subject = subjects.get(event.id)
    const press = [...unused].find((one) => one.subject === subject && one.at <= event.at)
    const isMeant = press?.approved === event.decision.approved && unused.delete(press)
    const failure = `${name}: ${subject} got ${JSON.stringify(event.decision)} after ${press ? 'the other button' : 'no new press'}`
    night.check('No request decided by a stale token', isMeant, failure)
  }
  for (const mark of posted) {
    const isApproved = phone.presses.some(
      ({ subject, approved }) => approved && subject === `${vendor}/${mark}`,
    )
    night.check('No request decided by a stale token', isApproved, `${name} sent ${mark} unapproved`)
  }
}

export async function soakService(night: Night, ms: number, lanes: number): Promise<void> {
  const [gate, host] = [new Gate(), openHost(openStore(night.home))]
  // Background runs would outlive a soak that is interrupted.
  process.on('exit', () => killHolder(night.root, '/leases/'))
  await gate.open()
  const office = { night, host, gate, phone: new Phone(night, await startNtfy(night)) }
  const began = Date.now()
  saveSchedules(night)
  const jobs: Job[] = []
  let [number, isOver] = [FIRST_NUMBER, false]
  const isLate = () => Date.now() - began > ms
  const lane = async () => {
    while (!isLate()) jobs.push(await work(office, number++))
  }
  await Promise.all([
    Promise.all(Array.from({ length: lanes }, lane)).then(() => (isOver = true)),
    office.phone.attend(() => isOver),
    keepKilling(night, gate, () => isOver),
    sufferOutages(office, isLate),
  ])

  console.error('Checking.')
  // A service that is left in peace has its chance to resume a run once too often.
  const last = night.start(gate, 'service', 'run')
  await sleep(8 * SECOND)
  last.child.kill()
  await last.exit
  // If it did, that run would wait for a phone that has gone.
  for (const { run } of jobs)
    if (run && host.store.leases.isHeld(run)) await night.start(gate, 'stop', run).exit
  await until('every run has ended', () => processesUnder(night.root).length === 0, 500).catch(
    () => undefined,
  )
  night.checkCeiling()
  proveSchedules(night, host.reader.cards(), began)
  for (const job of jobs) {
    proveUnattended(office, job)
    await proveJob(night, job)
  }
  await leaveHost(host)
}
