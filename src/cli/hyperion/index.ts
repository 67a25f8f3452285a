import { serverCommand } from '../server-command.js'
import { checkpointCommand } from './checkpoint.js'
import { diffCommand } from './diff.js'
import { discardCommand } from './discard.js'
import { doctorCommand } from './doctor.js'
import { gcCommand } from './gc.js'
import { hookCommand } from './hook.js'
import { hooksCommand } from './hooks.js'
import { listCommand } from './list.js'
import { patchCommand } from './patch.js'
import { promoteCommand } from './promote.js'
import { recoverCommand } from './recover.js'
import { redoCommand } from './redo.js'
import { rehydrateCommand } from './rehydrate.js'
import { rollbackCommand } from './rollback.js'
import { runGuardedCommand, runStepCommand } from './run.js'
import { showCommand } from './show.js'
import { statusCommand } from './status.js'

export const summary = 'Checkpoint a working tree, and undo whatever any process did to it'

export const groups = {
  Commands: [
    checkpointCommand,
    statusCommand,
    rollbackCommand,
    redoCommand,
    runGuardedCommand,
    runStepCommand,
    diffCommand,
    patchCommand,
    promoteCommand,
    discardCommand,
    listCommand,
    showCommand,
    recoverCommand,
    rehydrateCommand,
    gcCommand,
    doctorCommand,
    serverCommand('hyperion'),
    hooksCommand,
    hookCommand,
  ],
}
