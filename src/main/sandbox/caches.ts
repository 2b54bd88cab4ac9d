// Some runners must write in their package's node_modules. A private cache can be mounted only on a folder
// that exists, so where node_modules is protected, the empty folders that they would make are made for them.
import { existsSync, globSync, mkdirSync } from 'node:fs'
import path from 'node:path'
import { DEPENDENCY_FOLDERS } from '../workspace/walk.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { ifPossible, resolved } from '../workspace/real-paths.ts'

const PROGRAMS_BY_CACHE = {
  '.vite': ['vite', 'vitest'],
  '.vite-temp': ['vite', 'vitest'],
  '.cache': ['ava', 'babel', 'nyc', 'webpack'],
}
/** Each takes several of the sandbox's mounts. */
const MAX_INNER_PACKAGES = 20

/** `above` is the rest of the folder's project. */
export function makeCacheFolders({ root, reach }: Workspace, above: string[]): void {
  if (!existsSync(path.join(root, 'package.json'))) return
  const inner = globSync('{*,*/*}/package.json', {
    cwd: root,
    exclude: (name) => DEPENDENCY_FOLDERS.has(path.basename(name)),
  }).map((file) => path.dirname(file))

  for (const name of ['.', ...(inner.length > MAX_INNER_PACKAGES ? [] : inner)]) {
    const [folder, modules] = [path.join(root, name), path.join(name, 'node_modules')]
    const isLinked = [folder, path.join(root, modules)].some((each) => resolved(each) !== each)
    if (isLinked || reach.isReadOnly(name) || !reach.isReadOnly(modules)) continue
    const isInstalled = (program: string): boolean =>
      [folder, root, ...above].some((each) => existsSync(path.join(each, 'node_modules', '.bin', program)))
    for (const [cache, programs] of Object.entries(PROGRAMS_BY_CACHE)) {
      if (programs.some(isInstalled) && !reach.isReadOnly(`${modules}/${cache}`))
        ifPossible(() => mkdirSync(path.join(root, modules, cache), { recursive: true }))
    }
  }
}
