import { writeFileSync } from 'node:fs'
import { setFlagsFromString } from 'node:v8'
import { compileBundle } from '../../src/server/load-main.js'

/** Stores V8's compiled code for every function of a bundle, beside it. */
export function writeCodeCache(bundle: string): void {
  setFlagsFromString('--no-lazy')
  const script = compileBundle(bundle)
  // V8 accepts the code only under the flags that were set when it was stored.
  setFlagsFromString('--lazy')
  writeFileSync(`${bundle}.code`, script.createCachedData())
}
