// A program that asks for a password writes straight to the terminal, where progress is drawn.
import { currentScope } from './command-scope.js'

/** Runs a program that may ask the user something. */
export async function whileMayPrompt<T>(run: () => Promise<T>): Promise<T> {
  const { onPrompt } = currentScope()
  onPrompt?.(true)
  try {
    return await run()
  } finally {
    onPrompt?.(false)
  }
}
