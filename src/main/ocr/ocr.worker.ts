import { messageOf } from '../../shared/text/errors.ts'
import { greyPage } from '../documents/page.ts'
import { serve } from '../documents/serve.ts'
import { ToolFailure } from '../engine/tool.ts'
import { JOBS, type ReadingRequest } from './messages.ts'
import { loadNetworks, type Networks } from './networks.ts'
import { readPage } from './read-page.ts'

let loaded: { id: string; networks: Networks } | undefined

async function networksOf({ folder, id }: ReadingRequest['weights']): Promise<Networks> {
  try {
    if (loaded?.id !== id) loaded = { id, networks: await loadNetworks(folder) }
    return loaded.networks
  } catch (error) {
    throw new ToolFailure(`The OCR weights in ${folder} cannot be used: ${messageOf(error)}.`)
  }
}

serve(JOBS, {
  load: ({ weights }) => networksOf(weights).then(() => null),
  async read({ bytes, page, look, weights }) {
    const networks = await networksOf(weights)
    const { pages, ...grey } = await greyPage(bytes, page)
    return { ...(await readPage(networks, grey, look)), pages }
  },
})
