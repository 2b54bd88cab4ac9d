// The SDK's tools as ours, so that a call meets the same rules and reads the same in the log whoever made it.
import { z } from 'zod'
import type { ToolCall } from '../../../shared/log/messages.ts'
import type { Task } from '../../../shared/task/task.ts'
import { namesTool, parseRule } from '../../guards/rule.ts'

type Input = Record<string, unknown>

interface Mapping {
  ours: string
  /**
   * The SDK runs only what reads. Its Write drops trailing spaces and its Edit may take a line end too, so an
   * approved diff would not be what is done; its Bash would share a sandbox with the run's token.
   */
  runBy: 'sdk' | 'nightdesk'
  /** It comes upon files that it does not name, so a rule about some of them could not be kept. */
  roams?: true
  /** Nothing is checked here: our tool does that. One that changes files gets every field, such as `append`. */
  inputOf(input: Input): Input
}

const MAPPINGS = new Map<string, Mapping>(
  Object.entries({
    Read: {
      ours: 'read_file',
      runBy: 'sdk',
      inputOf: ({ file_path, offset, limit, pages }) => ({
        path: file_path,
        offset: offset || undefined,
        limit,
        ...pagesInput(pages),
      }),
    },
    Glob: { ours: 'list_files', runBy: 'sdk', roams: true, inputOf: globInput },
    Grep: {
      ours: 'search_files',
      runBy: 'sdk',
      roams: true,
      inputOf: ({ pattern, path, glob, '-i': ignore_case }) => ({ pattern, path, glob, ignore_case }),
    },
    Write: {
      ours: 'write_file',
      runBy: 'nightdesk',
      inputOf: ({ file_path, ...rest }) => ({ path: file_path, ...rest }),
    },
    Edit: {
      ours: 'edit_file',
      runBy: 'nightdesk',
      inputOf: ({ file_path, old_string, new_string, replace_all, ...rest }) => ({
        path: file_path,
        old: old_string,
        new: new_string,
        all: replace_all,
        ...rest,
      }),
    },
    Bash: {
      ours: 'run_command',
      runBy: 'nightdesk',
      inputOf: ({
        timeout,
        run_in_background,
        description: _said,
        dangerouslyDisableSandbox: _never,
        ...rest
      }) => ({
        timeout: typeof timeout === 'number' ? timeout / 1000 || undefined : timeout,
        background: run_in_background,
        ...rest,
      }),
    },
  } satisfies Record<string, Mapping>),
)

/** `3` or `2-5`, of a PDF. */
function pagesInput(pages: unknown): Input {
  const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(String(pages)) ?? []
  return first ? { offset: Number(first), limit: Number(last) - Number(first) + 1 } : {}
}

/** A pattern can lead out of the folder by itself, so its fixed start is judged as the path. */
function globInput({ pattern, path }: Input): Input {
  if (typeof pattern !== 'string' || !/^[/~]|(^|\/)\.\.\//.test(pattern)) return { path, glob: pattern }
  // Brackets there are more likely a folder's name, such as `Dropbox (Work)`.
  const [base = ''] = /^[^*?{]*\//.exec(pattern) ?? []
  const isWhole = typeof path !== 'string' || /^[/~]/.test(base)
  return { path: isWhole ? base : `${path}/${base}`, glob: pattern.slice(base.length) }
}

function limitsReading({ permissions: { ask, deny } }: Task): boolean {
  const rules = [...ask, ...deny].flatMap((text) => parseRule(text) ?? [])
  const readers = [...MAPPINGS.values()].filter(({ runBy }) => runBy === 'sdk')
  return rules.some((rule) => readers.some(({ ours }) => namesTool(rule, ours)))
}

/** By the SDK's name for the tool. */
export type Offer = ReadonlyMap<string, Mapping>

/** The SDK's tools that a task gets. `ours` are those that the built-in loop would have. */
export const offerFor = (task: Task, ours: { has(name: string): boolean }): Offer =>
  new Map([...MAPPINGS].filter(([, each]) => ours.has(each.ours) && !(each.roams && limitsReading(task))))

export const aliasesIn = (offer: Offer): Record<string, string> =>
  Object.fromEntries([...offer].flatMap(([name, { ours, runBy }]) => (runBy === 'sdk' ? [] : [[name, ours]])))

const inputSchema = z.record(z.string(), z.unknown()).catch({})

/** `native` keeps the call as the model made it. One that is not on offer stays as it is, and finds no tool. */
export function translate(offer: Offer, call: ToolCall): ToolCall {
  const mapping = offer.get(call.name)
  if (!mapping) return call
  const entries = Object.entries(mapping.inputOf(inputSchema.parse(call.input)))
  return {
    ...call,
    name: mapping.ours,
    input: Object.fromEntries(entries.filter(([, value]) => value !== undefined && value !== null)),
    native: { ...call.native, name: call.name, input: call.input },
  }
}
