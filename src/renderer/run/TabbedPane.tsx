import { Tabs } from 'radix-ui'
import type { ReactNode, SyntheticEvent } from 'react'

interface Tab {
  id: string
  label: string
  content: ReactNode
}

interface TabbedPaneProps {
  label: string
  tabs: Tab[]
  /** Goes beside the tabs. */
  aside?: ReactNode
  footer?: ReactNode
  /** Without these, the pane keeps the choice of tab itself. */
  chosen?: string
  onChoose?: (id: string) => void
}

/** A fold may open past the edge of its pane. */
function reveal({ target }: SyntheticEvent): void {
  const fold = target instanceof Element ? target.closest('summary')?.closest('details') : null
  if (fold && !fold.open) requestAnimationFrame(() => fold.scrollIntoView({ block: 'nearest' }))
}

export function TabbedPane({ label, tabs, aside, footer, chosen, onChoose }: TabbedPaneProps) {
  return (
    <Tabs.Root asChild defaultValue={tabs[0]?.id} value={chosen} onValueChange={onChoose}>
      <section className="pane panel" aria-label={label}>
        <div className="pane-header">
          <Tabs.List className="pane-tabs" aria-label={label}>
            {tabs.map((tab) => (
              <Tabs.Trigger key={tab.id} value={tab.id}>
                {tab.label}
              </Tabs.Trigger>
            ))}
          </Tabs.List>
          {aside}
        </div>
        {tabs.map(({ id, content }) => (
          <Tabs.Content key={id} value={id} className="pane-content" onClick={reveal}>
            {content}
          </Tabs.Content>
        ))}
        {footer && <div className="pane-footer row wrap">{footer}</div>}
      </section>
    </Tabs.Root>
  )
}
