// The main bundle: everything but the thin client.
import type { Address } from './address.js'

export { runHere } from './in-process.js'
export { runForServer } from './programs.js'
export { servedCommands } from '../cli/tools.js'

export async function serve(address: Address): Promise<void> {
  await (await import('./server.js')).serve(address)
}
