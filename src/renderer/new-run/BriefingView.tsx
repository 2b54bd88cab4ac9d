import type { Briefing } from '../../shared/api/tasks.ts'
import { Caution } from '../components/states.tsx'

export function BriefingView({ briefing }: { briefing: Briefing }) {
  const parts = {
    'What it can reach': briefing.reach,
    'What will ask you first': briefing.asks.length > 0 ? briefing.asks : ['Nothing.'],
    'The most that it can cost': [briefing.cost],
  }
  return (
    <>
      {briefing.warnings.map((warning) => (
        <Caution key={warning}>{warning}</Caution>
      ))}
      {Object.entries(parts).map(([title, sentences]) => (
        <div key={title}>
          <h3 className="caption">{title}</h3>
          {sentences.map((sentence) => (
            <p key={sentence} className="prose">
              {sentence}
            </p>
          ))}
        </div>
      ))}
    </>
  )
}
