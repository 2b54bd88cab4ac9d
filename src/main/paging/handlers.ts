import type { Handlers } from '../../shared/api/method.ts'
import { PAGING_API } from '../../shared/api/paging.ts'
import type { Paging } from './sender.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { readableSettings } from '../config/settings-file.ts'
import { sendTestPage } from './test-page.ts'
import { undeliveredWarning } from './routes.ts'

export function handlersFor({ store, pageSender }: Paging): Handlers<typeof PAGING_API> {
  const undelivered = (id: number) => store.pages.undelivered().find((page) => page.id === id)
  return {
    async testPage({ webhook, replies, withSettings }) {
      const settings = withSettings ? readableSettings(store.home).settings.notify : {}
      return { replied: (await sendTestPage({ webhook, replies }, settings)).replied }
    },
    async retryPage({ id }) {
      const page = undelivered(id)
      if (!page) return
      pageSender.send(page)
      await pageSender.idle(page.run)
      const error = undelivered(id)?.error
      if (error) throw new Refusal(`The page is still undelivered. ${error}`)
    },
    dropPage({ id }) {
      const page = undelivered(id)
      if (page) store.pages.close(page)
    },
    pagingWarning: () => undeliveredWarning(store),
  }
}
