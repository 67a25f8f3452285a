import { accessSync, constants } from 'node:fs'
import { isAbsence } from './errors.js'

/** False for a path that does not exist. */
export function isReadOnly(path: string): boolean {
  try {
    accessSync(path, constants.W_OK)
    return false
  } catch (error) {
    return !isAbsence(error)
  }
}
