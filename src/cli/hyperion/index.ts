import type { Tool } from '../command.js'
import { serverCommand } from '../server-command.js'

export const hyperion: Tool = {
  name: 'hyperion',
  summary: 'Checkpoint a working tree, and undo whatever any process did to it',
  commands: [serverCommand('hyperion')],
}
