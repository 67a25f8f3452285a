import { LruCache } from '../../system/lru-cache.js'

const MAX_ANSWERS = 5000

/**
 * Wraps a question about Git objects, which never change, so that it is answered once for as long
 * as its first argument lives. A board that is drawn again then merges only what has changed.
 */
export function remembered<Owner extends object, Args extends unknown[], Answer>(
  ask: (owner: Owner, ...args: Args) => Promise<Answer>,
): (owner: Owner, ...args: Args) => Promise<Answer> {
  const caches = new WeakMap<Owner, LruCache<Promise<Answer>>>()
  return async (owner, ...args) => {
    const answers = caches.get(owner) ?? new LruCache(MAX_ANSWERS)
    caches.set(owner, answers)
    const key = JSON.stringify(args)
    try {
      return await answers.get(key, () => ask(owner, ...args))
    } catch (error) {
      answers.forget(key)
      throw error
    }
  }
}
