import { Check } from 'lucide-react'
import type { Preset } from '../../shared/api/tasks.ts'
import { Button } from '../components/Button.tsx'
import { Caution } from '../components/states.tsx'
import { useCall } from '../data/queries.ts'
import { type Draft, listAt, mapAt, textAt, withList, withValue } from './draft.ts'
import { Fold, TaskList } from './fields.tsx'
import { useForm } from './form.ts'

const TYPING_MS = 400

/** Whatever the task already says stands. */
function withPreset(draft: Draft, preset: Preset): Draft {
  const listed = (['setup', 'hosts'] as const).reduce((result, name) => {
    const own = listAt(draft, `commands.${name}`)
    const added = preset[name].filter((entry) => !own.includes(entry))
    return added.length > 0 ? withList(result, `commands.${name}`, [...own, ...added]) : result
  }, draft)
  const env = mapAt(draft, 'commands.env')
  const unset = Object.entries(preset.env).filter(([name]) => !Object.hasOwn(env, name))
  return unset.length > 0
    ? withValue(listed, 'commands.env', { ...env, ...Object.fromEntries(unset) })
    : listed
}

function Suggestion({ preset, isStale }: { preset: Preset; isStale: boolean }) {
  const { draft, onChange } = useForm()
  const next = withPreset(draft, preset)
  const isUsed = next === draft
  return (
    <>
      <div className="row wrap">
        <Button disabled={isUsed || isStale} onClick={() => onChange(next)}>
          {isUsed && <Check />} Install with {preset.name}
        </Button>
        <span className="muted">
          The folder has <code>{preset.file}</code>.
        </span>
      </div>
      {isUsed && preset.notes.map((note) => <Caution key={note}>{note}</Caution>)}
    </>
  )
}

/** `path` is the task file's, which the folder may be relative to. */
export function usePresets(path?: string) {
  const folder = textAt(useForm().draft, 'folder')
  const { value: presets = [], stale } = useCall('presets', { path, folder }, { delayMs: TYPING_MS })
  return { presets, stale }
}

export function Presets({ presets, stale }: ReturnType<typeof usePresets>) {
  if (presets.length === 0) return null
  return (
    <>
      {presets.map((preset) => (
        <Suggestion key={preset.name} preset={preset} isStale={stale} />
      ))}
      <p className="muted">A preset takes its registries from this machine’s settings, and never a login.</p>
    </>
  )
}

export function SetupFold({ path }: { path?: string }) {
  const offered = usePresets(path)
  return (
    <Fold
      name={['commands.setup', 'commands.hosts']}
      title="Set-up and hosts"
      gist="Install dependencies before the first step"
      filled={offered.presets.length > 0 || undefined}
    >
      <Presets {...offered} />
      <TaskList
        name="commands.setup"
        example="npm ci"
        hint="Each runs once, in the sandbox. If one fails, the run ends and nothing is spent."
      />
      <TaskList
        name="commands.hosts"
        example="registry.npmjs.org"
        hint="For set-up, checks and the agent’s own commands, which can also send data there."
      />
    </Fold>
  )
}
