import type { Tool } from '../command.js'
import { serverCommand } from '../server-command.js'

export const hop: Tool = {
  name: 'hop',
  summary: 'Give each agent a workspace, then check, merge, prove and land its work',
  commands: [serverCommand('hop')],
}
