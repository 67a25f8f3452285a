// The server starts none of the user's programs: it lacks their terminal, signals and credentials.
// It sends the client an order for each, and gets back news: output, then the end.
import { deserialize, serialize } from 'node:v8'
import {
  currentScope,
  interruption,
  type ProcessGroup,
  type ProgramRunner,
  withScope,
} from '../system/command-scope.js'
import { type CommandToRun, runCommand } from '../system/run-process-group.js'
import { runProgram } from '../system/run-program.js'

type OnOutput = NonNullable<CommandToRun['onOutput']>

interface Order {
  id: number
  runner: ProgramRunner
  program: object
  wantsOutput: boolean
}

interface News {
  id: number
  output?: Parameters<OnOutput>
  group?: [ProcessGroup | undefined]
  /** News with neither of those is the last, and holds this or `error`. */
  result?: unknown
  error?: unknown
}

const RUNNERS = { runCommand, runProgram }

/** The client's end. `signal` says that the server has gone, and with it the command's locks. */
export async function runForServer(
  order: Buffer,
  send: (news: Buffer) => void,
  signal: AbortSignal,
): Promise<void> {
  const { id, runner, program, wantsOutput } = deserialize(order) as Order
  const report = (news: Omit<News, 'id'>): void => send(serialize({ id, ...news }))
  const onOutput: OnOutput = (...output) => report({ output })
  const toRun = { ...program, onOutput: wantsOutput ? onOutput : undefined } as CommandToRun
  try {
    const run = (): Promise<unknown> => RUNNERS[runner](toRun)
    const onProcessGroup = (group?: ProcessGroup): void => report({ group: [group] })
    report({ result: await withScope({ signal, onProcessGroup }, run) })
  } catch (error) {
    report({ error })
  }
}

/** The server's end: the programs that one client is running for it. */
export class OrderedPrograms {
  private readonly listeners: ((news: News) => void)[] = []

  /** `signal` says that the client has gone. */
  constructor(
    private readonly send: (order: Buffer) => void,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () =>
      this.listeners.forEach((hear, id) => hear({ id, error: interruption() })),
    )
  }

  run<T>(runner: ProgramRunner, { onOutput, ...program }: { onOutput?: OnOutput }): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.signal.aborted) throw interruption()
      const id = this.listeners.length
      const { onProcessGroup } = currentScope()
      this.listeners.push(({ output, group, result, error }) => {
        if (output) onOutput?.(...output)
        else if (group) onProcessGroup?.(...group)
        else if (error) reject(error as Error)
        else resolve(result as T)
      })
      this.send(serialize({ id, runner, program, wantsOutput: !!onOutput } satisfies Order))
    })
  }

  hear(payload: Buffer): void {
    const news = deserialize(payload) as News
    this.listeners[news.id]?.(news)
  }
}
