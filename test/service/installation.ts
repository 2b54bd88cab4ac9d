import type { Installation } from '../../src/main/service/managers/manager.ts'

/** With every character that a unit, a property list or XML gives a meaning. */
export const AWKWARD: Installation = {
  name: 'nightdesk-01234567',
  home: `/srv/Zoë's night & day/100% $HOME \${USER} %h <a> "b" \\n`,
  node: '/opt/node 24/bin/node',
  launcher: '/opt/%n $PATH/R&D/bin/nightdesk.js',
  path: '/opt/my tools:/usr/bin',
}
