// A line that shows a slow command is alive. It is drawn only on an empty line, after a second of
// silence, and is wiped before anything else is written. The cursor waits at its start, so a prompt
// or Ctrl-C that we cannot see coming writes over it.
import { withScope } from '../system/command-scope.js'
import type { Context } from './command.js'

const DRAW_AFTER_MS = 1000
const FRAME_MS = 100
const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'
const WIPE_LINE = '\x1b[K'

export async function withProgress<T>(
  activity: string,
  context: Context,
  run: (context: Context) => Promise<T>,
): Promise<T> {
  if (!context.terminal.stderr || context.env.TERM === 'dumb') return run(context)
  const started = performance.now()
  let lastOutput = started
  let midLine = false
  let drawn = false
  /** How many things are waiting for the user: programs that may ask, and reads of stdin. */
  let prompts = 0

  const draw = (text: string): void => {
    if (!midLine) context.stderr(`${text}${WIPE_LINE}\r`)
    drawn = !midLine
  }
  const wipe = (): void => {
    if (drawn) context.stderr(WIPE_LINE)
    drawn = false
  }
  const tick = (): void => {
    const now = performance.now()
    if (prompts > 0 || now - lastOutput < DRAW_AFTER_MS) return
    const frame = FRAMES[Math.floor(now / FRAME_MS) % FRAMES.length]
    draw(`${frame} ${activity}: ${Math.floor((now - started) / 1000)} s`)
  }
  const writeTo = (stream: 'stdout' | 'stderr') => (text: string | Uint8Array) => {
    if (context.terminal[stream] && text.length > 0) {
      wipe()
      lastOutput = performance.now()
      midLine = text.at(-1) !== '\n' && text.at(-1) !== 0x0a
    }
    return context[stream](text)
  }
  const onPrompt = (isOpen: boolean): void => {
    // Drawn once, before the program starts, since drawing again could cover its question.
    if (isOpen && prompts === 0) draw(`${activity}…`)
    prompts += isOpen ? 1 : -1
  }
  const stdin = (limit: number): Promise<Buffer> => {
    prompts++
    return context.stdin(limit).finally(() => prompts--)
  }

  const timer = setInterval(tick, FRAME_MS).unref()
  const shown = { ...context, stdout: writeTo('stdout'), stderr: writeTo('stderr'), stdin }
  try {
    return await withScope({ onPrompt }, () => run(shown))
  } finally {
    clearInterval(timer)
    wipe()
  }
}
