// Turns a task into the model and tools that it runs with, refusing what cannot work.
import { Refusal } from '../../shared/errors.ts'
import type { Settings } from '../../shared/settings.ts'
import { SCRIPT_PREFIX, type Task, isScripted } from '../../shared/task.ts'
import type { Model } from '../engine/model.ts'
import type { Clock } from '../engine/clock.ts'
import type { Tool } from '../engine/tool.ts'
import { namesTool } from '../guards/permissions.ts'
import { loadScript } from '../models/script.ts'
import { scriptedModel } from '../models/scripted.ts'
import { fileTools } from '../tools/file-tools.ts'
import { endpointFor, requireKey } from './credentials.ts'

export async function modelFor(task: Task, settings: Settings, clock: Clock): Promise<Model> {
  if (isScripted(task)) return scriptedModel(await loadScript(task.model.slice(SCRIPT_PREFIX.length)), clock)
  const { url } = endpointFor(settings)
  const key = await requireKey(url)
  const { anthropicModel } = await import('../models/anthropic.ts')
  return anthropicModel(task, { url, key })
}

export function toolsFor(task: Task): Map<string, Tool> {
  const tools = new Map(fileTools({ root: task.folder }).map((tool) => [tool.definition.name, tool]))
  const names = [...tools.keys()]
  // A misspelt deny rule would otherwise forbid nothing.
  for (const [kind, rules] of Object.entries(task.permissions)) {
    const stray = rules.find((rule) => !names.some((name) => namesTool(rule, name)))
    if (stray)
      throw new Refusal(
        `permissions.${kind} has "${stray}", which names no tool. The tools are ${names.join(', ')}.`,
      )
  }
  return tools
}
