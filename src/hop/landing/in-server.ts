// The server may make a landing that waits for nothing and starts none of the user's programs. Any
// other is handed back here, before it has cost much or accepted anything.
import { ConversionRules } from '../../git/index/conversion.js'
import { mergeStartsPrograms } from '../../git/diff/merge.js'
import { upstreamOf } from '../../git/remotes/upstream.js'
import { CallerNeeded } from '../../system/errors.js'
import { tryLock } from '../../system/lock.js'
import { installedHooks } from './commit-hooks.js'
import { findPassingEvidence } from '../store/evidence.js'
import { checkCommand } from '../checks/run-check.js'
import { lockFile } from '../locks.js'
import type { Project } from '../project.js'
import { readLineage } from '../store/lineage.js'
import type { State } from '../store/state.js'
import type { LandOptions } from '../commands/land.js'

/** As `withLock` on the landing lock. In the server, Ctrl-C could not end the wait for it. */
export async function landInServer<T>(
  project: Project,
  { proposal, branch, capturesEdits }: { proposal: State; branch: string; capturesEdits: boolean },
  { command, recheck }: LandOptions,
  land: () => Promise<T>,
): Promise<T> {
  const { repository, config } = project
  const argv = checkCommand(project, command)
  const isChecked = (check: string[]): boolean =>
    !recheck &&
    readLineage(project, branch)?.head.id === proposal.baseId &&
    findPassingEvidence(project, proposal.tree, check) !== undefined
  const needsCaller =
    capturesEdits ||
    (argv && !isChecked(argv)) ||
    config.flag('commit.gpgSign', false) ||
    mergeStartsPrograms(config) ||
    new ConversionRules(repository, config).inWholeTree().some(({ filters }) => filters) ||
    (await installedHooks(project, proposal.tree, proposal.tree)).length > 0 ||
    (await upstreamOf(repository, config, branch))
  const lock = needsCaller ? undefined : tryLock(lockFile(project, 'landing'))
  if (!lock) throw new CallerNeeded()
  return land().finally(lock.release)
}
