import { GUEST_ID } from '../../shared/log/background.ts'
import { inBackground } from '../../shared/log/selectors.ts'
import type { RunState } from '../../shared/log/state.ts'
import { clip, formatCount } from '../../shared/text/format.ts'
import { ExactCode } from '../components/Exact.tsx'
import { Caution } from '../components/states.tsx'
import { Some } from '../components/rationed.tsx'
import { runRoute } from '../data/route.ts'
import { useIsSaved } from '../sharing/saved.ts'

/** Where a run reaches further than its sandbox or its task file would suggest. */
export function Reach({ state: { start, grants } }: { state: RunState }) {
  const unsandboxed = Object.entries(start.task.mcpServers).filter(
    ([, { command, sandbox, disabled }]) => command && !sandbox && !disabled,
  )
  return (
    <>
      <Some of={unsandboxed}>
        {([name]) => (
          <Caution key={name}>
            {`The MCP server "${name}" runs outside the sandbox, where it can reach all your files and the network.`}
          </Caution>
        )}
      </Some>
      {grants.length > 0 && (
        <p className="grants">
          <span className="muted">Allowed during this run:</span>
          <Some of={[...new Set(grants)]}>
            {(rule) => (
              <ExactCode key={rule} className="rule">
                {rule}
              </ExactCode>
            )}
          </Some>
        </p>
      )}
    </>
  )
}

/** Once it has ended, the ending says where its work is. */
function Staging({ state: { staging, ending } }: { state: RunState }) {
  if (!staging || ending) return null
  return <p className="muted">This run works on a copy. Your folder changes only when its work is applied.</p>
}

const MEANWHILE = 'What you save in the folder meanwhile counts as the run’s work.'

function InBackground({ state }: { state: RunState }) {
  const running = state.ending ? [] : inBackground(state)
  if (running.length === 0) return null
  // The transcript has a guest's command and its output.
  if (running[0]?.id === GUEST_ID)
    return !state.staging && <p className="muted">The agent is running. {MEANWHILE}</p>
  return (
    <p className="grants">
      <span className="muted">Running in the background:</span>
      {running.map(({ id, command }) => (
        <ExactCode key={id} className="rule">
          {clip(command, 60)}
        </ExactCode>
      ))}
      {!state.staging && <span className="muted">{MEANWHILE}</span>}
    </p>
  )
}

/** Where the run's files came from, and whether they have reached the task's folder. */
export function FolderNotes({ state }: { state: RunState }) {
  const { fork, restoring } = state
  if (useIsSaved()) return null
  return (
    <>
      {fork && (
        <p className="muted">
          Forked from{' '}
          <a href={`#${runRoute(fork.from, fork.atStep)}`}>step {formatCount(fork.atStep)} of another run</a>.
          The meters start afresh there.
        </p>
      )}
      <Staging state={state} />
      <InBackground state={state} />
      {restoring && (
        <Caution>{`An ${restoring.purpose} has begun and not finished. If it was interrupted, do it again to finish it.`}</Caution>
      )}
    </>
  )
}
