import { join } from 'node:path'

/** This file is two folders below the package's root both in the source and in the build. */
export const packagePath = (...parts: string[]): string => join(import.meta.dirname, '..', '..', ...parts)
