// Reads all that a checkpoint needs. What checkpoints share is read once.
import { objectSizes } from '../git/objects/blobs.js'
import { pathText } from '../system/tree-path.js'
import { quoteList } from '../system/wording.js'
import type { Hyperion } from './context.js'
import type { Condition } from './store/contents.js'
import { damaged } from './store/damage.js'
import { isNeededBy, type Need, needsOf, type Snapshot } from './store/snapshot.js'

type Loss = Need & { state: Exclude<Condition, 'intact'> }

const WORDING = {
  memory_only: "was only in another process's memory",
  backup_dropped: 'was dropped to stay within hyperion.maxStoreSize',
  backup_missing: 'is missing',
  backup_damaged: 'is damaged',
}

export class Verifier {
  private readonly groups = new Map<string, Loss[]>()
  private readonly states = new Map<string, Condition>()
  private readonly bases = new Set<string>()

  constructor(private readonly hyperion: Hyperion) {}

  /** Throws an error whose code is the reason, unless the snapshot can be restored in full. */
  async verify(snapshot: Snapshot): Promise<void> {
    const losses = await this.lossesOf(snapshot)
    // Damage matters more than a backup that was dropped on purpose.
    const first = losses.find(({ state }) => state !== 'dropped') ?? losses[0]
    if (!first) return
    const alike = losses.filter(({ state }) => state === first.state)
    const paths = [...new Set(alike.map(({ path }) => pathText(path)))].sort()
    const isInMemory = losses.every(({ path }) => snapshot.manifest.memoryOnly.includes(path))
    const reason = isInMemory ? 'memory_only' : (`backup_${first.state}` as const)
    throw damaged(reason, `the backup of ${quoteList(paths)} ${WORDING[reason]}`, { paths })
  }

  async lossesOf(snapshot: Snapshot): Promise<Loss[]> {
    // The snapshot may have come from a cache, which says nothing of its stored manifest.
    this.hyperion.store.checkpoints.read(snapshot.id, 'manifest')
    if (!this.bases.has(snapshot.manifest.base)) snapshot.base.verify()
    this.bases.add(snapshot.manifest.base)
    for (const oid of snapshot.parts()) {
      if (this.states.get(oid) !== 'intact') this.hyperion.store.contents.manifestPart(oid)
      this.states.set(oid, 'intact')
    }
    const losses: Loss[][] = []
    for (const [key, list] of needsOf(snapshot)) {
      if (!this.groups.has(key))
        this.groups.set(key, await this.lossesAmong(list(), key === snapshot.manifest.base))
      losses.push(this.groups.get(key)!)
    }
    return losses.flat().filter((loss) => isNeededBy(snapshot, loss))
  }

  private async lossesAmong(needs: Need[], arePinned: boolean): Promise<Loss[]> {
    const { repository, store, options } = this.hyperion
    const unknown = [...new Set(needs.map(({ oid }) => oid))].filter((oid) => !this.states.has(oid))
    const stateInStore = (oid: string): Condition =>
      options.buffer?.get(oid) ? 'intact' : store.contents.condition(oid)
    for (const oid of unknown) this.states.set(oid, arePinned ? 'missing' : stateInStore(oid))
    const elsewhere = unknown.filter((oid) =>
      ['missing', 'dropped'].includes(this.states.get(oid)!),
    )
    const inGit = await objectSizes(repository, elsewhere)
    for (const oid of elsewhere) this.states.set(oid, inGit.has(oid) ? 'intact' : stateInStore(oid))
    return needs.flatMap((need) => {
      const state = this.states.get(need.oid)!
      return state === 'intact' ? [] : [{ ...need, state }]
    })
  }
}
