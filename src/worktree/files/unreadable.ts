// Paths that exist, or may exist, but cannot be read. Such a path is never taken for an absent one.
import { errorCode } from '../../system/errors.js'

export type ReadProblem = 'no_access' | 'too_deep' | 'changing' | 'io_error'

/** Each follows the path's name in a message. */
export const READ_PROBLEMS: Record<ReadProblem, string> = {
  no_access: 'cannot be read',
  too_deep: 'is nested too deep',
  changing: 'keeps changing',
  io_error: 'gives an I/O error',
}

const PROBLEM_OF_CODE: Record<string, ReadProblem> = {
  EACCES: 'no_access',
  EPERM: 'no_access',
  ENAMETOOLONG: 'too_deep',
  file_busy: 'changing',
  EIO: 'io_error',
  ESTALE: 'io_error',
  ENOTCONN: 'io_error',
}

/** Throws the error again unless it concerns only the path that was being read. */
export function readProblemOf(error: unknown): ReadProblem {
  const problem = PROBLEM_OF_CODE[errorCode(error) ?? '']
  if (problem) return problem
  throw error
}

/** Runs `read`; undefined if the path that it needs cannot be read. */
export function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch (error) {
    readProblemOf(error)
    return undefined
  }
}
