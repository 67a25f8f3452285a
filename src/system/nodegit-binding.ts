// Finds nodegit's compiled binding. It uses V8 directly, so each build fits one Node ABI.
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { constants } from 'node:os'
import { packageFile } from './package.js'

/** What a binding has to be built for, to load in this process. */
export const BINDING_TARGET = `node-v${process.versions.modules}-${process.platform}-${process.arch}`

/** Loads the binding that a clone built, or else the package's. The error says why none fits. */
export function loadNodegit<T>(): T {
  const node = `Node ${process.versions.node} on ${process.platform}-${process.arch}`
  let failure = new Error(`this copy has no nodegit binding for ${node}`)
  const files = [
    packageFile('node_modules', 'nodegit', 'build', 'Release', 'nodegit.node'),
    packageFile('dist', 'bindings', `nodegit-${BINDING_TARGET}.node`),
  ]
  for (const file of files.filter((file) => existsSync(file))) {
    try {
      return linkAtOnce(file) as T
    } catch (cause) {
      const reason = (cause as Error).message
      failure = new Error(`nodegit's binding does not load in ${node}: ${reason}`, { cause })
    }
  }
  throw failure
}

/**
 * Loads a binding, and links all its functions now. `require` links lazily, so a function that this
 * Node lacks would kill the process when called. Its cache keeps two bundles from loading it twice.
 */
function linkAtOnce(file: string): unknown {
  const { cache } = createRequire(file)
  if (!cache[file]) {
    const module = { exports: {}, loaded: true } as NodeJS.Module
    process.dlopen(module, file, constants.dlopen.RTLD_NOW)
    cache[file] = module
  }
  return cache[file].exports
}
