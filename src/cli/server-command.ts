import { openRepository } from '../git/repository/repository.js'
import { defineCommand, type Command, type ToolName } from './command.js'

export function serverCommand(tool: ToolName): Command {
  return defineCommand({
    name: 'server',
    summary: "Show or stop the repository's resident server",
    description:
      'The server is only a cache. It starts on demand and leaves when idle; stopping or ' +
      'killing it loses nothing. With HOP_SERVER=off, commands run without it.',
    positionals: {
      action: { describe: 'What to do', choices: ['status', 'stop'], required: true },
    },
    examples: [[`git ${tool} server status`, 'Is it running?']],
    async run({ action }, context) {
      const { server } = context
      openRepository(context) // Refuses a folder that is in no repository.
      const status = await (action === 'stop' ? server.stop() : server.status())
      if (!status.running) return { data: status, lines: ['not running'] }
      if (action === 'stop') return { data: { ...status, running: false }, lines: ['stopped'] }
      const { pid, memoryBytes } = status
      const detail = memoryBytes ? `${Math.round(memoryBytes / 2 ** 20)} MB` : 'not answering'
      return { data: status, lines: [`running: process ${pid}, ${detail}`] }
    },
  })
}
