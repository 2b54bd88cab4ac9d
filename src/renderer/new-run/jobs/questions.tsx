// What the questions of several jobs have in common.
import { Check } from 'lucide-react'
import type { ReactNode } from 'react'
import type { FolderFacts } from '../../../shared/api/preview.ts'
import { Button } from '../../components/Button.tsx'
import { listAt } from '../draft.ts'
import { TaskField } from '../fields.tsx'
import { type Form, entryForm, setList } from '../form.ts'
import { placeWith } from './jobs.ts'

export interface QuestionsProps {
  /** The task file's, once it has one. */
  path?: string
  facts?: FolderFacts | null
}

/** The entry of `list` that has `key`, as a form. It is made at its first change, and keeps `key` when emptied. */
export function entryWith(form: Form, list: string, key: string): Form {
  const entries = listAt(form.draft, list)
  const found = placeWith(form.draft, list, key)
  const place = found < 0 ? entries.length : found
  return entryForm(form, `${list}.${place}`, entries[place], (changed) =>
    setList(form, list, entries.toSpliced(place, 1, { [key]: '', ...changed })),
  )
}

export function Question({ title, children }: { title: string; children: ReactNode }) {
  return (
    <fieldset className="job-question">
      <legend>{title}</legend>
      <div className="stack">{children}</div>
    </fieldset>
  )
}

interface OffersProps {
  offers?: string[]
  chosen: string
  onChoose: (offer: string) => void
}

/** The chosen one stays in its place, so that a second click does not land on the next. */
export function Offers({ offers = [], chosen, onChoose }: OffersProps) {
  if (offers.length === 0) return null
  return (
    <div className="row wrap offers">
      <span className="muted">In this folder</span>
      {offers.map((offer) => (
        <Button key={offer} onClick={() => onChoose(offer)}>
          {offer === chosen && <Check />} <span className="truncate">Use {offer}</span>
        </Button>
      ))}
    </div>
  )
}

export function Advice({ example }: { example: string }) {
  return (
    <TaskField
      name="instructions"
      label="Anything else it should know"
      rows={2}
      placeholder={`Optional. For example: ${example}`}
    />
  )
}
