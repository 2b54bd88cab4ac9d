import { formatCount } from '../../shared/text/format.ts'
import { runRoute } from '../data/route.ts'

export function StepLink({ run, step }: { run: string; step: number }) {
  return <a href={`#${runRoute(run, step)}`}>step {formatCount(step)}</a>
}
