// Lists of paths to and from git's `-z` commands, in the spelling of the log.
import { bytesOf, nameFrom } from './names.ts'

export const toGit = (paths: readonly string[]): Buffer =>
  Buffer.concat(paths.map((path) => Buffer.from(bytesOf(`${path}\0`))))

export const fromGit = (output: Buffer): string[] =>
  output
    .toString('latin1')
    .split('\0')
    .slice(0, -1)
    .map((field) => nameFrom(Buffer.from(field, 'latin1')))
