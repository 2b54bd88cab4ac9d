import { createHash, timingSafeEqual } from 'node:crypto'
import type { MiddlewareHandler } from 'hono'
import type { Answer } from '../../shared/api/bridge.ts'

/** Any port will do, since an SSH tunnel may arrive from another one. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i

export function refuse(status: number, message: string): Response {
  return Response.json({ ok: false, message } satisfies Answer, { status })
}

/** Host shuts out a site whose name was pointed at this machine; Origin, a page from anywhere else. */
export const ownPageOnly: MiddlewareHandler = async (context, next) => {
  const host = context.req.header('Host') ?? ''
  if (!LOOPBACK_HOST.test(host)) return refuse(403, 'The console answers only at 127.0.0.1 or localhost.')
  const origin = context.req.header('Origin')
  if (origin !== undefined && origin !== `http://${host}`) {
    return refuse(403, 'The console answers only its own page.')
  }
  return next()
}

/** Hashing first gives the comparison two values of one length. */
const sha256 = (text: string) => createHash('sha256').update(text).digest()

export function tokenOnly(token: string): MiddlewareHandler {
  const expected = sha256(`Bearer ${token}`)
  return async (context, next) =>
    timingSafeEqual(sha256(context.req.header('Authorization') ?? ''), expected)
      ? next()
      : refuse(401, 'The access token is missing or out of date. Open the address that Nightdesk printed.')
}
