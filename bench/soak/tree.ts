import { createHash } from 'node:crypto'
import { lstatSync, readFileSync, readdirSync, readlinkSync } from 'node:fs'
import path from 'node:path'
import { isMissing } from '../../src/main/workspace/files.ts'

/** One line for each path under `folder`, with its mode and content. */
export function treeOf(folder: string): string {
  const lines = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => {
    const file = path.join(folder, name)
    const stats = lstatSync(file)
    const hash = stats.isFile() ? createHash('sha256').update(readFileSync(file)).digest('hex') : ''
    return `${name} ${stats.mode.toString(8)} ${stats.isSymbolicLink() ? readlinkSync(file) : hash}`
  })
  return lines.toSorted().join('\n')
}

export function contentOf(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8')
  } catch (error) {
    if (isMissing(error)) return undefined
    throw error
  }
}

function pathsUnder(folder: string, kind: 'isFile' | 'isDirectory'): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry[kind]())
    .map(({ parentPath, name }) => path.join(parentPath, name))
}

export const contentsUnder = (folder: string): string[] =>
  pathsUnder(folder, 'isFile').map((file) => readFileSync(file, 'utf8'))

export const foldersUnder = (folder: string): string[] => [folder, ...pathsUnder(folder, 'isDirectory')]
