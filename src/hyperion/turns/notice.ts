// What an agent is told at its next prompt, so that it does not build on edits that are gone.
import { ancestorsOf, pathText } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import type { Hyperion } from '../context.js'
import { unlessDamaged } from '../store/damage.js'
import type { TurnRow } from '../store/turns.js'

/** A sentence for each undo of the session's turns and each plain rollback, since its last prompt. */
export function undoneSince({ store }: Hyperion, { conversation, promptedAt }: TurnRow): string[] {
  const { checkpoints, turns } = store
  const undone = turns.undoneSince(promptedAt)
  const ofTurns = undone.toReversed().flatMap((turn) => {
    if (turn.conversation !== conversation || !turn.undidFiles) return []
    const { label } = checkpoints.byId(turn.id)!
    const files = [
      ...(turn.undoneBy ? filesOf(turn.undoneBy) : []),
      ...store.steps.worktreesOf(turn.id).map((root) => `${root}/`),
    ]
    const which = label ? `the turn ${JSON.stringify(label)}` : 'a turn'
    return `Your changes from ${which} were undone${files.length > 0 ? `, in ${quoteList(files)}` : ''}.`
  })
  const rolledBack = checkpoints
    .undoableSince(new Date(promptedAt).toISOString())
    .filter((saved) => !undone.some(({ undoneBy }) => undoneBy === saved.id))
    .flatMap((saved) => filesOf(saved.id))
  if (rolledBack.length === 0) return ofTurns
  return [...ofTurns, `A rollback put back ${quoteList([...new Set(rolledBack)])}.`]

  function filesOf(saved: string): string[] {
    const paths = unlessDamaged(() => checkpoints.read(saved, 'undo'))?.paths ?? []
    const parents = new Set(paths.flatMap(ancestorsOf))
    return paths.filter((path) => !parents.has(path)).map(pathText)
  }
}
