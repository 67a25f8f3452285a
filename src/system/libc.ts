// The system calls that Node does not offer.
import { getSystemErrorMap } from 'node:util'
import type Koffi from 'koffi'
import { lazy } from './lazy.js'
import { loadNative } from './package.js'

const koffi = lazy(() => loadNative<typeof Koffi>('koffi'))
const libc = lazy(() => koffi().load(null))

const errorNames = lazy(getSystemErrorMap)

type Argument = number | string | Buffer

/** A C function that throws, as `node:fs` does, where C would return -1. */
export function systemCall(prototype: string): (...args: Argument[]) => number {
  const call = lazy(() => libc().func(prototype))
  return (...args) => {
    const result = Number(call()(...args))
    if (result >= 0) return result
    const errno = -koffi().errno()
    const [code, text] = errorNames().get(errno) ?? ['UNKNOWN', `error ${errno}`]
    const subjects = args.filter((arg) => typeof arg !== 'number')
    const named = subjects.map((arg) => ` '${String(arg).replace(/\0$/, '')}'`).join('')
    const syscall = /(\w+)\(/.exec(prototype)?.[1]
    throw Object.assign(new Error(`${code}: ${text}, ${syscall}${named}`), { code, errno })
  }
}

/** A path as a `const char *` argument. */
export function cString(path: string | Buffer): string | Buffer {
  return typeof path === 'string' ? path : Buffer.concat([path, Buffer.of(0)])
}
