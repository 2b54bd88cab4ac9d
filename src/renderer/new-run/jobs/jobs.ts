// The kinds of job. A task file has no key for its kind: each is a way to read and write the ordinary keys.
import type { FolderFacts } from '../../../shared/api/preview.ts'
import { kindsIn } from '../../../shared/task/file-kinds.ts'
import { isSameData } from '../../../shared/task/merge.ts'
import { limitsSchema } from '../../../shared/task/task.ts'
import { type Draft, listAt, mapOf, textAt, valueAt, withValue } from '../draft.ts'

export const JOB_KINDS = ['documents', 'check', 'pull', 'other'] as const
export type JobKind = (typeof JOB_KINDS)[number]

export interface Job {
  title: string
  gist: string
  starter: Draft
  /** What has to be answered, each with the words that ask for it. `a.*.b` is `b` in any entry of a list. */
  needs: Record<string, string>
  /** The other keys that its own questions cover. */
  asks: string[]
  /** Keys that follow from the answers, until a person sets them. */
  writes: (draft: Draft) => Draft
  /** Those that follow only until the task is saved. */
  suggests: (draft: Draft, facts?: FolderFacts | null) => Draft
}

/** Room for a long document on a slow model. A scan usually takes a fraction. */
const PER_FILE = { usd: 0.05, minutes: 1, tokens: 40_000 }
const LEAST = { usd: 2, hours: 1, tokens: limitsSchema.parse({}).tokens }
/** So many of a prompt's first words name its job. */
const NAME_WORDS = 8
/** Nobody is there to answer at night. */
const APPROVAL_WAIT = '10m'
/** A rule covers one plain command, and not a pipe or a sequence. */
const PLAIN_COMMAND = /^[\w@%+:./-][\w@%+=:,./ -]*$/
/** These grow at their end, so their old records can be kept from the model. */
const GROWS = /\.(csv|tsv|jsonl|ndjson)$/i

/** What a new task takes along when it becomes another kind of job. */
const SHARED = ['folder', 'provider', 'model', 'price', 'effort', 'schedule']
/** A new file begins with these, in whatever order they were answered. */
const LEADING = ['name', 'folder', 'prompt']

/** The first entry of the list that has `key`. */
export const placeWith = (draft: Draft, list: string, key: string): number =>
  listAt(draft, list).findIndex((entry) => key in mapOf(entry))

/** Takes the `a.*.b` of `needs`. */
function answerAt(draft: Draft, key: string): string {
  const [list = '', inner] = key.split('.*.')
  return (
    inner ? textAt(mapOf(listAt(draft, list)[placeWith(draft, list, inner)]), inner) : textAt(draft, key)
  ).trim()
}

const namedAfterFolder = (words: string, draft: Draft): string =>
  [words, answerAt(draft, 'folder').split(/[/\\]/).findLast(Boolean)].filter(Boolean).join(' in ')

export function filesTicked(draft: Draft, facts?: FolderFacts | null): number {
  const { extensions = [], inSubfolders = false } = kindsIn(textAt(draft, 'items.files')) ?? {}
  return (facts?.kinds ?? [])
    .filter(({ extension }) => extensions.includes(extension))
    .reduce((sum, { here, below }) => sum + here + (inSubfolders ? below : 0), 0)
}

export function limitsFor(files: number) {
  const tokens = files * PER_FILE.tokens
  return {
    'limits.usd': Math.max(LEAST.usd, Math.ceil(files * PER_FILE.usd)),
    'limits.time': `${Math.max(LEAST.hours, Math.ceil((files * PER_FILE.minutes) / 60))}h`,
    'limits.tokens': tokens > LEAST.tokens ? tokens : undefined,
  }
}

export const JOBS: Record<JobKind, Job> = {
  documents: {
    title: 'Read documents',
    gist: 'Name each scan after what it says, and enter it in a table.',
    starter: {
      items: {
        fields: { supplier: 'text', date: 'date', total: 'money' },
        rename: '{supplier}_{date}_{total}',
        table: 'documents.csv',
        separately: true,
      },
      permissions: { deny: ['delete_file'] },
      limits: { approval_wait: APPROVAL_WAIT },
    },
    needs: { 'items.files': 'tick the kinds of file to read', 'items.fields': 'add something to read' },
    asks: ['items.rename', 'items.table', 'items.second_reader'],
    writes: () => ({
      prompt:
        'Read the values from {item}. If one is not there or cannot be read, report the file as unknown. Never guess.',
    }),
    suggests: (draft, facts) => ({
      name: namedAfterFolder('Read documents', draft),
      ...limitsFor(filesTicked(draft, facts)),
    }),
  },
  check: {
    title: 'Make a check pass',
    gist: 'Change code until its tests pass. The tests stay as they are.',
    starter: { done_when: [{ command: '' }], limits: { usd: 5, time: '2h', approval_wait: APPROVAL_WAIT } },
    needs: { 'done_when.*.command': 'give the command that must pass' },
    asks: [],
    writes(draft) {
      const command = answerAt(draft, 'done_when.*.command')
      return {
        prompt: `Change the code so that \`${command}\` passes. Mend the cause, and do not weaken or special-case a test.`,
        'permissions.allow': PLAIN_COMMAND.test(command) ? [`run_command(${command}*)`] : undefined,
      }
    },
    suggests: (draft) => ({ name: namedAfterFolder('Make the check pass', draft) }),
  },
  pull: {
    title: 'Pull from a service',
    gist: 'Fetch records from a web service into a file of yours.',
    starter: {
      staged: true,
      network: [{ url: '', per_minute: 30, max_requests: 200 }],
      done_when: [{ files: '' }],
      permissions: { deny: ['delete_file'] },
      limits: { usd: 2, time: '1h', approval_wait: APPROVAL_WAIT },
    },
    needs: { 'network.*.url': 'give the service’s address', 'done_when.*.files': 'name the file to save in' },
    asks: ['network.*.headers', 'done_when.*.columns'],
    writes(draft) {
      const file = answerAt(draft, 'done_when.*.files')
      return {
        prompt: `Fetch every page of ${answerAt(draft, 'network.*.url')} and add the records that are new to ${file}. Keep what is there. If nothing is new, write the file again as it is. If the service does not give its records, report that you are blocked.`,
        append_only: GROWS.test(file) ? [file] : undefined,
      }
    },
    suggests: (draft) => ({ name: `Pull ${answerAt(draft, 'done_when.*.files') || 'records'}` }),
  },
  other: {
    title: 'Anything else',
    gist: 'Say what to do in your own words.',
    starter: {},
    needs: { prompt: 'say what to do' },
    asks: [],
    writes: () => ({}),
    suggests(draft) {
      const words = answerAt(draft, 'prompt')
        .split(/\s+/, NAME_WORDS)
        .join(' ')
        .slice(0, 60)
        .replace(/[.,:;]$/, '')
      return { name: words ? namedAfterFolder(words, draft) : undefined }
    },
  },
}

/** Undefined if it says nothing yet of what to do. */
export function kindOf(draft: Draft): JobKind | undefined {
  const services = listAt(draft, 'network').length
  const checks = (key: string): boolean => placeWith(draft, 'done_when', key) >= 0
  if (valueAt(draft, 'items.fields') !== undefined) return 'documents'
  if (draft.items !== undefined) return 'other'
  if (services === 1 && checks('files')) return 'pull'
  if (services === 0 && checks('command')) return 'check'
  return Object.keys(draft).every((key) => SHARED.includes(key)) ? undefined : 'other'
}

export const withValues = (draft: Draft, values: Draft): Draft =>
  Object.entries(values).reduce((result, [key, value]) => withValue(result, key, value), draft)

export interface Setting {
  isNew: boolean
  facts?: FolderFacts | null
}

const followersOf = ({ writes, suggests }: Job, draft: Draft, { isNew, facts }: Setting): Draft => ({
  ...(isNew && suggests(draft, facts)),
  ...writes(draft),
})

/** `after`, with each key that still said what the job would write brought up to date. */
export function followed(job: Job, before: Draft, after: Draft, setting: Setting): Draft {
  const [was, is] = [followersOf(job, before, setting), followersOf(job, after, setting)]
  const isUntouched = (key: string): boolean =>
    [before, after].every((draft) => isSameData(valueAt(draft, key), was[key]))
  const changed = Object.entries(is).filter(
    ([key, value]) => isUntouched(key) && !isSameData(value, was[key]),
  )
  const result = withValues(after, Object.fromEntries(changed))
  const leading = LEADING.filter((key) => setting.isNew && key in result).map(
    (key) => [key, result[key]] as const,
  )
  return { ...Object.fromEntries(leading), ...result }
}

/** `earlier` is what was last answered for this job. */
export function startedAs(job: Job, from: Draft, earlier?: Draft): Draft {
  const setting = { isNew: true }
  const first = earlier ?? withValues(job.starter, followersOf(job, job.starter, setting))
  const shared = withValues(first, Object.fromEntries(SHARED.map((key) => [key, from[key]])))
  return followed(job, first, shared, setting)
}

/** The words that ask for what is still unanswered, by key. */
export const unanswered = ({ needs }: Job, draft: Draft): [key: string, words: string][] =>
  Object.entries({ folder: 'choose a folder', ...needs }).filter(([key]) => answerAt(draft, key) === '')

/** Whether a problem's key is at or below one of `keys`, which may have a `*` for a list's place. */
export const isAmong = (keys: string[], key: string): boolean =>
  keys.some((each) => `${key.replace(/\.\d+\./, '.*.')}.`.startsWith(`${each}.`))
