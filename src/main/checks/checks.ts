// A task's `done_when`, which also serves as an eval's graders.
import { someOf } from '../../shared/views/account.ts'
import { Refusal, messageOf } from '../../shared/text/errors.ts'
import { ancestorsOf, netChanges } from '../../shared/log/files.ts'
import {
  type Check,
  type CheckResult,
  describeCheck,
  describeItems,
  nameOf,
} from '../../shared/task/checks.ts'
import { plural } from '../../shared/text/format.ts'
import type { RunState } from '../../shared/log/state.ts'
import { loadJsonSchema } from '../config/json-schema.ts'
import type { Clock } from '../engine/clock.ts'
import type { Checks } from '../engine/ports.ts'
import { checkTable } from '../fields/survey.ts'
import { type PathTest, covering, matching } from '../guards/glob.ts'
import { runShell } from '../sandbox/run-shell.ts'
import type { Sandbox } from '../sandbox/types.ts'
import { confine } from '../workspace/confine.ts'
import { readStart, readWhole } from '../workspace/read.ts'
import { resolveGlob } from '../workspace/resolve-glob.ts'
import { decodeText } from '../workspace/text.ts'
import { DEPENDENCY_FOLDERS } from '../workspace/walk.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { changedSinceChecks } from './afterwards.ts'
import { doubtsIn } from './doubts.ts'
import { checkItems, whatIsWrongWith } from './items.ts'
import { documentsIn, faultInRecords } from './records.ts'
import { relianceOf } from './reliance.ts'

/** Python would otherwise run compiled files from the folder in place of the protected tests. */
const PRELUDE = 'export PYTHONPYCACHEPREFIX="${TMPDIR:-/tmp}/pycache"; '
export const MAX_NAMED = 10

const MAX_BLANK_BYTES = 256

interface Setting {
  /** The folder that the globs were written for. */
  folder: string
  workspace: Workspace
  sandbox(): Promise<Sandbox>
  clock: Clock
}

type Finding = Omit<CheckResult, 'title'>

/**
 * A check on a place where changes are not seen would pass whatever the run did. `isOpenToProcesses` says
 * whether a command or an MCP server could write at a path.
 */
export function refuseBlindChecks(checks: Check[], folder: string, isOpenToProcesses: PathTest): void {
  for (const { files, unchanged } of checks) {
    const written = files ?? unchanged
    if (!written) continue
    const globs = resolveGlob(folder, written)
    if (globs.length === 0)
      throw new Refusal(`The check on ${written} must name files inside the folder, ${folder}.`)
    if (!unchanged) continue
    const unseen = globs
      .flatMap((glob) => [...ancestorsOf(glob), glob])
      .find((path) => DEPENDENCY_FOLDERS.has(nameOf(path)) && isOpenToProcesses(path))
    if (unseen)
      throw new Refusal(
        `What a command changes inside ${unseen} is not seen, so "unchanged: ${unchanged}" could not fail. List ${unseen} under protect instead.`,
      )
  }
}

/** Refuses at once if a schema is bad, or if a command would find no sandbox. */
export async function openChecks(list: Check[], setting: Setting): Promise<Checks> {
  const { folder, workspace, clock } = setting
  const schemas = new Map(list.flatMap(({ schema }) => (schema ? [[schema, loadJsonSchema(schema)]] : [])))
  const sandbox = list.some(({ command }) => command) ? await setting.sandbox() : undefined

  /** What is wrong with the content of a file that `check` counts. */
  async function misfit({ schema = '', columns = [] }: Check, path: string): Promise<string | undefined> {
    const fits = schemas.get(schema)
    if (!fits && columns.length === 0) return undefined
    const bytes = await readWhole(await confine(workspace, path), undefined, 'checked')
    const [first, ...others] = fits ? documentsIn(path, bytes) : []
    return fits?.(first, others) ?? (columns.length > 0 ? faultInRecords(path, bytes, columns) : undefined)
  }

  return {
    async runCommands({ limits }, signal) {
      const results: CheckResult[] = []
      for (const check of list) {
        if (!check.command || !sandbox) continue
        const options = { signal, clock, timeoutMs: limits.toolTimeMs }
        const { ok, text } = await runShell(sandbox, PRELUDE + check.command, options)
        results.push({ title: describeCheck(check), ok, detail: text })
      }
      return results
    },
    async inspectItem({ ledger }, item) {
      if (item.status === 'unknown' || !ledger) return undefined
      if (item.status === 'left')
        return { title: describeItems(ledger.rules), ok: false, detail: `Not done: ${whatIsWrongWith(item)}` }
      for (const check of list) {
        const path = item.output ?? item.path
        const isOfContent = check.schema ?? check.columns
        if (!isOfContent || !path || !matching(resolveGlob(folder, check.files ?? ''))(path)) continue
        const problem = await misfit(check, path).catch(messageOf)
        if (problem)
          return {
            title: `${path} ${check.schema ? 'fits its schema' : 'has its columns'}`,
            ok: false,
            detail: problem,
          }
      }
      return undefined
    },
    async inspect(state) {
      const { ledger } = state
      const results = ledger
        ? [...checkItems(ledger), ...(await checkTable(workspace, ledger, MAX_NAMED))]
        : []
      for (const check of list) {
        const title = describeCheck(check)
        if (check.unchanged)
          results.push({ title, ...changesTo(state, resolveGlob(folder, check.unchanged)) })
        if (!check.files) continue
        const paths = writtenAmong(state, matching(resolveGlob(folder, check.files)))
        results.push({
          title,
          ...(await outputs(paths, check.count, (path) => misfit(check, path))),
        })
      }
      return results
    },
    changedSince: changedSinceChecks,
    doubts: (state, ending) =>
      doubtsIn(state, ending, {
        reliance: sandbox && relianceOf(list, workspace.root, folder),
        isCounted: matching(list.flatMap(({ files }) => (files ? resolveGlob(folder, files) : []))),
        isBlank: (path) => isBlank(workspace, path).catch(() => false),
      }),
  }
}

async function isBlank(workspace: Workspace, path: string): Promise<boolean> {
  const start = await readStart(await confine(workspace, path), MAX_BLANK_BYTES)
  return start.length < MAX_BLANK_BYTES && decodeText(start)?.text.trim() === ''
}

function changesTo({ changes }: RunState, globs: string[]): Finding {
  const changed = netChanges(changes)
    .map(({ path }) => path)
    .filter(covering(globs))
  return {
    ok: changed.length === 0,
    detail: changed.length > 0 ? `Changed: ${someOf(changed, MAX_NAMED)}.` : '',
  }
}

/** What a trial of the first items wrote, and is still there, adds to the run's own. It cannot stand in for them. */
function writtenAmong({ written, changes, start }: RunState, isWanted: (path: string) => boolean): string[] {
  const own = [...written.keys()].filter(isWanted)
  if (own.length === 0 || !start.skipped?.written) return own
  const now = new Map(changes.map(({ path, after }) => [path.normalize(), after]))
  const earlier = start.skipped.written.filter((path) => isWanted(path) && now.get(path) !== null)
  return [...new Set([...earlier, ...own])]
}

async function outputs(
  paths: string[],
  count: number | undefined,
  misfit: (path: string) => Promise<string | undefined>,
): Promise<Finding> {
  const tally = `This run wrote ${plural(paths.length, 'such file')}${paths.length > 0 ? `: ${someOf(paths, MAX_NAMED)}` : ''}.`
  const problems: string[] = []
  for (const path of paths) {
    const problem = await misfit(path).catch(messageOf)
    if (problem && problems.push(`${path}: ${problem}`) === MAX_NAMED) break
  }
  const isCounted = count === undefined ? paths.length > 0 : paths.length === count
  return { ok: isCounted && problems.length === 0, detail: [tally, ...problems].join('\n') }
}
