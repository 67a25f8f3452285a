import type { Repository } from '../../git/repository/repository.js'
import { UsageError } from '../../system/errors.js'
import { FsmonitorSource } from './fsmonitor.js'
import { InotifySource } from './inotify.js'
import { type ChangeSource, scanSource } from './source.js'

/** The platform's best source, or the one that HOP_WATCHER names. */
export function chooseSource(repository: Repository): ChangeSource {
  const name =
    repository.env.HOP_WATCHER || (process.platform === 'linux' ? 'inotify' : 'fsmonitor')
  if (name === 'inotify') return new InotifySource(repository.root)
  if (name === 'fsmonitor') return new FsmonitorSource(repository)
  if (name === 'scan') return scanSource
  throw new UsageError('bad_setting', `HOP_WATCHER is '${name}'`, {
    next: 'set it to inotify, fsmonitor or scan, or unset it',
  })
}
