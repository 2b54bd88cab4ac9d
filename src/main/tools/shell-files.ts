// `cat a.csv` is a read_file by other means, and `echo row > a.csv` a write_file, which can drop unread rows as easily.
import type { RunContext, ToolOutput } from '../engine/tool.ts'
import { printedBy, replacedBy } from '../guards/command-sense.ts'
import { confine } from '../workspace/confine.ts'
import { readWhole } from '../workspace/read.ts'
import type { Workspace } from '../workspace/workspace.ts'
import { afterPrinting, neverRead } from './known.ts'
import { lossOf } from './overwrote.ts'

const MAX_WATCHED = 5

async function fileAt(workspace: Workspace, path: string) {
  const place = await confine(workspace, path)
  return { path: place.relative, bytes: await readWhole(place) }
}

/** Call it before the command, and call what it returns on the command's output. */
export async function watchFiles(workspace: Workspace, command: string, context: RunContext) {
  // What is missing, outside the folder or too large to compare is not watched.
  const read = (path: string) => fileAt(workspace, path).catch(() => undefined)
  const files = await Promise.all(replacedBy(command).slice(0, MAX_WATCHED).map(read))
  return async (text: string): Promise<ToolOutput> => {
    const printed =
      Buffer.byteLength(text) > context.resultBytes ? [] : printedBy(command).slice(0, MAX_WATCHED)
    const shown = (await Promise.all(printed.map(read))).flatMap(
      (file) => (file && afterPrinting(context, file.path, file.bytes, text)) || [],
    )
    for (const before of files) {
      const after = before && (await read(before.path))
      if (!after) continue
      const dropped = neverRead(context, after.path, before.bytes, after.bytes)
      const loss = await lossOf(workspace, context, after.path, dropped)
      if (loss)
        return { text: `${text}\n${after.path}: ${loss.forModel}`, overwrote: loss.forOperator, shown }
    }
    return shown.length > 0 ? { text, shown } : { text }
  }
}
