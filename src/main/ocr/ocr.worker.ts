import { messageOf } from '../../shared/text/errors.ts'
import { greyPage } from '../documents/page.ts'
import { serve } from '../documents/serve.ts'
import { ToolFailure } from '../engine/tool.ts'
import { JOBS, type Look, type ReadingRequest } from './messages.ts'
import { loadNetworks, type Networks } from './networks.ts'
import { readPage } from './read-page.ts'
import { recogniserIn } from './weight-files.ts'

let loaded = { id: '', byFile: new Map<string, Networks>() }

async function networksOf({ folder, id }: ReadingRequest['weights'], look: Look): Promise<Networks> {
  if (loaded.id !== id) loaded = { id, byFile: new Map() }
  const files = recogniserIn(folder, look)
  try {
    const networks = loaded.byFile.get(files.network) ?? (await loadNetworks(folder, files))
    loaded.byFile.set(files.network, networks)
    return networks
  } catch (error) {
    throw new ToolFailure(`The OCR weights in ${folder} cannot be used: ${messageOf(error)}.`)
  }
}

serve(JOBS, {
  async load({ weights }) {
    await networksOf(weights, 'first')
    await networksOf(weights, 'second')
    return null
  },
  async read({ bytes, page, look, weights }) {
    const networks = await networksOf(weights, look)
    const { pages, ...grey } = await greyPage(bytes, page)
    return { ...(await readPage(networks, grey, look)), pages }
  },
})
