import { errorCode } from './errors.js'
import { cString, systemCall } from './libc.js'

const CURRENT_DIRECTORY = -100
const EXCHANGE = 2
const renameLinux = systemCall('int renameat2(int, const char *, int, const char *, unsigned int)')
const renameMac = systemCall('int renamex_np(const char *, const char *, unsigned int)')

// An error without a code means that the C library lacks the function.
const UNSUPPORTED = [undefined, 'EINVAL', 'ENOSYS', 'ENOTSUP', 'EXDEV']

/** Makes two paths trade places atomically. Returns false, doing nothing, where they cannot. */
export function swap(a: string | Buffer, b: string | Buffer): boolean {
  try {
    if (process.platform === 'darwin') renameMac(cString(a), cString(b), EXCHANGE)
    else renameLinux(CURRENT_DIRECTORY, cString(a), CURRENT_DIRECTORY, cString(b), EXCHANGE)
    return true
  } catch (error) {
    if (UNSUPPORTED.includes(errorCode(error))) return false
    throw error
  }
}
