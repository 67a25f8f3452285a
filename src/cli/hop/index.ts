import { serverCommand } from '../server-command.js'
import { beginCommand } from './attempts/begin.js'
import { cancelCommand } from './attempts/cancel.js'
import { checkCommand } from './attempts/check.js'
import { checkpointCommand } from './attempts/checkpoint.js'
import { completeCommand } from './attempts/complete.js'
import { envCommand } from './attempts/env.js'
import { pathCommand } from './attempts/path.js'
import { promptCommand } from './attempts/prompt.js'
import { proposeCommand } from './attempts/propose.js'
import { refreshCommand } from './attempts/refresh.js'
import { restoreCommand } from './attempts/restore.js'
import { acceptCommand } from './landing/accept.js'
import { approveCommand } from './landing/approve.js'
import { captureCommand } from './landing/capture.js'
import { landCommand } from './landing/land.js'
import { postCheckoutCommand } from './landing/post-checkout.js'
import { statusCommand } from './landing/status.js'
import { syncCommand } from './landing/sync.js'
import { syncGitCommand } from './landing/sync-git.js'
import { undoCommand } from './landing/undo.js'
import { doctorCommand } from './maintenance/doctor.js'
import { gcCommand } from './maintenance/gc.js'
import { upkeepCommand } from './maintenance/upkeep.js'
import { branchCommand } from './publication/branch.js'
import { pullCommand } from './publication/pull.js'
import { pushCommand } from './publication/push.js'
import { hookCommand } from './setup/hook.js'
import { hooksCommand } from './setup/hooks.js'
import { initCommand } from './setup/init.js'
import { skillCommand } from './setup/skill.js'
import { uninstallCommand } from './setup/uninstall.js'
import { uiCommand } from './ui/ui.js'
import { boardCommand } from './views/board.js'
import { compareCommand } from './views/compare.js'
import { diffCommand } from './views/diff.js'
import { exportCommand } from './views/export.js'
import { graphCommand } from './views/graph.js'
import { historyCommand } from './views/history.js'
import { reportCommand } from './views/report.js'
import { runRivalsCommand } from './views/run.js'
import { stateCommand } from './views/state.js'
import { whyCommand } from './views/why.js'

export const summary = 'Give each agent a workspace, then check, merge, prove and land its work'

export const groups = {
  Everyday: [
    initCommand,
    beginCommand,
    landCommand,
    completeCommand,
    cancelCommand,
    boardCommand,
    diffCommand,
    approveCommand,
    undoCommand,
    statusCommand,
    uiCommand,
  ],
  'Work on an attempt': [
    promptCommand,
    checkpointCommand,
    restoreCommand,
    refreshCommand,
    checkCommand,
    proposeCommand,
    pathCommand,
    envCommand,
  ],
  'Keep your checkout in step': [
    syncCommand,
    captureCommand,
    acceptCommand,
    syncGitCommand,
    postCheckoutCommand,
  ],
  'Compare and inspect': [
    runRivalsCommand,
    compareCommand,
    historyCommand,
    graphCommand,
    stateCommand,
    whyCommand,
    reportCommand,
    exportCommand,
  ],
  Publish: [pushCommand, pullCommand, branchCommand],
  Maintain: [gcCommand, doctorCommand, upkeepCommand, serverCommand('hop')],
  'Set up': [hooksCommand, hookCommand, skillCommand, uninstallCommand],
}
