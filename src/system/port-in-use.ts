// Node binds a given address only asynchronously, and only to listen, which sets off firewalls.
import { closeSync } from 'node:fs'
import { endianness } from 'node:os'
import { errorCode } from './errors.js'
import { systemCall } from './libc.js'

const socket = systemCall('int socket(int family, int type, int protocol)')
const bind = systemCall('int bind(int socket, const void *address, unsigned int size)')
const setOption = systemCall('int setsockopt(int, int, int, const void *, unsigned int)')

const IS_MAC = process.platform === 'darwin'
const STREAM = 1
const REUSE_ADDRESS_ON_LINUX = [1, 2, Buffer.alloc(4, 1), 4]
const IPV4 = { family: 2, addressSize: 16 }
const IPV6 = { family: IS_MAC ? 30 : 10, addressSize: 28 }

/** Whether a TCP port is taken on any address of this machine. Nothing is sent or listened for. */
export function isPortInUse(port: number): boolean {
  return [IPV4, IPV6].some(({ family, addressSize }) => {
    // A `sockaddr` of zeroes stands for every address. On macOS, its first byte is its size.
    const address = Buffer.alloc(addressSize)
    address[IS_MAC || endianness() === 'BE' ? 1 : 0] = family
    address.writeUInt16BE(port, 2)
    let fd: number | undefined
    try {
      fd = socket(family, STREAM, 0)
      // This keeps the probe out of a server's way. On macOS it would hide servers on one address.
      if (!IS_MAC) setOption(fd, ...REUSE_ADDRESS_ON_LINUX)
      bind(fd, address, addressSize)
      return false
    } catch (error) {
      // A machine without IPv6, or a sandbox without a network, gives other errors.
      return errorCode(error) === 'EADDRINUSE'
    } finally {
      if (fd !== undefined) closeSync(fd)
    }
  })
}
