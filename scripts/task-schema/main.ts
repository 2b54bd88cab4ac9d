import { writeFileSync } from 'node:fs'
import { packagePath } from '../../src/main/package-paths.ts'
import { taskJsonSchema } from './generate.ts'

writeFileSync(packagePath('resources', 'task.schema.json'), `${JSON.stringify(taskJsonSchema(), null, 2)}\n`)
