// The Claude Agent SDK as a guest. No key of a task is given up for it.
import path from 'node:path'
import { Refusal } from '../../../shared/text/errors.ts'
import type { GuestKind } from '../kind.ts'
import { requireSdk } from './install.ts'

export function requireMessagesApi(provider: string, api: string): void {
  if (api !== 'anthropic')
    throw new Refusal(
      `The Claude Agent SDK speaks only the Messages API, and the provider ${provider} is not set to. Choose one with \`api: anthropic\`, or another agent.`,
    )
}

export const sdkKind: GuestKind = {
  problems: () => [],
  takesNotes: true,
  require({ provider, api }) {
    requireMessagesApi(provider, api)
    requireSdk()
  },
  read: () => [path.dirname(requireSdk().program)],
  async open(context) {
    const { openSteps } = await import('./steps.ts')
    return openSteps(requireSdk(), await context.sandbox(), context.workspace, context.upstream)
  },
}
