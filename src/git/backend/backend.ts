// Chooses the adapter: nodegit wherever it loads and can handle the repository, else Git.
import { CommandError, UsageError } from '../../system/errors.js'
import { LruCache } from '../../system/lru-cache.js'
import { statStamp } from '../../system/read-file.js'
import type { Repository } from '../repository/repository.js'
import type { Adapter } from './adapter.js'
import { gitAdapter } from './git-adapter.js'
import { nodegitAdapter } from './nodegit-adapter.js'

interface Backend {
  name: 'nodegit' | 'git'
  /** Why, as a clause that can follow "because". */
  reason: string
  adapter: Adapter
}

const backends = new LruCache<Promise<Backend>>(16)

export async function adapterFor(repository: Repository): Promise<Adapter> {
  return (await backendFor(repository)).adapter
}

export async function describeBackend(repository: Repository): Promise<Omit<Backend, 'adapter'>> {
  const { name, reason } = await backendFor(repository)
  return { name, reason }
}

/** All of a repository's worktrees share one backend. */
function backendFor(repository: Repository): Promise<Backend> {
  const { commonDir, env } = repository
  // A repository that is made anew at the same path, or given alternates, needs opening again. So
  // does one whose packs have changed: libgit2 would not write again an object that was pruned.
  const stamps = ['config', 'objects/info/alternates', 'objects/pack'].map((file) =>
    statStamp(`${commonDir}/${file}`),
  )
  const key = [commonDir, env.HOP_BACKEND, ...stamps].join()
  return backends.get(key, () => choose(repository))
}

async function choose(repository: Repository): Promise<Backend> {
  const wanted = repository.env.HOP_BACKEND
  if (wanted && wanted !== 'nodegit' && wanted !== 'git') {
    throw new UsageError('bad_setting', `HOP_BACKEND is '${wanted}', but must be nodegit or git`, {
      next: 'correct it, or unset it',
    })
  }
  const plumbing = gitAdapter(repository)
  if (wanted === 'git') return { name: 'git', reason: 'HOP_BACKEND is git', adapter: plumbing }
  try {
    const adapter = await nodegitAdapter(repository.commonDir, plumbing)
    const reason = wanted ? 'HOP_BACKEND is nodegit' : 'it loads, and can open the repository'
    return { name: 'nodegit', reason, adapter }
  } catch (cause) {
    const reason = (cause as Error).message
    if (!wanted) return { name: 'git', reason, adapter: plumbing }
    throw new CommandError('unsupported_repository', `HOP_BACKEND is nodegit, but ${reason}`, {
      next: 'unset HOP_BACKEND',
      cause,
    })
  }
}
