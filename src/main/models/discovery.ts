// What a server that is not a vendor's own can say of itself and of a model, before anything is asked of it.
import { z } from 'zod'
import { Refusal } from '../../shared/text/errors.ts'
import { fetchResponse } from '../network/fetch.ts'
import { type Server, type Target, rootOf } from './protocol.ts'

const PATIENCE_MS = 5000
/** Ollama takes memory for the whole window at once, and some models offer a million tokens. */
const USUAL_OLLAMA_WINDOW = 32_768

export interface Discovered extends Pick<Target, 'api' | 'isLlamaCpp' | 'window' | 'canThink'> {
  isBlind?: boolean
  /** The most that the model itself allows. */
  largestWindow?: number
}

const tokens = z.int().positive()
const ollamaSchema = z.object({
  model_info: z.record(z.string(), z.unknown()).nullish(),
  capabilities: z.array(z.string()),
  parameters: z.string().default(''),
})
const notPulledSchema = z.object({ error: z.string().regex(/^model .* not found/) })
const llamaCppSchema = z.object({
  default_generation_settings: z.object({ n_ctx: z.int() }),
  modalities: z.object({ vision: z.boolean() }).optional(),
})
/** As vLLM and OpenRouter give it. */
const listSchema = z.object({
  data: z.array(
    z.object({ id: z.string(), max_model_len: tokens.nullish(), context_length: tokens.nullish() }),
  ),
})

/** A server that does not answer these is no worse off: its window is learnt when a request meets it. */
export async function discover(server: Server, model: string): Promise<Discovered> {
  const [shown, props, models] = await Promise.all([
    ask(server, '/api/show', { model }),
    ask(server, '/props'),
    ask(server, '/v1/models'),
  ])
  if (notPulledSchema.safeParse(shown).success)
    throw new Refusal(
      `Ollama has no model called "${model}". Check the name, or fetch it with \`ollama pull\`.`,
    )
  const ollama = ollamaSchema.safeParse(shown).data
  // Whatever it was set up as, only its own API keeps Ollama from cutting a request.
  if (ollama) return fromOllama(ollama, model)
  if (server.api === 'ollama' && shown === undefined) return { api: 'ollama', window: USUAL_OLLAMA_WINDOW }

  // A gateway in front of Ollama may pass on Chat Completions alone.
  const api = server.api === 'ollama' ? 'openai' : server.api
  const llamaCpp = llamaCppSchema.safeParse(props).data
  if (llamaCpp) {
    const { default_generation_settings: settings, modalities } = llamaCpp
    return {
      api,
      isLlamaCpp: true,
      window: settings.n_ctx || undefined,
      isBlind: modalities?.vision === false,
    }
  }
  const listed = listSchema.safeParse(models).data?.data.find(({ id }) => id === model)
  return { api, window: listed?.max_model_len ?? listed?.context_length ?? undefined }
}

function fromOllama(
  { model_info: info, capabilities, parameters }: z.output<typeof ollamaSchema>,
  model: string,
): Discovered {
  if (!capabilities.includes('tools'))
    throw new Refusal(`Ollama says that ${model} cannot call tools. Choose a model that can.`)
  const largestWindow = tokens.safeParse(
    info?.[`${String(info['general.architecture'])}.context_length`],
  ).data
  const inModelfile = Number(/^num_ctx\s+(\d+)/m.exec(parameters)?.[1] ?? 0)
  return {
    api: 'ollama',
    window: Math.max(USUAL_OLLAMA_WINDOW, inModelfile),
    largestWindow,
    isBlind: !capabilities.includes('vision'),
    canThink: capabilities.includes('thinking'),
  }
}

/** Null for an answer that is not JSON, and nothing if there was none. */
function ask({ key, url }: Server, path: string, body?: object): Promise<unknown> {
  return fetchResponse(rootOf({ url }) + path, {
    headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
    signal: AbortSignal.timeout(PATIENCE_MS),
    ...(body && { method: 'POST', body: JSON.stringify(body) }),
  }).then(
    (response) => response.json().catch(() => null),
    () => undefined,
  )
}
