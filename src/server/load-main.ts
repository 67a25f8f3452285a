// Loads the main bundle with V8's compiled code from the build, sparing each command its parsing.
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname } from 'node:path'
import { Script } from 'node:vm'
import { lazy } from '../system/lazy.js'
import { packageFile } from '../system/package.js'
import { readIfPresent } from '../system/read-file.js'
import type * as Main from './main.js'

export const loadMain = lazy((): typeof Main => {
  const file = packageFile('dist', 'lib', 'main.cjs')
  const exported = { exports: {} }
  // V8 ignores cached code that another version of it made, and compiles the source.
  const script = compileBundle(file, readIfPresent(`${file}.code`))
  const run = script.runInThisContext() as (...args: unknown[]) => void
  run(exported, exported.exports, createRequire(file), file, dirname(file))
  return exported.exports as typeof Main
})

export function compileBundle(filename: string, cachedData?: Buffer): Script {
  const source = readFileSync(filename, 'utf8')
  const wrapped = `(function (module, exports, require, __filename, __dirname) {${source}\n})`
  return new Script(wrapped, { filename, cachedData })
}
