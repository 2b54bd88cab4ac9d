import { BellOff } from 'lucide-react'
import type { UndeliveredPage } from '../../shared/api/paging.ts'
import { clip, formatCount, plural } from '../../shared/text/format.ts'
import { Label } from '../components/Badge.tsx'
import { Button } from '../components/Button.tsx'
import { Exact } from '../components/Exact.tsx'
import { Problem } from '../components/states.tsx'
import { formatWhen } from '../components/when.ts'
import { call } from '../data/api.ts'
import { refreshDesk } from '../data/desk.ts'
import { useAction } from '../data/queries.ts'
import { runRoute } from '../data/route.ts'

const PAGES_SHOWN = 3
const TEXT_LENGTH = 200

function PageRow({ page, gone }: { page: UndeliveredPage; gone: boolean }) {
  const action = useAction()
  const button = (method: 'retryPage' | 'dropPage') => ({
    disabled: gone || action.busy,
    onClick: () => action.run(() => call(method, { id: page.id }).then(refreshDesk)),
  })
  return (
    <li className="stack">
      <p className="prose">
        <time className="muted">{formatWhen(page.at)}</time> <Exact>{clip(page.text, TEXT_LENGTH)}</Exact>
      </p>
      <p className="prose muted">
        <Exact>{page.error.replace(/\.?$/, '.')}</Exact> Tried {plural(page.tries, 'time')};{' '}
        {page.nextTryAt === null ? 'given up' : `next at ${formatWhen(page.nextTryAt)}`}.
      </p>
      <div className="row wrap">
        <Button {...button('retryPage')}>Retry now</Button>
        <a className="button" href={`#${page.run ? runRoute(page.run) : '/tasks'}`}>
          Open its {page.run ? 'run' : 'task'}
        </a>
        <Button className="push" {...button('dropPage')}>
          Dismiss
        </Button>
      </div>
      <Problem>{action.error}</Problem>
    </li>
  )
}

export function PagesCard({ pages, gone }: { pages: UndeliveredPage[]; gone: boolean }) {
  return (
    <article
      className="attention panel padded stack"
      data-tone={gone ? 'plain' : 'amber'}
      aria-label="Undelivered pages"
    >
      <div className="row">
        <Label tone={gone ? 'plain' : 'amber'} Icon={BellOff} label={gone ? 'Settled' : 'Undelivered'} />
        <h2 className="truncate">{plural(pages.length, 'page')} did not reach the webhook</h2>
      </div>
      <ul className="stack">
        {pages.slice(0, PAGES_SHOWN).map((page) => (
          <PageRow key={page.id} page={page} gone={gone} />
        ))}
      </ul>
      {pages.length > PAGES_SHOWN && (
        <p className="muted">And {formatCount(pages.length - PAGES_SHOWN)} more.</p>
      )}
    </article>
  )
}
