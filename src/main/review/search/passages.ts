// What of each event can be searched for.
import { describeHostAsked } from '../../../shared/log/hosts.ts'
import { changesInWords } from '../../../shared/task/changes.ts'
import type { RunEvent } from '../../../shared/log/events.ts'
import type { ReplyBlock } from '../../../shared/log/messages.ts'
import type { Source } from '../../../shared/views/search.ts'

export interface Passage {
  source: Source
  text: string
}

const passage = (source: Source, ...parts: (string | undefined)[]): Passage => ({
  source,
  text: parts.filter(Boolean).join('\n'),
})

/** Without JSON's escapes, which would hide a name that has a quote or a backslash in it. */
function valuesIn(input: unknown): string {
  const values: string[] = []
  JSON.stringify(input, (_key, value: unknown) => {
    if (typeof value === 'string' || typeof value === 'number') values.push(String(value))
    return value
  })
  return values.join(' ')
}

function textOfBlock(block: ReplyBlock): string {
  return block.type === 'call' ? `${block.name} ${valuesIn(block.input)}` : block.text
}

export function passageOf(event: RunEvent): Passage | null {
  switch (event.type) {
    case 'run.started': {
      const { name, prompt, instructions, folder } = event.task
      return passage('task', name, prompt, instructions, folder, event.run, event.items?.join('\n'))
    }
    case 'task.reloaded':
      return passage('task', changesInWords(event.changes))
    case 'folder.moved':
      return passage('task', event.folder)
    case 'reply.received':
      return passage('model', ...event.content.map(textOfBlock))
    case 'call.finished':
      return passage('result', event.whole ?? event.text, event.deadLetter?.problem, event.deadLetter?.body)
    case 'background.printed':
      return passage('result', event.text)
    case 'files.changed':
      return passage('files', event.changes.map(({ path }) => path).join('\n'), event.rewritten?.join('\n'))
    case 'note.added':
      return passage('note', event.text)
    case 'approval.decided':
      return passage('note', event.decision.why, event.decision.answer)
    case 'checks.finished':
      return passage('check', ...event.results.flatMap(({ title, detail }) => [title, detail]))
    case 'setup.ran':
      return passage('result', event.command, event.output)
    case 'request.refused':
      return passage('result', event.why)
    case 'host.asked':
      return passage('result', describeHostAsked(event))
    case 'doubts.found':
      return passage('check', ...event.doubts.map(({ text }) => text))
    case 'context.compacted':
      return passage('summary', event.summary)
    case 'loop.ended':
      return passage('ending', event.setAside && `${event.loop}: ${event.setAside.detail}`)
    case 'run.ended':
      return passage('ending', `${event.reason}: ${event.detail}`)
    case 'item.corrected':
      return passage('note', event.item, ...Object.values(event.values ?? {}))
    case 'approval.requested':
    case 'correction.abandoned':
    case 'correction.started':
    case 'item.accepted':
    case 'attempt.failed':
    case 'attempt.started':
    case 'probe.answered':
    case 'machine.slept':
    case 'time.worked':
    case 'guest.started':
    case 'background.started':
    case 'background.restarted':
    case 'background.ended':
    case 'call.started':
    case 'checks.abandoned':
    case 'version.restored':
    case 'branch.made':
    case 'checks.started':
    case 'context.folded':
    case 'loop.started':
    case 'nudge.added':
    case 'pictures.dropped':
    case 'request.sent':
    case 'restore.started':
    case 'run.forked':
    case 'run.resumed':
    case 'setup.ended':
    case 'setup.started':
    case 'staging.applied':
    case 'staging.started':
    case 'second-read.failed':
    case 'second-read.received':
    case 'values.checked':
    case 'wrap-up.started':
    case 'window.learnt':
      return null
    default:
      return event satisfies never
  }
}
