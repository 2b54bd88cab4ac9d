// A disk that can be filled without harm: a tmpfs, in a mount namespace that ends with the soak.
import { spawnSync } from 'node:child_process'
import { rmSync, statfsSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { codeOf } from '../../src/shared/text/errors.ts'

const ROOMY = '2g'
const MOUNT = `mount -t tmpfs -o size=${ROOMY} tmpfs "$0" && exec "$@"`

/** The arguments with which `unshare` runs `command` with a disk of its own at `folder`. */
export const onOwnDisk = (folder: string, ...command: string[]): string[] => [
  '-Urm',
  'sh',
  '-c',
  MOUNT,
  folder,
  ...command,
]

export const canMount = (folder: string): boolean =>
  spawnSync('unshare', onOwnDisk(folder, 'true')).status === 0

const resize = (folder: string, size: string): boolean =>
  spawnSync('mount', ['-o', `remount,size=${size}`, folder]).status === 0

/** Shrinks the disk to what it holds and `spareBytes`. False if it grew past that meanwhile. */
export function fill(folder: string, spareBytes: number): boolean {
  const { blocks, bfree, bsize } = statfsSync(folder)
  return resize(folder, String((blocks - bfree) * bsize + spareBytes))
}

export function makeRoom(folder: string): void {
  if (!resize(folder, ROOMY)) throw new Error(`Cannot enlarge the disk at ${folder} again.`)
}

/** Only for a process that `onOwnDisk` started. */
export function mountDisk(folder: string, size: string): void {
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${size}`, 'tmpfs', folder]).status !== 0)
    throw new Error(`Cannot mount a disk at ${folder}.`)
}

/** Fills a small disk at once, which a remount cannot. Returns the function that makes room again. */
export function fillWithBallast(disk: string, spareBytes: number): () => void {
  const ballast = path.join(disk, 'ballast')
  const { bfree, bsize } = statfsSync(disk)
  try {
    writeFileSync(ballast, Buffer.alloc(Math.max(0, bfree * bsize - spareBytes)))
  } catch (error) {
    if (codeOf(error) !== 'ENOSPC') throw error
  }
  return () => rmSync(ballast, { force: true })
}
