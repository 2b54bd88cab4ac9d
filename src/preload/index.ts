import { contextBridge, ipcRenderer } from 'electron'
import type { Bridge, Notice } from '../shared/bridge.ts'
import { CALL_CHANNEL, NOTICE_CHANNEL } from './channels.ts'

const bridge: Bridge = {
  call: (method, input) => ipcRenderer.invoke(CALL_CHANNEL, method, input),
  subscribe(listener) {
    // The IPC event stays here: it would hand the page ipcRenderer itself.
    const forward = (_event: unknown, notice: Notice) => listener(notice)
    ipcRenderer.on(NOTICE_CHANNEL, forward)
    return () => void ipcRenderer.off(NOTICE_CHANNEL, forward)
  },
}

contextBridge.exposeInMainWorld('nightdesk', bridge)
