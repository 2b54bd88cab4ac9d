// Paths and globs as an operator writes them, turned into the real paths that rules are matched on.
import { existsSync, realpathSync } from 'node:fs'
import { escapeGlob } from '../guards/glob.ts'
import { expandHome, relativeTo } from './files.ts'
import path from 'node:path'

/** A path as written and as its links lead, for those of the two that are inside the folder. */
export function spellingsOf(root: string, absolute: string): string[] {
  const real = (file: string): string =>
    existsSync(file) || file === path.dirname(file)
      ? realpathSync.native(file)
      : path.join(real(path.dirname(file)), path.basename(file))
  const link = path.join(real(path.dirname(absolute)), path.basename(absolute))
  return [...new Set([absolute, link, real(absolute)])].flatMap((file) => relativeTo(root, file) ?? [])
}

/** Resolves the part of a glob before its first wildcard, which may be absolute, start with `./` or pass through a link. */
export function resolveGlob(root: string, glob: string): string[] {
  const names = expandHome(glob.replace(/(?<=[\w. -])\\(?=[\w*.])/g, '/')).split('/')
  const isWild = (name: string): boolean => /[*?[{\\|]|[@+!]\(/.test(name)
  const pathTo = (end: number): string => path.resolve(root, names.slice(0, end).join('/'))
  // A name with brackets in it may be meant as it stands, and so may those of the folders above the root.
  const wilds = [
    names.findIndex(isWild),
    names.findIndex((name, at) => isWild(name) && !existsSync(pathTo(at + 1))),
  ]
  return [...new Set(wilds)].flatMap((wild) => {
    const rest = wild >= 0 ? names.slice(wild) : glob.endsWith('/') ? ['**'] : []
    return spellingsOf(root, pathTo(wild < 0 ? names.length : wild)).map(
      (start) => [...(start ? [escapeGlob(start)] : []), ...rest].join('/').replace(/\/{2,}/g, '/') || '**',
    )
  })
}
