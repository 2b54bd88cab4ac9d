// What must hold whenever Nightdesk is at rest, even straight after a crash.
import { existsSync } from 'node:fs'
import path from 'node:path'
import { messageOf } from '../../../src/shared/text/errors.ts'
import { contentOf, treeOf } from '../tree.ts'
import type { Desk } from './desk.ts'
import { RESULT, modelsWorkIn } from './folder.ts'

export async function proveSummaries(desk: Desk, run: string): Promise<void> {
  const { client, folder, person } = desk
  const shown = await client.call('summary', { run })
  const listed = (await client.call('runs', {})).filter((each) => each.run === run)
  const reported = (await client.call('report', { since: '24h' })).runs.filter((each) => each.run === run)
  const work = modelsWorkIn(folder)
  for (const { done } of [shown, ...listed, ...reported]) {
    const isUntrue = /no files changed/i.test(done) && work.length > 0
    desk.check('No summary untrue', !isUntrue, `"${done}", but the run ${work.join(', ')}`)
  }
  for (const { ok, checked, staged, undone, detail } of [shown, ...listed]) {
    const isDelivered = existsSync(path.join(folder, RESULT)) && !staged
    desk.check(
      'No summary untrue',
      !(ok && checked && !undone) || isDelivered,
      `ok, but its work is not in the folder: ${detail}`,
    )
  }
  // The model never tries the boundary, so any strike is for something that the person did.
  const strikes = shown.flags.filter(({ kind }) => kind === 'boundary').map(({ text }) => text)
  const unjust = strikes.filter((text) => person.isCareful || /vault|rates|test\//.test(text))
  desk.check('A change under a mount stays, with no strike', unjust.length === 0, unjust.join(' '))
}

export async function proveReadingChangesNothing(desk: Desk, run: string): Promise<void> {
  const { client, disks, person } = desk
  const readings = {
    'runs, show and report': () => proveSummaries(desk, run),
    diff: () => client.call('diff', { run }),
    'undo --dry-run': () => client.call('undo', { run }),
    'apply --dry-run': () => client.call('apply', { run }),
  }
  const look = (): string[] =>
    [disks.folder, person.copy ?? []]
      .flat()
      .flatMap((root) => (existsSync(root) ? treeOf(root).split('\n') : []))
  let before = look()
  for (const [name, read] of Object.entries(readings)) {
    const failure = await read().then(() => undefined, messageOf)
    // A preview is refused where there is nothing to apply, or something else to finish first.
    if (!name.endsWith('--dry-run'))
      desk.check('No crash, hang or bad request', !failure, `${name}: ${failure}`)
    const [was, is] = [before, look()]
    const differences = [...was, ...is].filter((line) => was.includes(line) !== is.includes(line))
    desk.check('Reading changes no folder', differences.length === 0, `${name}: ${differences.join('; ')}`)
    before = is
  }
  await proveSummaries(desk, run)
}

export function proveMountsKept(desk: Desk): void {
  const { folder, person } = desk
  for (const [file, left] of person.leftUnderMounts) {
    // A copy goes once it is applied.
    if (![folder, person.copy].some((root) => root && file.startsWith(`${root}/`))) continue
    const found = contentOf(file)
    desk.check(
      'A change under a mount stays, with no strike',
      found === left,
      `${file} was left as ${JSON.stringify(left)} and is ${JSON.stringify(found)}`,
    )
    if (found !== left) person.leftUnderMounts.delete(file)
  }
}
