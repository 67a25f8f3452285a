// The working trees that a process keeps under observation, each used by one caller at a time.
import { existsSync } from 'node:fs'
import type { Repository } from '../../git/repository/repository.js'
import { chooseSource } from '../sources/choose.js'
import { type ChangeSource, scanSource } from '../sources/source.js'
import { WorkingTree } from './working-tree.js'

interface Slot {
  root: string
  tree: WorkingTree | undefined
  turn: Promise<unknown>
  usedAt: number
}

const WORTH_SAVING_SOON = 5000
const SOON_MS = 300
const CATCH_UP_MS = 10
const UNUSED_FOR_MS = 30 * 60_000

export class TreePool {
  private readonly slots = new Map<string, Slot>()

  /** Watching pays only in a process that will ask again. Such a process saves ledgers when idle. */
  constructor(readonly watch: boolean) {}

  use<T>(
    repository: Repository,
    statCacheFile: string,
    action: (tree: () => WorkingTree) => Promise<T>,
  ): Promise<T> {
    const key = `${repository.root}\0${repository.gitDir}\0${statCacheFile}\0${repository.env.HOP_WATCHER}`
    let slot = this.slots.get(key)
    if (!slot) {
      slot = { root: repository.root, tree: undefined, turn: Promise.resolve(), usedAt: 0 }
      this.slots.set(key, slot)
    }
    slot.usedAt = Date.now()
    return inTurn(slot, async () => {
      const source = (): ChangeSource => (this.watch ? chooseSource(repository) : scanSource)
      const result = await action(
        () => (slot.tree ??= new WorkingTree(repository, statCacheFile, source())),
      )
      if (!this.watch) slot.tree?.save()
      else if ((slot.tree?.statCache.unsaved ?? 0) >= WORTH_SAVING_SOON) saveSoon(slot)
      return result
    })
  }

  /** Reads what a rewrite has just written once its caller has been answered, not in the next call. */
  catchUpSoon(tree: WorkingTree): void {
    const slot = [...this.slots.values()].find((each) => each.tree === tree)
    if (!slot || tree.source.name !== 'inotify') return
    const catchUp = (): unknown => slot.tree?.refresh({ rules: slot.tree.coverage }).catch(() => {})
    setTimeout(() => void inTurn(slot, catchUp), CATCH_UP_MS).unref()
  }

  /** For a quiet moment: finds what no watcher reports, saves ledgers, and frees unused trees. */
  async tend(): Promise<void> {
    for (const slot of this.slots.values()) {
      const isWanted = Date.now() - slot.usedAt < UNUSED_FOR_MS && existsSync(slot.root)
      await inTurn(slot, async () => {
        if (!isWanted) return release(slot)
        // A failure leaves the tree in doubt, and the next command reports it.
        await slot.tree?.refresh({ rules: slot.tree.coverage, scan: true }).catch(() => {})
        slot.tree?.save()
      })
    }
  }

  /** Stops watching one working tree, or all. */
  async forget(root?: string): Promise<void> {
    const slots = [...this.slots.values()].filter(
      (slot) => root === undefined || slot.root === root,
    )
    await Promise.all(slots.map((slot) => inTurn(slot, () => release(slot))))
  }
}

/** The trees that this process watches, shared so that each is watched once. */
export const watchedTrees = new TreePool(true)

function inTurn<T>(slot: Slot, action: () => Promise<T> | T): Promise<T> {
  const result = slot.turn.then(action)
  slot.turn = result.catch(() => {})
  return result
}

/** So that another process need not hash a whole tree again, and nobody waits for the saving. */
function saveSoon(slot: Slot): void {
  setTimeout(() => void inTurn(slot, () => slot.tree?.save()), SOON_MS).unref()
}

function release(slot: Slot): void {
  slot.tree?.save()
  slot.tree?.source.close()
  slot.tree = undefined
}
