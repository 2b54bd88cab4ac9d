import { stringify } from 'yaml'
import type { Handlers } from '../../shared/api/method.ts'
import type { PREVIEW_API, Preview } from '../../shared/api/preview.ts'
import { type Task, isFree, isScripted } from '../../shared/task/task.ts'
import { orProblem } from '../../shared/text/errors.ts'
import { formatUsd } from '../../shared/text/format.ts'
import { secretSpansIn } from '../config/server-secrets.ts'
import { loadSettings } from '../config/settings-file.ts'
import { findTariff } from '../models/prices.ts'
import { sitesOf } from '../network/sites.ts'
import type { Records } from '../store/reader.ts'
import { startsAfter } from '../tasks/schedule.ts'
import { placeholdersFor } from '../tasks/service-secrets.ts'
import { checkDraft, fileOfDraft, folderNamedIn } from '../tasks/task-file.ts'
import { checksPreview } from './checked.ts'
import { factsOf, lookThrough } from './folder.ts'
import { itemsPreview, tablePreview } from './items.ts'

const STARTS_SHOWN = 3

/** Worded here, since a browser may be in another zone than the machine that keeps the schedule. */
function startsOf(schedule: string, now: number): Preview['starts'] {
  const format = new Intl.DateTimeFormat('en-GB', { dateStyle: 'full', timeStyle: 'short' })
  const times: string[] = []
  for (const at of startsAfter(schedule, now)) if (times.push(format.format(at)) === STARTS_SHOWN) break
  return { zone: format.resolvedOptions().timeZone, times }
}

function ceilingInWords({ store, clock }: Records, task: Task): string | undefined {
  const settings = loadSettings(store.home)
  const tariff = orProblem(() => findTariff(task, settings)).value
  if (isScripted(task) || (tariff && isFree(tariff))) return undefined
  const cap = settings.daily_usd
  if (cap === undefined)
    return 'There is no daily ceiling for all runs together. You can set one in Settings.'
  const left = store.spend.leftOf(cap, clock.now())
  const sooner = left < task.limits.usd ? ', so a run that starts now stops there' : ''
  return `${formatUsd(left)} of the daily ceiling of ${formatUsd(cap)} is left${sooner}.`
}

async function connectionObstacles({ network }: Task): Promise<string[]> {
  const saved = await placeholdersFor(network)
  const keyed = network.some(({ url }) => secretSpansIn(URL.parse(url)?.search ?? '', '').length > 0)
  return [
    orProblem(() => sitesOf(network, saved)).problem ?? [],
    keyed ? 'The address seems to hold a key, which the task file would keep. Send it in a header.' : [],
  ].flat()
}

async function previewOf(records: Records, task: Task): Promise<Preview> {
  const { items: rules, folder, schedule } = task
  const items = rules && itemsPreview(rules, folder, await lookThrough(folder))
  const table = rules && (await tablePreview(rules, folder))
  return {
    files: items?.files ?? [],
    sample: items?.sample,
    table: table?.table,
    starts: schedule ? startsOf(schedule, records.clock.now()) : undefined,
    ...checksPreview(task),
    ceiling: ceilingInWords(records, task),
    obstacles: [
      ...(items?.obstacles ?? []),
      ...(table?.obstacles ?? []),
      ...(await connectionObstacles(task)),
    ],
  }
}

export function handlersFor(records: Records): Handlers<typeof PREVIEW_API> {
  const { home } = records.store
  return {
    folderFacts({ path, folder: written }) {
      const folder = folderNamedIn(fileOfDraft(home, path), written)
      return folder ? factsOf(folder) : null
    },
    previewTask({ path, draft }) {
      const checked = checkDraft(draft, fileOfDraft(home, path))
      return 'task' in checked ? previewOf(records, checked.task) : null
    },
    taskText: ({ draft }) => stringify(draft),
  }
}
