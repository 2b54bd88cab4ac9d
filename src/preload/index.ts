import { contextBridge, ipcRenderer, webUtils } from 'electron'
import {
  CALL_CHANNEL,
  type DesktopBridge,
  NOTICE_CHANNEL,
  type Notice,
  PICK_CHANNEL,
} from '../shared/api/bridge.ts'

const bridge: DesktopBridge = {
  call: (method, input) => ipcRenderer.invoke(CALL_CHANNEL, method, input),
  subscribe(listener) {
    // The IPC event stays here: it would hand the page ipcRenderer itself.
    const forward = (_event: unknown, notice: Notice) => listener(notice)
    ipcRenderer.on(NOTICE_CHANNEL, forward)
    return () => void ipcRenderer.off(NOTICE_CHANNEL, forward)
  },
  pick: (kind) => ipcRenderer.invoke(PICK_CHANNEL, kind),
  pathOf: (file) => webUtils.getPathForFile(file),
}

contextBridge.exposeInMainWorld('nightdesk', bridge)
