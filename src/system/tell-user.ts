import { currentScope } from './command-scope.js'

/** Says something beside a command's result: on stderr, or for the SDK, as a process warning. */
export function tellUser(message: string): void {
  const { tell = (text: string) => process.emitWarning(text) } = currentScope()
  tell(message)
}
