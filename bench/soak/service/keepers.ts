// The service, which is killed again and again, a console that stands in for it, and the schedules that they keep.
import { mkdirSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { TaskDraft } from '../../../src/shared/task/task.ts'
import { MINUTE, SECOND } from '../../../src/shared/text/units.ts'
import type { Summary } from '../../../src/shared/views/summary.ts'
import { Dice } from '../dice.ts'
import type { Night } from '../night.ts'
import type { Gate } from './gate.ts'

const SCHEDULES = ['minutely-1', 'minutely-2']
/** A start can be taken until the next one is due, and its process then has to load. */
const LATEST_START_MS = MINUTE + 20 * SECOND

export function saveSchedules({ root, home }: Night): void {
  const script = path.join(root, 'minutely.json')
  writeFileSync(script, JSON.stringify([{ text: 'Done.' }]))
  mkdirSync(path.join(home, 'tasks'))
  for (const name of SCHEDULES) {
    const folder = path.join(root, name)
    const task: TaskDraft = {
      name,
      folder,
      prompt: 'Look.',
      model: `script:${script}`,
      schedule: '* * * * *',
    }
    mkdirSync(folder)
    writeFileSync(path.join(home, 'tasks', `${name}.json`), JSON.stringify(task))
  }
}

/** Each run takes the earliest minute that it could be for, and no minute may be needed twice. */
export function proveSchedules(night: Night, runs: Summary[], savedAt: number): void {
  for (const name of SCHEDULES) {
    const starts = runs.filter((run) => run.name === name).map((run) => Date.parse(run.started_at))
    night.count('service: scheduled starts', starts.length)
    let taken = Math.floor(savedAt / MINUTE)
    for (const at of starts.toSorted((a, b) => a - b)) {
      const minute = Math.max(taken + 1, Math.ceil((at - LATEST_START_MS) / MINUTE))
      const isOwn = minute * MINUTE <= at
      night.check(
        'No schedule started twice',
        isOwn,
        `${name} started again at ${new Date(at).toISOString()}`,
      )
      if (isOwn) taken = minute
    }
  }
}

/** Kills fall on each minute's first seconds too, when the schedules are being started. */
export async function keepKilling(night: Night, gate: Gate, isOver: () => boolean): Promise<void> {
  const dice = new Dice(`${night.seed} service`)
  while (!isOver()) {
    const second = dice.pick(['service', 'run'], ['serve', '--port', '0'])
    const keepers = [['service', 'run'], second].map((args) => night.start(gate, ...args))
    const toNextMinute = MINUTE - (Date.now() % MINUTE)
    await sleep(Math.min(6 * SECOND + dice.below(12 * SECOND), toNextMinute + dice.below(2 * SECOND)))
    for (const { child, exit } of keepers) {
      child.kill('SIGKILL')
      await exit
      await sleep(dice.below(3 * SECOND))
    }
    night.count('service: kills of the service')
  }
}
