// A project's own programs: its virtualenv and its node_modules/.bin.
import { existsSync, globSync, readdirSync, readlinkSync } from 'node:fs'
import path from 'node:path'
import type { PathTest } from '../guards/glob.ts'
import { relativeTo } from '../workspace/files.ts'
import { smallText } from './paths.ts'
import { ifPossible, resolved } from '../workspace/real-paths.ts'

const VENV_PROGRAMS = ['.venv/bin', 'venv/bin']
const NODE_PROGRAMS = 'node_modules/.bin'
/** They lead a command's PATH. */
export const PROGRAM_FOLDERS = [...VENV_PROGRAMS, NODE_PROGRAMS]
const MAX_LINKS = 40

export interface Places {
  /** Where the folder's files are. */
  root: string
  /** Where a process sees them. */
  folder: string
  /** The rest of its project, nearest first. */
  above: string[]
}

/** `admits` chooses among the folder's own program folders, by relative path. */
export function programVariables(
  { root, folder, above }: Places,
  searched: string,
  admits: PathTest = () => true,
): Record<string, string> {
  const find = (names: string[]): string[] => [
    ...names
      .filter((name) => existsSync(path.join(root, name)) && admits(name))
      .map((name) => path.join(folder, name)),
    ...above.flatMap((each) => names.map((name) => path.join(each, name))).filter(existsSync),
  ]
  const [venv] = find(VENV_PROGRAMS)
  // The half of a name before a colon would be a folder of its own, which a command could fill.
  const first = [...(venv ? [venv] : []), ...find([NODE_PROGRAMS])].filter(
    (each) => !each.includes(path.delimiter),
  )
  return { PATH: [...first, searched].join(path.delimiter), ...(venv && { VIRTUAL_ENV: path.dirname(venv) }) }
}

/** Whether the agent can neither change a program in this folder nor add one, also by way of a link. */
export function isSealed({ root, folder }: Places, name: string, isKept: PathTest): boolean {
  const real = resolved(path.join(root, name))
  const programs = [...(ifPossible(() => readdirSync(real)) ?? []), 'another']
  return [name, relativeTo(root, real) ?? relativeTo(folder, real) ?? name].every(
    (each) => isKept(each) && programs.every((program) => isKept(`${each}/${program}`)),
  )
}

/**
 * The `bin` folders of the Pythons that the virtualenvs were made from, in each spelling that they use.
 * A command could have written those links, so only a folder with Python's library beside it counts.
 */
export function pythonsBehind({ root, above }: Places): string[] {
  const named = [root, ...above]
    .flatMap((each) => VENV_PROGRAMS.map((name) => path.join(each, name)))
    .flatMap((programs) => [
      ...linksFrom(path.join(programs, 'python')).map((each) => path.dirname(each)),
      /^home\s*=\s*(\/.*)/m.exec(smallText(path.join(programs, '..', 'pyvenv.cfg')))?.[1]?.trim() ?? [],
    ])
    .flat()
  return [...new Set(named.flatMap((each) => [path.resolve(each), resolved(each)]))].filter(
    (programs) => globSync('lib{,64}/{python,pypy}*/os.py', { cwd: path.dirname(programs) }).length > 0,
  )
}

function linksFrom(link: string, most = MAX_LINKS): string[] {
  const target = most > 0 && ifPossible(() => readlinkSync(link))
  if (!target) return []
  const next = path.resolve(path.dirname(link), target)
  return [next, ...linksFrom(next, most - 1)]
}
