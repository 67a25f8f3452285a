// Speaks MCP on standard input and output. It is a bundle of its own, which keeps the protocol's
// libraries out of every other command, so it imports nothing from the rest of the package.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { z } from 'zod'

export interface McpParameter {
  type: 'string' | 'number' | 'boolean'
  describe: string
  array?: boolean
  required?: boolean
  choices?: readonly string[]
}

export interface McpTool {
  name: string
  description: string
  readOnly: boolean
  parameters: Record<string, McpParameter>
  /** Returns what `--json` would print. `signal` says that the client has cancelled the call. */
  call(values: Record<string, unknown>, signal: AbortSignal): Promise<{ ok: boolean }>
}

export interface McpService {
  name: string
  version: string
  instructions: string
  tools: McpTool[]
}

const HEARTBEAT_MS = 2000

/** Returns once the client has gone and the calls under way have ended. */
export async function serveMcp({ name, version, instructions, tools }: McpService): Promise<void> {
  const server = new McpServer({ name, version }, { instructions })
  const running = new Set<Promise<unknown>>()
  for (const tool of tools) {
    const shape = Object.entries(tool.parameters).map(([key, each]) => [key, schemaOf(each)])
    const definition = {
      description: tool.description,
      inputSchema: z.strictObject(Object.fromEntries(shape) as Record<string, z.ZodType>),
      annotations: { readOnlyHint: tool.readOnly },
    }
    server.registerTool(tool.name, definition, async (values, request) => {
      const { _meta, sendNotification, signal } = request
      // A client gives up on a long check unless it hears that the work goes on.
      const progressToken = _meta?.progressToken
      let progress = 0
      const heartbeat = setInterval(() => {
        if (progressToken === undefined) return
        const params = { progressToken, progress: ++progress }
        sendNotification({ method: 'notifications/progress', params }).catch(() => {})
      }, HEARTBEAT_MS)
      const call = tool.call(values, signal)
      running.add(call)
      try {
        const result = await call
        const content = [{ type: 'text' as const, text: JSON.stringify(result) }]
        return { content, structuredContent: result, isError: !result.ok }
      } finally {
        running.delete(call)
        clearInterval(heartbeat)
      }
    })
  }
  const gone = new Promise((resolve) => process.stdin.once('end', resolve).once('close', resolve))
  await server.connect(new StdioServerTransport())
  await gone
  // A turn of the event loop lets the last request start, and then the last answer go out.
  do await Promise.allSettled([...running]).then(() => new Promise(setImmediate))
  while (running.size > 0)
}

function schemaOf({ type, describe, array, required, choices }: McpParameter): z.ZodType {
  const one = choices ? z.enum(choices) : z[type]()
  const value = array ? z.array(one) : one
  return (required ? value : value.optional()).describe(describe)
}
