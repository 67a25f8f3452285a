// inotify, called directly: libuv drops the notice of an overflow, and delivers events late. The
// kernel queues an event before the call that caused it returns, so one read has them all.
import { closeSync, constants, readSync, statfsSync } from 'node:fs'
import { errorCode, isAbsence } from '../../system/errors.js'
import { cString, systemCall } from '../../system/libc.js'
import { childOf, onDisk, ROOT, type TreePath } from '../../system/tree-path.js'
import type { ChangeSource } from './source.js'

const initialize = systemCall('int inotify_init1(int flags)')
const addWatch = systemCall('int inotify_add_watch(int fd, const char *path, uint32_t mask)')
const removeWatch = systemCall('int inotify_rm_watch(int fd, int wd)')
const poll = systemCall('int poll(void *fds, unsigned long count, int timeout)')

const READABLE = 1
const CLOSE_ON_EXEC = 0o2000000
const In = {
  modify: 0x2,
  attrib: 0x4,
  closeWrite: 0x8,
  move: 0xc0,
  create: 0x100,
  delete: 0x200,
  selfGone: 0xc00,
  unmount: 0x2000,
  overflow: 0x4000,
  watchRemoved: 0x8000,
  onlyDirectory: 0x1000000,
  dontFollow: 0x2000000,
  skipUnlinked: 0x4000000,
} as const
const EVENTS = In.modify | In.attrib | In.closeWrite | In.move | In.create | In.delete | In.selfGone
const MASK = EVENTS | In.onlyDirectory | In.dontFollow | In.skipUnlinked
const EVENT_HEADER = 16
const LARGEST_EVENT = EVENT_HEADER + 256

// File systems that only this kernel writes: ext, XFS, Btrfs, tmpfs, overlay, ZFS, F2FS, bcachefs.
const LOCAL_TYPES = [
  0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010, 0xca451a4e,
]

const buffer = Buffer.allocUnsafe(2 ** 16)

export class InotifySource implements ChangeSource {
  /** Undefined once any watch has failed, after which every answer is a scan. */
  private fd: number | undefined
  private readonly paths = new Map<number, TreePath>()
  private readonly watches = new Map<TreePath, number>()
  private readonly localDevices = new Set<number>()

  constructor(private readonly root: string) {
    try {
      this.fd = initialize(constants.O_NONBLOCK | CLOSE_ON_EXEC)
    } catch {
      // The limit on instances is reached, or a sandbox forbids it: scan instead.
    }
  }

  get name(): 'inotify' | 'scan' {
    return this.fd === undefined ? 'scan' : 'inotify'
  }

  changes(): Promise<Set<TreePath> | undefined> {
    const changed = new Set<TreePath>()
    let isComplete = this.watches.has(ROOT)
    for (let length = buffer.length; length > buffer.length - LARGEST_EVENT;) {
      length = this.read()
      for (let at = 0; at < length;) {
        const [watch, mask] = [buffer.readInt32LE(at), buffer.readUInt32LE(at + 4)]
        const [start, end] = [at + EVENT_HEADER, at + EVENT_HEADER + buffer.readUInt32LE(at + 12)]
        const directory = this.paths.get(watch)
        if (mask & (In.overflow | In.unmount) || (mask & In.selfGone && directory === ROOT)) {
          isComplete = false
        } else if (mask & In.watchRemoved) {
          this.drop(watch)
        } else if (directory !== undefined && end > start) {
          changed.add(
            childOf(directory, buffer.toString('latin1', start, buffer.indexOf(0, start))),
          )
        }
        at = end
      }
    }
    return Promise.resolve(isComplete ? changed : undefined)
  }

  isQuiet(): boolean {
    if (this.fd === undefined || !this.watches.has(ROOT)) return false
    const pollFd = Buffer.from(Int32Array.of(this.fd, READABLE).buffer)
    return poll(pollFd, 1, 0) === 0
  }

  watch(directory: TreePath, device: number): boolean {
    if (this.fd === undefined) return true
    const path = onDisk(this.root, directory)
    try {
      if (!this.localDevices.has(device) && !LOCAL_TYPES.includes(statfsSync(path).type >>> 0)) {
        this.close()
        return true
      }
      this.localDevices.add(device)
      const watch = addWatch(this.fd, cString(path), MASK)
      if (this.watches.get(directory) === watch) return false
      this.unwatch(directory)
      // A moved directory keeps its watch, which now stands for the new path.
      this.drop(watch)
      this.paths.set(watch, directory)
      this.watches.set(directory, watch)
    } catch (error) {
      // The parent's watch reports a directory that has just gone.
      if (!isAbsence(error)) this.close()
    }
    return true
  }

  unwatch(directory: TreePath): void {
    const watch = this.watches.get(directory)
    if (watch === undefined || this.fd === undefined) return
    this.drop(watch)
    try {
      removeWatch(this.fd, watch)
    } catch (error) {
      // The watch went with its directory.
      if (errorCode(error) !== 'EINVAL') throw error
    }
  }

  close(): void {
    if (this.fd !== undefined) closeSync(this.fd)
    this.fd = undefined
    this.paths.clear()
    this.watches.clear()
  }

  private drop(watch: number): void {
    const directory = this.paths.get(watch)
    this.paths.delete(watch)
    if (directory !== undefined) this.watches.delete(directory)
  }

  private read(): number {
    try {
      return this.fd === undefined ? 0 : readSync(this.fd, buffer)
    } catch (error) {
      if (errorCode(error) === 'EAGAIN') return 0
      throw error
    }
  }
}
