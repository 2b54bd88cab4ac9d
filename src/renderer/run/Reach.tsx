import type { RunState } from '../../shared/log/state.ts'
import { Exact } from '../components/Exact.tsx'
import { Caution } from '../components/states.tsx'

/** Where a run reaches further than its sandbox or its task file would suggest. */
export function Reach({ state: { start, grants } }: { state: RunState }) {
  const unsandboxed = Object.entries(start.task.mcpServers).filter(
    ([, { command, sandbox }]) => command && !sandbox,
  )
  return (
    <>
      {unsandboxed.map(([name]) => (
        <Caution key={name}>
          {`The MCP server "${name}" runs outside the sandbox, where it can reach all your files and the network.`}
        </Caution>
      ))}
      {grants.length > 0 && (
        <p className="grants">
          <span className="muted">Allowed during this run:</span>
          {[...new Set(grants)].map((rule) => (
            <code key={rule} className="rule">
              <Exact>{rule}</Exact>
            </code>
          ))}
        </p>
      )}
    </>
  )
}
