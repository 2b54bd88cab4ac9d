import { useState } from 'react'
import { EXPORT_FORMATS, type ExportFormat, type ExportedFile } from '../../shared/api/review.ts'
import { MINUTE } from '../../shared/text/units.ts'
import type { RunCard } from '../../shared/views/summary.ts'
import { Button } from '../components/Button.tsx'
import { Dialog } from '../components/Dialog.tsx'
import { Problem } from '../components/states.tsx'
import { call } from '../data/api.ts'
import { useAction } from '../data/queries.ts'
import './sharing.css'

const FORMATS: Record<ExportFormat, { label: string; use: string }> = {
  html: { label: 'The run as HTML', use: 'One page that anyone can read in a browser.' },
  csv: { label: 'Items as CSV', use: 'A row for each item, for a spreadsheet.' },
  log: { label: 'The log', use: 'Every event, for Nightdesk to check and replay elsewhere.' },
}

function download({ name, mediaType, text }: ExportedFile): void {
  const link = document.createElement('a')
  link.href = URL.createObjectURL(new Blob([text], { type: mediaType }))
  link.download = name
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), MINUTE)
}

export function ExportDialog({ run: { run, items }, onClose }: { run: RunCard; onClose: () => void }) {
  const action = useAction()
  const [exported, setExported] = useState('')
  const save = (format: ExportFormat): void =>
    action.run(async () => {
      setExported('')
      const file = await call('exportRun', { run, format })
      download(file)
      setExported(file.name)
    })
  return (
    <Dialog title="Export this run" onClose={onClose}>
      {EXPORT_FORMATS.filter((format) => format !== 'csv' || items).map((format) => (
        <div key={format} className="row export-choice">
          <Button disabled={action.busy} onClick={() => save(format)}>
            {FORMATS[format].label}
          </Button>
          <p>{FORMATS[format].use}</p>
        </div>
      ))}
      <p className="muted">The page and the log hold text from your files. Read it before you pass it on.</p>
      <output className="muted">{exported && `Exported as ${exported}.`}</output>
      <Problem>{action.error}</Problem>
    </Dialog>
  )
}
