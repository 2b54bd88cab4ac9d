// Python leaves compiled copies of its sources wherever it runs. They never stand in the way of an undo.
import { lstatSync, rmdirSync, unlinkSync } from 'node:fs'
import { BYTECODE_FOLDER } from '../../shared/log/ignored.ts'
import { nameOf } from '../../shared/task/checks.ts'
import { childrenOf, onDisk, parentOf } from './names.ts'

/** A compiled file, or a `__pycache__` that holds nothing else. */
export function isBytecode(root: string, path: string): boolean {
  const stats = () => lstatSync(onDisk(root, path), { throwIfNoEntry: false })
  if (nameOf(parentOf(path)) === BYTECODE_FOLDER) return path.endsWith('.pyc') && stats()?.isFile() === true
  if (nameOf(path) !== BYTECODE_FOLDER || !stats()?.isDirectory()) return false
  return childrenOf(root, path).every((child) => isBytecode(root, child))
}

/** Clears them out of a folder that is about to be removed. */
export function removeBytecodeIn(root: string, folder: string): void {
  if (!lstatSync(onDisk(root, folder)).isDirectory()) return
  for (const child of childrenOf(root, folder).filter((path) => isBytecode(root, path))) {
    if (nameOf(child) !== BYTECODE_FOLDER) unlinkSync(onDisk(root, child))
    else {
      removeBytecodeIn(root, child)
      rmdirSync(onDisk(root, child))
    }
  }
}
