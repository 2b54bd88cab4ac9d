import type { Handlers, UndeliveredPage } from '../../shared/api/api.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { readiness } from '../maintenance/doctor.ts'
import type { Host } from '../runs/host.ts'
import { sendTestPage } from './webhook.ts'

export { sendTestPage }

/** Oldest first. */
export function undeliveredPages({ store }: Host): UndeliveredPage[] {
  return store.pages
    .undelivered()
    .map(({ id, run, text, at, tries, error, nextTryAt }) => ({ id, run, text, at, tries, error, nextTryAt }))
}

export function pagingHandlers({
  store,
  pageSender,
}: Host): Pick<Handlers, 'testPage' | 'retryPage' | 'dropPage' | 'readiness'> {
  const undelivered = (id: number) => store.pages.undelivered().find((page) => page.id === id)
  return {
    async testPage({ webhook }) {
      await sendTestPage(webhook)
      return null
    },
    async retryPage({ id }) {
      const page = undelivered(id)
      if (!page) return null
      pageSender.send(page)
      await pageSender.idle(page.run)
      const error = undelivered(id)?.error
      if (error) throw new Refusal(`The page is still undelivered. ${error}`)
      return null
    },
    dropPage({ id }) {
      const page = undelivered(id)
      if (page) store.pages.close(page)
      return null
    },
    readiness: () => readiness(store),
  }
}
