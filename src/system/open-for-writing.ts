import { constants } from 'node:fs'
import { constants as system } from 'node:os'
import { withOpen } from './durable.js'
import { errorCode } from './errors.js'
import { systemCall } from './libc.js'

const fcntl = systemCall('int fcntl(int fd, int command, int argument)')
const [F_SETSIG, F_SETLEASE, F_RDLCK] = [10, 1024, 0]

/**
 * Whether some process has the file open for writing, in which case Linux refuses a read lease. That
 * costs far less than a search of /proc. False where it cannot be told, as for another user's file.
 */
export function isOpenForWriting(file: string | Buffer): boolean {
  if (process.platform !== 'linux') return false
  try {
    withOpen(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK, (fd) => {
      // A writer that comes before the close breaks the lease, by default with a fatal signal.
      fcntl(fd, F_SETSIG, system.signals.SIGURG)
      fcntl(fd, F_SETLEASE, F_RDLCK)
    })
    return false
  } catch (error) {
    return errorCode(error) === 'EAGAIN'
  }
}
