import { Component, type ReactNode, useEffect } from 'react'
import type { Desk } from '../../shared/api/runs.ts'
import { messageOf } from '../../shared/text/errors.ts'
import { ApprovalsScreen } from '../approvals/ApprovalsScreen.tsx'
import { Screen } from '../components/layout.tsx'
import { Pending, Problem } from '../components/states.tsx'
import { connection } from '../data/api.ts'
import { refreshDesk, useDesk } from '../data/desk.ts'
import { type Connection, TOKEN_REFUSED } from '../data/http-bridge.ts'
import { closeOverlay, overlay } from '../data/overlay.ts'
import { type Route, navigate, taskRoute, useRoute } from '../data/route.ts'
import { useStore } from '../data/store.ts'
import { DeskScreen } from '../desk/DeskScreen.tsx'
import { EvalScreen } from '../evals/EvalScreen.tsx'
import { EvalsScreen } from '../evals/EvalsScreen.tsx'
import { Chooser } from '../new-run/Chooser.tsx'
import { NewRunScreen } from '../new-run/NewRunScreen.tsx'
import { ReportScreen } from '../report/ReportScreen.tsx'
import { ReviewScreen } from '../review/ReviewScreen.tsx'
import { AskedRestore } from '../run/changes/restoring.tsx'
import { RunScreen } from '../run/RunScreen.tsx'
import { RunsScreen } from '../runs/RunsScreen.tsx'
import { SettingsScreen } from '../settings/SettingsScreen.tsx'
import { TasksScreen } from '../tasks/TasksScreen.tsx'
import { DropTarget, OpeningStatus, chooseLog } from './opening.tsx'
import { Palette } from './Palette.tsx'
import { ShortcutSheet, listenForShortcuts } from './shortcuts.tsx'
import { Sidebar } from './Sidebar.tsx'
import './shell.css'

const TROUBLES: Partial<Record<Connection, string>> = {
  lost: 'Disconnected from Nightdesk. What you see may be out of date. Trying again…',
  refused: TOKEN_REFUSED,
}

/** Keeps a fault in one screen from taking the rest of the console with it. */
class ErrorBoundary extends Component<{ children: ReactNode }, { error?: string }> {
  override state: { error?: string } = {}

  static getDerivedStateFromError(error: unknown): { error: string } {
    return { error: messageOf(error) }
  }

  override render(): ReactNode {
    const { error } = this.state
    return error ? (
      <Pending error={error} retry={() => this.setState({ error: undefined })} />
    ) : (
      this.props.children
    )
  }
}

function WithDesk({ render }: { render: (desk: Desk) => ReactNode }) {
  const { value, error } = useDesk()
  return value ? render(value) : <Pending error={error} retry={refreshDesk} />
}

function RoutedScreen({ route: { screen, id, query } }: { route: Route }) {
  switch (screen) {
    case '':
      return <WithDesk render={(desk) => <DeskScreen desk={desk} />} />
    case 'approvals':
      return <WithDesk render={(desk) => <ApprovalsScreen approvals={desk.approvals} openId={id} />} />
    case 'runs':
      if (id) return <RunScreen key={id} run={id} step={Number(query.get('step'))} show={query.get('show')} />
      return <WithDesk render={(desk) => <RunsScreen runs={desk.runs} />} />
    case 'review':
      return <ReviewScreen key={id} run={id ?? ''} item={query.get('item')} />
    case 'report':
      return <ReportScreen />
    case 'tasks':
      return <WithDesk render={(desk) => <TasksScreen desk={desk} />} />
    case 'new':
      return <NewRunScreen path={query.get('path')} />
    case 'evals':
      return id ? <EvalScreen id={id} againstId={query.get('against')} /> : <EvalsScreen />
    case 'settings':
      return <SettingsScreen />
    default:
      return <Screen title="There is no such screen" subtitle={<a href="#/">Back to the Desk</a>} />
  }
}

function Trouble() {
  const status = useStore(connection)
  const { value, error } = useDesk()
  const message = TROUBLES[status] ?? (value && error)
  return (
    message && (
      <div className="trouble">
        <Problem>{message}</Problem>
      </div>
    )
  )
}

/** All that can appear over any screen. */
function Overlays() {
  const shown = useStore(overlay)
  useEffect(() => listenForShortcuts(), [])
  useEffect(() => {
    if (shown !== 'open-log') return
    closeOverlay()
    chooseLog()
  }, [shown])

  return (
    <>
      {shown === 'palette' && <Palette />}
      {shown === 'shortcuts' && <ShortcutSheet />}
      {shown === 'open-task' && (
        <Chooser kind="task" onChoose={(path) => navigate(taskRoute(path))} onClose={closeOverlay} />
      )}
      <OpeningStatus />
      <DropTarget />
    </>
  )
}

export function App() {
  const route = useRoute()
  return (
    <div className="app" data-screen={route.screen}>
      {route.screen !== 'review' && <Sidebar screen={route.screen} />}
      <main>
        <Trouble />
        <div className="screen" key={route.screen}>
          <ErrorBoundary key={['runs', 'review'].includes(route.screen) ? route.id : undefined}>
            <RoutedScreen route={route} />
          </ErrorBoundary>
        </div>
      </main>
      <AskedRestore />
      <Overlays />
    </div>
  )
}
