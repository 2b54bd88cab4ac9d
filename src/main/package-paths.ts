// Where Nightdesk's own files are, in the source and in the build alike.
import { readFileSync } from 'node:fs'
import { dirname, extname, join } from 'node:path'
import { z } from 'zod'

/** This file is two folders below the package's root both in the source and in the build. */
export const packagePath = (...parts: string[]): string => join(import.meta.dirname, '..', '..', ...parts)

/** `file` is the caller's `import.meta.filename`, which says whether this is the source or the build. */
export const workerBeside = (file: string, name: string): string =>
  join(dirname(file), `${name}.worker${extname(file)}`)

/** Read afresh each time, since an upgrade may replace it under a running process. */
export const programVersion = (): string =>
  z.object({ version: z.string() }).parse(JSON.parse(readFileSync(packagePath('package.json'), 'utf8')))
    .version
