// oxlint-disable-next-line import/no-unassigned-import -- It must run before any schema is declared.
import './jitless.ts'
import '@fontsource-variable/inter/index.css'
import '@fontsource-variable/jetbrains-mono/index.css'
import './styles/tokens.css'
import './styles/base.css'
import { QueryClientProvider } from '@tanstack/react-query'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { queries } from './data/queries.ts'
import { App } from './shell/App.tsx'
import { Door } from './shell/Door.tsx'
import { guardSecondPresses } from './shell/second-press.ts'

const root = document.getElementById('root')
if (!root) throw new Error('index.html has no root element')

guardSecondPresses()

createRoot(root).render(
  <StrictMode>
    <QueryClientProvider client={queries}>
      <Door>
        <App />
      </Door>
    </QueryClientProvider>
  </StrictMode>,
)
