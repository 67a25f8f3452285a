// The thin client. It loads little but `node:net`, and offers the served commands to the server.
import type { ToolName } from '../cli/command.js'
import { serverAddress } from './address.js'
import type { NoAnswer } from './connection.js'
import type * as Main from './main.js'
import type { CommandRequest } from './protocol.js'
import { outputWritten, readStdin, terminals } from './stdio.js'

/** The build takes these names from the commands' declarations. */
declare const SERVED_COMMANDS: Record<ToolName, string[]>

export async function main(tool: ToolName): Promise<void> {
  const argv = process.argv.slice(2)
  const request: CommandRequest = {
    kind: 'command',
    tool,
    argv,
    cwd: currentDirectory(),
    env: { ...process.env },
    terminal: await terminals(),
  }
  const mayBeServed = SERVED_COMMANDS[tool].includes(argv.find((word) => word !== '--json') ?? '')
  const address = mayBeServed && serverAddress(request.cwd, request.env)
  let noAnswer: NoAnswer | undefined
  if (address) {
    const { askOrStart } = await import('./connection.js')
    const runProgram: typeof Main.runForServer = async (...order) =>
      (await loadMain()).runForServer(...order)
    const reply = await askOrStart(address, request, { runProgram })
    await outputWritten()
    if (reply.outcome === 'answered') process.exit(reply.result as number)
    noAnswer = reply.outcome
  }
  // `readStdin` gives again any input that was read for the server, so none is lost.
  process.exitCode = await (await loadMain()).runHere(request, readStdin, noAnswer)
}

async function loadMain(): Promise<typeof Main> {
  return (await import('./load-main.js')).loadMain()
}

/** A rollback may have removed the directory that the shell is in. */
function currentDirectory(): string {
  try {
    return process.cwd()
  } catch {
    return process.env.PWD ?? '/'
  }
}
