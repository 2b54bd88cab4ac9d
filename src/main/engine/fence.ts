// The tags around text that is material for the model, and no instruction to it.

/** Drawn after the text is fixed, so the text cannot know the tag that closes it. */
export const newFence = (): string => `untrusted-${crypto.randomUUID().slice(0, 8)}`

export const fenced = (text: string, fence = newFence()): string => `<${fence}>\n${text}\n</${fence}>`

export const unfenced = (text: string): string => text.replace(/^<(untrusted-\w+)>\n(.*)\n<\/\1>$/s, '$2')
