import { useState } from 'react'
import {
  HOUR_GAPS,
  NIGHTLY,
  type ScheduleChoice,
  WEEK,
  choiceOf,
  clockOf,
  cronOf,
  scheduleInWords,
} from '../../shared/task/schedule-choice.ts'
import { Checkbox, Choices, Field } from '../components/Field.tsx'
import { Panel } from '../components/layout.tsx'
import { Problem } from '../components/states.tsx'
import { textAt } from './draft.ts'
import { problemAt, setValue, useForm } from './form.ts'

const REPEATS = ['daily', 'weekdays', 'days', 'hours'] as const
const OPTIONS = {
  never: 'When I start it',
  daily: 'Every day',
  weekdays: 'Weekdays',
  days: 'Chosen days',
  hours: 'Every few hours',
}

interface DetailsProps {
  choice: ScheduleChoice
  onChange: (changed: Partial<ScheduleChoice>) => void
}

function Details({ choice, onChange }: DetailsProps) {
  const { repeat, days, gap } = choice
  // A time with a part rubbed out has no value, and must not spring back while it is being typed.
  const [isPartial, setPartial] = useState(false)

  function setClock(text: string): void {
    const [hour = 0, minute = 0] = text.split(':').map(Number)
    setPartial(text === '')
    if (text) onChange({ hour, minute })
  }

  function toggle(day: number): void {
    const chosen = days.includes(day) ? days.filter((other) => other !== day) : [...days, day]
    if (chosen.length > 0) onChange({ days: chosen })
  }

  return (
    <>
      {repeat === 'days' && (
        <div className="ticks">
          {[...WEEK].map(([day, name]) => (
            <Checkbox key={day} checked={days.includes(day)} onChange={() => toggle(day)}>
              {name.slice(0, 3)}
            </Checkbox>
          ))}
        </div>
      )}
      <div className="fields short">
        {repeat === 'hours' && (
          <Field
            label="Hours apart"
            value={String(gap)}
            options={HOUR_GAPS.map(String)}
            onChange={(hours) => onChange({ gap: Number(hours) })}
          />
        )}
        <Field
          label={repeat === 'hours' ? 'One start is at' : 'Starts at'}
          type="time"
          value={isPartial ? '' : clockOf(choice)}
          onChange={setClock}
        />
      </div>
    </>
  )
}

export function WhenSection() {
  const form = useForm()
  const cron = textAt(form.draft, 'schedule')
  // The file keeps less than was chosen: 14:00 every six hours reads back as 02:00.
  const [last, setLast] = useState(NIGHTLY)
  const choice = cron === cronOf(last) ? last : choiceOf(cron)
  // One that fits no choice stays on offer, so that trying another loses nothing.
  const [own, setOwn] = useState('')
  if (cron && !choice && cron !== own) setOwn(cron)

  function change(changed: Partial<ScheduleChoice>): void {
    const next = { ...(choice ?? last), ...changed }
    setLast(next)
    setValue(form, 'schedule', cronOf(next))
  }

  function choose(option: string): void {
    const repeat = REPEATS.find((each) => each === option)
    if (repeat) change({ repeat })
    else setValue(form, 'schedule', option === 'own' ? own : undefined)
  }

  return (
    <Panel title="When">
      <Choices
        label="When it starts"
        value={choice?.repeat ?? (cron ? 'own' : 'never')}
        options={{ ...OPTIONS, ...(own && { own: 'As it is written' }) }}
        onChange={choose}
      />
      {choice && <Details choice={choice} onChange={change} />}
      {cron && (
        <p className="muted prose">
          {scheduleInWords(cron)}, while Nightdesk is open or its background service is on.
        </p>
      )}
      <Problem>{problemAt(form, 'schedule')}</Problem>
    </Panel>
  )
}
