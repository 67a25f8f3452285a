// A program that asks for a password writes straight to the terminal, where progress is drawn.
import { EventEmitter } from 'node:events'

export const prompting = new EventEmitter<{ start: []; end: [] }>().setMaxListeners(0)

/** Runs a program that may ask the user something. */
export async function whileMayPrompt<T>(run: () => Promise<T>): Promise<T> {
  prompting.emit('start')
  try {
    return await run()
  } finally {
    prompting.emit('end')
  }
}
