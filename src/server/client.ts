// The thin client. It loads little but `node:net`, and hands short commands to the server.
import { MOST_PAYLOAD_BYTES } from '../agents/payload-limit.js'
import type { ToolName } from '../cli/command.js'
import { serverAddress } from './address.js'
import { type CommandRequest, Frame } from './protocol.js'
import { commandName, serviceOf } from './served.js'
import { readStdin, terminals, writeAll } from './stdio.js'

const SECOND_MS = 1000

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
  const service = serviceOf(tool, argv)
  const address = service && serverAddress(request.cwd, request.env)
  let wasCutShort = false
  if (address) {
    if (commandName(argv) === 'hook')
      request.stdin = readStdin(MOST_PAYLOAD_BYTES).toString('base64')
    const output: [1 | 2, Buffer][] = []
    const canDraw = request.terminal.stderr && request.env.TERM !== 'dumb'
    const stopWaiting = canDraw ? showWaiting(commandName(argv)) : undefined
    const { askOrStart } = await import('./connection.js')
    const reply = await askOrStart(address, request, (type, bytes) =>
      output.push([type === Frame.stdout ? 1 : 2, bytes]),
    )
    stopWaiting?.()
    if (reply.outcome === 'answered') {
      for (const [fd, bytes] of output) writeAll(fd, bytes)
      process.exit(reply.result as number)
    }
    wasCutShort = reply.outcome === 'lost'
  }
  const { loadMain } = await import('./load-main.js')
  process.exitCode = await loadMain().runHere(request, wasCutShort)
}

/** A rollback may have removed the directory that the shell is in. */
function currentDirectory(): string {
  try {
    return process.cwd()
  } catch {
    return process.env.PWD ?? '/'
  }
}

/** The server is too busy to draw progress. Returns the function that clears it. */
function showWaiting(name: string): () => void {
  let seconds = 0
  const timer = setInterval(() => writeAll(2, `\r${name}: working for ${++seconds} s`), SECOND_MS)
  return () => {
    clearInterval(timer)
    if (seconds > 0) writeAll(2, '\r\x1b[K')
  }
}
