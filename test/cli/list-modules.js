// Loaded into a command's process, where it writes down each module that is imported or required.
import { appendFileSync } from 'node:fs'
import { registerHooks } from 'node:module'

registerHooks({
  resolve(specifier, context, next) {
    const found = next(specifier, context)
    appendFileSync(process.env.MODULE_LIST, `${found.url}\n`)
    return found
  },
})
