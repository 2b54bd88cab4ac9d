import { writeFileSync } from 'node:fs'
import { REFERENCE_PAGES, freshPage } from './pages.ts'

for (const file of REFERENCE_PAGES) writeFileSync(file, await freshPage(file))
