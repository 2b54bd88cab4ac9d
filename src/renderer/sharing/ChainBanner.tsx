import { ShieldAlert, ShieldCheck, ShieldX } from 'lucide-react'
import { formatCount, plural } from '../../shared/text/format.ts'
import type { SavedLog } from '../../shared/api/review.ts'
import { ExactCode, ExactText } from '../components/Exact.tsx'
import { Warning } from '../components/states.tsx'
import './sharing.css'

function ChainFinding({ chain }: Pick<SavedLog, 'chain'>) {
  if (chain.ok)
    return (
      <>
        <h2 className="toned">
          The chain holds through {chain.warnings.length > 0 ? 'these' : 'all'}{' '}
          {plural(chain.events, 'event')}
          {chain.warnings.length > 0 && ', but this may not be the whole run'}
        </h2>
        <p className="prose">
          {chain.known && `${chain.known} `}Its head is <ExactCode>{chain.head}</ExactCode>
        </p>
      </>
    )
  return (
    <>
      <h2 className="toned">
        The chain is broken
        {chain.first_bad_event !== null && ` at event ${formatCount(chain.first_bad_event)}`}. Do not rely on
        this log.
      </h2>
      <ExactText className="prose">{chain.problem}</ExactText>
    </>
  )
}

export function ChainBanner({ log: { chain, warnings } }: { log: SavedLog }) {
  const sound =
    warnings.length > 0 ? { Icon: ShieldAlert, tone: 'amber' } : { Icon: ShieldCheck, tone: 'green' }
  const { Icon, tone } = chain.ok ? sound : { Icon: ShieldX, tone: 'red' }
  return (
    <section className="chain panel row" aria-label="The chain" data-tone={tone}>
      <Icon className="toned" />
      <div>
        <ChainFinding chain={chain} />
        {warnings.map((warning) => (
          <Warning key={warning}>{warning}</Warning>
        ))}
      </div>
    </section>
  )
}
