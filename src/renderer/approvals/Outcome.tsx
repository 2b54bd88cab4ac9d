// What a card or a dialog says once its request has stopped waiting.
import { Check, Hourglass, Info, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Fate } from '../../shared/views/fate.ts'
import type { Approval } from '../../shared/views/summary.ts'
import { Label, type Look } from '../components/Badge.tsx'
import { Exact } from '../components/Exact.tsx'
import { call } from '../data/api.ts'
import { useAnswer } from '../data/queries.ts'

const ASK_EVERY_MS: Partial<Record<Fate['stage'], number>> = { open: 250, running: 1000, kept: 2000 }

const UNTOLD: Fate = { label: 'Closed', text: 'It is no longer waiting.', stage: 'open' }

/** Nothing while it waits. It is the run's word and not the button's, whoever decided and wherever. */
export function useFate({ run, seq }: Approval, gone: boolean): Fate | undefined {
  const { value } = useAnswer<Fate>({
    queryKey: ['fate', run, seq],
    queryFn: () => call('fate', { run, seq }),
    enabled: gone,
    refetchInterval: ({ state }) => (state.data && ASK_EVERY_MS[state.data.stage]) ?? false,
  })
  return gone ? (value ?? UNTOLD) : undefined
}

const LOOKS: Record<Fate['stage'], Omit<Look, 'label'>> = {
  open: { tone: 'plain', Icon: Info },
  kept: { tone: 'violet', Icon: Hourglass },
  running: { tone: 'blue', Icon: Check },
  done: { tone: 'plain', Icon: Info },
  failed: { tone: 'red', Icon: TriangleAlert },
  otherwise: { tone: 'amber', Icon: TriangleAlert },
}

export function FateBadge({ fate: { stage, label } }: { fate: Fate }) {
  return <Label {...LOOKS[stage]} label={label} />
}

interface UntilDecidedProps {
  fate: Fate | undefined
  /** The way to the request that has taken its place. */
  next: ReactNode
  children: ReactNode
}

/** The outcome lies over the choices, which keep their room so that nothing beneath them moves. */
export function UntilDecided({ fate, next, children }: UntilDecidedProps) {
  return (
    <div className="request-choices" data-closed={fate && ''}>
      <div className="stack">{children}</div>
      <output className="prose">
        {fate && <Exact>{fate.text}</Exact>} {next}
      </output>
    </div>
  )
}
