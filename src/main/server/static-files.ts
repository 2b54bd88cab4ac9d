import { serveStatic } from '@hono/node-server/serve-static'
import { Hono } from 'hono'
import { packagePath } from '../package-paths.ts'

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  // Charts and dialogs position themselves with inline styles.
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "font-src 'self'",
  "connect-src 'self'",
  "frame-ancestors 'none'",
  "base-uri 'none'",
  "form-action 'none'",
].join('; ')

/** The built console, served alike to a browser and to the desktop window. It holds no data. */
export function staticFiles() {
  return new Hono()
    .use((context, next) => {
      context.header('Content-Security-Policy', CONTENT_SECURITY_POLICY)
      context.header('X-Content-Type-Options', 'nosniff')
      // In a browser, the page's address carries the token.
      context.header('Referrer-Policy', 'no-referrer')
      context.header('Cache-Control', 'no-store')
      return next()
    })
    .use(serveStatic({ root: packagePath('out', 'renderer') }))
}
