// What a package needs of the project above it: the dependencies that it shares, and its runner's settings.
import { existsSync, globSync, lstatSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { holds } from '../workspace/files.ts'
import { ifPossible, resolved } from '../workspace/real-paths.ts'

const MARKS = ['.git', 'node_modules', 'package.json', 'pnpm-workspace.yaml', 'pyproject.toml']
/** Named one by one, because secrets live beside them, as `.env` and `.npmrc` do. */
const SHARED = [
  '{node_modules,.venv,venv,.gitignore,.gitattributes}',
  '{package.json,pnpm-workspace.yaml,tsconfig*.json,.babelrc*,.mocharc*}',
  '{babel,eslint,jest,vite,vitest}.{config,preset,setup,shared,workspace}.*',
  '{pyproject.toml,setup.cfg,pytest.ini,tox.ini,conftest.py}',
]

/** Whether what lies in this folder is the user's, or everybody's, rather than one project's. */
export function isNoProject(folder: string): boolean {
  const userHome = resolved(os.homedir())
  const isDotfiles = path.dirname(folder) === userHome && path.basename(folder).startsWith('.')
  return (
    isDotfiles ||
    /^\.?dotfiles$/i.test(path.basename(folder)) ||
    [userHome, resolved(os.tmpdir())].some((each) => holds(folder, each))
  )
}

/** The folders above `folder` up to the top of its project, nearest first. `home` is Nightdesk's own. */
export function projectAbove(folder: string, home: string): string[] {
  const above: string[] = []
  for (let at = folder; !existsSync(path.join(at, '.git')); above.push(at)) {
    at = path.dirname(at)
    if (isNoProject(at) || holds(resolved(home), at)) break
  }
  const top = above.findLastIndex((each) => MARKS.some((mark) => existsSync(path.join(each, mark))))
  return above.slice(0, top + 1)
}

/** A link is left out: a run on the whole project could have made it. */
export function entriesIn(folder: string, globs: string[]): string[] {
  return globSync(globs, { cwd: folder })
    .map((name) => path.join(folder, name))
    .filter((each) => ifPossible(() => lstatSync(each))?.isSymbolicLink() === false)
}

export const sharedIn = (folder: string): string[] => entriesIn(folder, SHARED)
