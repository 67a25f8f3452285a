import { readFileSync } from 'node:fs'
import { join } from 'node:path'

/** A file of the installed package. This module and its bundles both sit two folders deep. */
export function packageFile(...parts: string[]): string {
  return join(import.meta.dirname, '..', '..', ...parts)
}

/** Loads a native library at the moment it is needed, without a turn of the event loop. */
export function loadNative<T>(name: string): T {
  return packageRequire()(name) as T
}

export function resolveNative(name: string): string {
  return packageRequire().resolve(name)
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(packageFile('package.json'), 'utf8')).version
}

function packageRequire(): NodeJS.Require {
  // Importing `node:module` at the top would slow the thin client, which never needs it.
  return process.getBuiltinModule('node:module').createRequire(packageFile('package.json'))
}
