import { Command } from 'cmdk'
import { useState } from 'react'
import { Dialog } from '../components/Dialog.tsx'
import { Exact } from '../components/Exact.tsx'
import { Problem } from '../components/states.tsx'
import { useDesk } from '../data/desk.ts'
import { closeOverlay } from '../data/overlay.ts'
import { useCall } from '../data/queries.ts'
import { type Entry, entriesFor } from './palette-entries.tsx'

function Row({ entry: { id, label, icon, aside, act } }: { entry: Entry }) {
  function choose(): void {
    closeOverlay()
    act()
  }
  return (
    <Command.Item className="row" value={id} onSelect={choose}>
      {icon}
      <span className="truncate">
        <Exact>{label}</Exact>
      </span>
      {aside && <span className="row muted push">{aside}</span>}
    </Command.Item>
  )
}

/** It opens a request for reading; nothing typed here can decide one. */
export function Palette() {
  const desk = useDesk().value
  const tasks = useCall('tasks', {})
  const examples = useCall('examples', {})
  const [search, setSearch] = useState('')
  const groups = entriesFor(search, { desk, tasks: tasks.value, examples: examples.value })

  return (
    <Dialog title="Go to" onClose={closeOverlay}>
      <Command className="palette stack" label="Go to" shouldFilter={false} vimBindings={false} loop>
        <Command.Input
          data-first
          className="input"
          placeholder="A screen, a run, a task, or words to search every run for"
          value={search}
          onValueChange={setSearch}
        />
        <Command.List>
          {groups.map(([heading, entries]) => (
            <Command.Group key={heading} heading={heading}>
              {entries.map((entry) => (
                <Row key={entry.id} entry={entry} />
              ))}
            </Command.Group>
          ))}
        </Command.List>
      </Command>
      <Problem>{tasks.error ?? examples.error}</Problem>
    </Dialog>
  )
}
