// A file's size and date in a listing. They say nothing of what is in it, so they are no source for a value.
import { formatBytes, localTime } from './format.ts'

const DETAILS = /\t\[[\d.,]+ \w+, modified [\d: -]+\]$/gm

export const fileDetails = (size: number, modifiedMs: number): string =>
  `\t[${formatBytes(size)}, modified ${localTime(modifiedMs)}]`

export const withoutFileDetails = (text: string): string => text.replace(DETAILS, '')
