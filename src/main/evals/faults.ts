import { Refusal } from '../../shared/text/errors.ts'
import type { Fault } from '../../shared/task/evals.ts'
import { BoundaryCrossing, type Tool, ToolFailure } from '../engine/tool.ts'
import { fitsWildcard } from '../guards/rule.ts'
import { plainAction } from '../tools/define-tool.ts'

/** A faulty tool still answers to the task's rules; it only does not run. */
export function withFaults(tools: Tool[], faults: Fault[]): Tool[] {
  const names = tools.map(({ definition }) => definition.name)
  const stray = faults.find((fault) => !names.some((name) => fitsWildcard(fault.tool, name)))
  if (stray)
    throw new Refusal(`A fault names the tool ${stray.tool}, but the task has only ${names.join(', ')}.`)
  const left = new Map(faults.map((fault) => [fault, fault.times ?? Infinity]))

  return tools.map((tool) => ({
    ...tool,
    async prepare(input) {
      const { name } = tool.definition
      const fault = faults.find((one) => fitsWildcard(one.tool, name) && left.get(one) !== 0)
      if (!fault) return tool.prepare(input)
      const injected = plainAction(name, '', 'changes nothing', () => {
        left.set(fault, Math.max(0, (left.get(fault) ?? 0) - 1))
        if (fault.error !== undefined) throw new ToolFailure(fault.error)
        return { text: fault.result ?? '' }
      })
      const real = await tool.prepare(input).catch((error: unknown) => {
        if (error instanceof BoundaryCrossing || !(error instanceof ToolFailure)) throw error
        return injected
      })
      // Nothing is written, so nothing may be counted as written.
      return { ...injected, subject: real.subject, isInert: true }
    },
  }))
}
