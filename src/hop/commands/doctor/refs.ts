// The refs under refs/hop/, which hop.db can always rebuild.
import { absentObjects } from '../../../git/objects/object-checks.js'
import { readRef } from '../../../git/refs/read.js'
import { deleteRefs, listRefs, setRef } from '../../../git/refs/write.js'
import { plural } from '../../../system/wording.js'
import { mirrorHead } from '../../landing/catch-up.js'
import { withAcceptanceLock, withHopLock } from '../../locks.js'
import type { Project } from '../../project.js'
import { ACCEPTED_REF } from '../../store/lineage.js'
import { PREFIXES, stateRef } from '../../store/state-format.js'
import { note, problem, type Repairable } from './finding.js'

export async function examinePins(project: Project): Promise<Repairable[]> {
  const { repository } = project
  // A state is pinned before it is stored, so reading the states first misses no pin.
  const states = project.states.all()
  const pins = await listRefs(repository, stateRef(''))
  const commits = states.map(({ commit }) => commit)
  const absent = await absentObjects(repository, commits)
  const found: Repairable[] = []
  for (const state of states) {
    const { id, commit } = state
    const ref = stateRef(id)
    const pinned = pins.get(ref)
    pins.delete(ref)
    if (project.forgotten.has(state)) continue
    if (absent.has(commit)) {
      const message = `'${ref}' names a commit that is gone, which stops 'git gc' and 'git fetch'`
      if (pinned === commit)
        found.push(problem('ref_dangling', message, () => deleteRefs(repository, [ref])))
    } else if (pinned !== commit) {
      const message = `'${ref}' ${pinned ? 'names another commit than hop.db does' : 'is missing'}`
      found.push(problem('ref_wrong', message, () => setRef(repository, ref, commit)))
    }
  }
  if (pins.size > 0) {
    const message = `hop.db has no state for ${plural(pins.size, 'ref')} under '${stateRef('')}'`
    const next = "they are another worktree's or a killed command's, and are left as they are"
    found.push(note('refs_unknown', message, next))
  }
  return found
}

/** Checks that `refs/hop/accepted` is at the accepted head. */
export function examineMirror(project: Project): Promise<Repairable[]> {
  const { repository } = project
  return withHopLock(project, 'accept', async () => {
    const head = project.lineages.inRoot()?.head
    const mirrored = readRef(repository, ACCEPTED_REF)
    if (!head || mirrored === head.commit) return []
    if (await isOfAnotherWorktree(project, mirrored)) return []
    const message = `'${ACCEPTED_REF}' is not at the accepted head '${head.id}'`
    const repair = (): Promise<void> => withAcceptanceLock(project, () => mirrorHead(project))
    return [problem('ref_wrong', message, repair)]
  })
}

/** Whether another checkout of this repository set `refs/hop/accepted`, which they all share. */
async function isOfAnotherWorktree(project: Project, commit: string | null): Promise<boolean> {
  const pins = await listRefs(project.repository, stateRef(''))
  return [...pins].some(([ref, pinned]) => {
    const id = ref.slice(stateRef('').length)
    const isAccepted = pinned === commit && id.startsWith(PREFIXES.accepted)
    return isAccepted && !project.states.find(id)
  })
}
