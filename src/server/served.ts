import type { ToolName } from '../cli/command.js'

/** `once`: running it a second time, after the server died at it, could do more than was meant. */
type Service = 'repeatable' | 'once'

const SERVED: Record<ToolName, Record<string, Service>> = {
  hyperion: {
    checkpoint: 'repeatable',
    snapshot: 'repeatable',
    hook: 'repeatable',
    status: 'repeatable',
    list: 'repeatable',
    rehydrate: 'repeatable',
    diff: 'repeatable',
    patch: 'repeatable',
    rollback: 'once',
    redo: 'once',
    promote: 'once',
    discard: 'once',
  },
  hop: {
    begin: 'once',
    prompt: 'once',
    'post-checkout': 'repeatable',
    checkpoint: 'repeatable',
    propose: 'repeatable',
    land: 'repeatable',
    // Their workspace is then free, or already another attempt's.
    complete: 'once',
    cancel: 'once',
    state: 'repeatable',
    diff: 'repeatable',
    compare: 'repeatable',
    env: 'repeatable',
    board: 'repeatable',
    history: 'repeatable',
    graph: 'repeatable',
    status: 'repeatable',
  },
}

/** The short commands, which the server runs. Undefined for all others. */
export function serviceOf(tool: ToolName, argv: string[]): Service | undefined {
  // Standard input is the caller's to read.
  if (argv.some((word) => word.startsWith('--stdin'))) return undefined
  const name = commandName(argv)
  return Object.hasOwn(SERVED[tool], name) ? SERVED[tool][name] : undefined
}

export function commandName(argv: string[]): string {
  return argv.find((word) => word !== '--json') ?? ''
}
