// File names are bytes, and need not be UTF-8. A TreePath holds one byte in each character, so it
// is exact, works as a Map key, and sorts as Git sorts.
import { isUtf8 } from 'node:buffer'

/** A `/`-separated path from the top of a tree or worktree. The top itself is the empty string. */
export type TreePath = string & { readonly bytes: unique symbol }

export const ROOT = '' as TreePath

const NOT_ASCII = /[\u0080-\uffff]/
// A byte that is not part of UTF-8 appears in text as the lone surrogate U+DC00 + byte.
const STRAY_BYTE = /([\udc80-\udcff])/u
const STRAY_BASE = 0xdc00

export function pathFromBytes(bytes: Buffer): TreePath {
  return bytes.toString('latin1') as TreePath
}

function pathBytes(path: TreePath): Buffer {
  return Buffer.from(path, 'latin1')
}

/** The inverse of `pathText`. */
export function pathFromText(text: string): TreePath {
  if (!NOT_ASCII.test(text)) return text as TreePath
  const parts = text
    .split(STRAY_BYTE)
    .map((part, index) =>
      index % 2 ? Buffer.of(part.charCodeAt(0) - STRAY_BASE) : Buffer.from(part),
    )
  return pathFromBytes(Buffer.concat(parts))
}

/** The path as people and JSON see it. Nothing is lost, even of a name that is not UTF-8. */
export function pathText(path: TreePath): string {
  if (!NOT_ASCII.test(path)) return path
  return path
    .split('/')
    .map((name) => {
      const bytes = Buffer.from(name, 'latin1')
      if (isUtf8(bytes)) return bytes.toString()
      return name.replace(/[\x80-\xff]/g, (byte) =>
        String.fromCharCode(STRAY_BASE + byte.charCodeAt(0)),
      )
    })
    .join('/')
}

/** The absolute path, in a form that `node:fs` takes without losing a byte. */
export function onDisk(root: string, path: TreePath): string | Buffer {
  if (!NOT_ASCII.test(path)) return path ? `${root}/${path}` : root
  return Buffer.concat([Buffer.from(`${root}/`), pathBytes(path)])
}

export function childOf(directory: TreePath, name: string): TreePath {
  return (directory ? `${directory}/${name}` : name) as TreePath
}

export function parentOf(path: TreePath): TreePath {
  return path.slice(0, Math.max(0, path.lastIndexOf('/'))) as TreePath
}

export function nameOf(path: TreePath): string {
  return path.slice(path.lastIndexOf('/') + 1)
}

/** The directories above a path, outermost first, without the top. */
export function ancestorsOf(path: TreePath): TreePath[] {
  const ancestors: TreePath[] = []
  for (let end = path.indexOf('/'); end > 0; end = path.indexOf('/', end + 1)) {
    ancestors.push(path.slice(0, end) as TreePath)
  }
  return ancestors
}

/** Whether `path` is `directory` or lies below it. */
export function isWithin(path: TreePath, directory: TreePath): boolean {
  return (
    !directory ||
    (path.startsWith(directory) &&
      (path.length === directory.length || path[directory.length] === '/'))
  )
}

export function relativeTo(path: TreePath, directory: TreePath): TreePath {
  return (directory ? path.slice(directory.length + 1) : path) as TreePath
}

export function byPath(a: { path: TreePath }, b: { path: TreePath }): number {
  return a.path < b.path ? -1 : a.path > b.path ? 1 : 0
}

/** Negative if the path that is stored in `bytes` comes first. Making a string would cost far more. */
export function compareWithPath(bytes: Buffer, start: number, end: number, path: string): number {
  for (let at = 0; start + at < end && at < path.length; at++) {
    const order = bytes[start + at]! - path.charCodeAt(at)
    if (order !== 0) return order
  }
  return end - start - path.length
}
