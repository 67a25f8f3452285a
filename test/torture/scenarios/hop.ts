// Hop's commands, each in a root that also holds uncommitted work of the user's.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import type { HopProject } from '../../../src/index.js'
import { landBehindLock, landed, LINES, propose } from '../../support/landing.js'
import { unpackStores } from '../../support/old-store.js'
import { hook } from '../../support/remotes.js'
import type { Place } from '../../support/sandbox.js'
import { assertGitIsSound, differences } from '../harness/health.js'
import { addSideBranch } from '../harness/interludes.js'
import { type Scenario, sdk } from '../harness/stage.js'
import { type Again, recover } from './hop-recovery.js'

const CHANGE = `sed -i '1s/$/!/' a; rm -r dir; echo 'now a file' > dir; mkdir new; echo new > new/file`

export const HOP: Record<string, Scenario> = {
  'first-begin': scenario(beginning),
  begin: scenario((repo) => {
    const { workspace } = propose(repo, 'echo first > first')
    workspace.hop('land')
    workspace.hop('complete', '--summary', 'Done')
    repo.sh('echo later >> a; git commit -qm Later a')
    return beginning(repo)
  }),
  propose: scenario((repo) => {
    const { attempt, holdsWork } = working(repo)
    return {
      argv: ['propose', '--summary', 'Change', attempt],
      again: async (hop, reported) => {
        const { proposal } = await hop.propose({ state: attempt, summary: 'Change' })
        if (reported) assert.equal(proposal.id, reported.proposal.id)
        assert.equal(repo.git('show', `${proposal.commit}:new/file`), 'new')
        await holdsWork(hop)
      },
    }
  }),
  land: scenario((repo) => {
    const { id } = propose(repo, CHANGE)
    landed(repo, 'echo other > b', 'Other')
    return landing(id, ['land', id, '--', 'true'])
  }),
  sync: scenario((repo) => {
    const { id } = propose(repo, CHANGE)
    repo.hop('accept', id)
    return { argv: ['sync'], again: (hop) => hop.sync() }
  }),
  projection: scenario((repo) => {
    // With no file in place of a directory, Git lets the user switch branch at every step.
    landBehindLock(repo, propose(repo, 'echo more >> a; rm b; echo new > new').id)
    return { argv: ['sync-git'], again: (hop) => hop.sync() }
  }),
  undo: scenario((repo) => {
    const { id } = landed(repo, CHANGE)
    return { argv: ['undo', id], again: (hop) => hop.undo({ state: id }) }
  }),
  pull: scenario((repo) => {
    repo.sh(`git clone -q --bare . ../remote.git; git remote add origin ../remote.git
      git fetch -q; git branch -qu origin/main; git clone -q ../remote.git ../other`)
    repo.hop('init')
    repo.cd('../other').sh(`${CHANGE}; git add -A; git commit -qm Theirs; git push -q`)
    landed(repo, 'echo other > b', 'Other')
    return {
      argv: ['pull'],
      again: async (hop) => {
        // Git's own fetch and push take this lock, and nothing can prove whose it is.
        fs.rmSync(repo.path('.git/refs/remotes/origin/main.lock'), { force: true })
        return hop.pull()
      },
    }
  }),
  restore: scenario((repo) => {
    const { attempt, prompt, holdsWork } = working(repo)
    const saved = repo.hop('checkpoint', attempt).state.id
    return {
      argv: ['restore', prompt],
      again: async (hop) => {
        await hop.restore({ checkpoint: saved })
        await holdsWork(hop)
      },
    }
  }),
  'hop-gc': scenario((repo) => {
    const { holdsWork } = working(repo)
    return {
      argv: ['gc', '--all'],
      again: async (hop) => {
        await hop.gc({ all: true })
        await holdsWork(hop)
      },
    }
  }),
}

HOP['hop-migration'] = {
  prepare(repo) {
    const { open, proposal } = unpackStores(repo.cd('..'), '0.1.0-open.tar.gz')
    // Hyperion's interrupted rollback has a scenario of its own.
    repo.sh('rm -rf .hyperion; git reset -q --hard; git clean -qfd; git branch side')
    const work = repo.cd(`../${open.workspace}`).picture()
    const verify = async () => {
      const hop = new sdk.HopProject({ cwd: repo.root, env: repo.env, watch: false })
      const { HOP_WORKSPACE } = await hop.env({ state: open.attempt })
      assert.ok(HOP_WORKSPACE.startsWith(`${repo.root}.hop/`), `it is in ${HOP_WORKSPACE}`)
      assert.deepEqual(differences(repo.cd(HOP_WORKSPACE).picture(), work), [], "the agent's work")
      assert.equal(repo.cd(HOP_WORKSPACE).git('show', ':d'), 'staged')
      assert.ok(!repo.exists('.hop'), "'.hop' is left")
      assert.match(repo.read('.git/hooks/post-checkout'), /--git-dir/)
      const { workspace } = await hop.prompt({ from: proposal, prompt: 'go on' })
      assert.equal(repo.cd(workspace).sh('cat c .env'), 'proposed\nKEY=parked')
      assert.deepEqual((await hop.doctor()).problems, [])
      assertGitIsSound(repo, 'after the migration')
      await hop.close()
    }
    return { argv: ['hop', 'history'], verify }
  },
}

export const FOLLOWERS_ANSWER = '../answer'

/** Only processes in one sandbox share a batch, so the leader's own hook starts the other. */
export const BATCH = scenario((repo) => {
  const ids = [propose(repo, CHANGE).id, propose(repo, 'echo other > b', 'Other').id]
  const follower = `git-hop --json land ${ids[1]} --no-verify -- true > ../part; mv ../part ${FOLLOWERS_ANSWER}`
  hook(
    repo,
    '.git/hooks/pre-commit',
    `test -n "$HOP_ROOT" && cd "$HOP_ROOT" && mkdir ../once || exit 0
    env -i PATH="$PATH" HOME="$HOME" HOP_SERVER=off setsid sh -c '${follower}' > /dev/null 2>&1 &
    until test -e ${FOLLOWERS_ANSWER} || test $(ls .git/hop/queue | wc -l) = 2; do sleep 0.02; done`,
  )
  const again: Again = async (hop, reported) => {
    const landings = []
    for (const state of ids)
      landings.push(await hop.land({ state, command: ['true'], noVerify: true }))
    if (!reported) return
    assert.equal(landings[0].state.id, reported.state.id)
    assert.deepEqual(reported.evidence.checkedWith, [ids[1]])
  }
  return { argv: ['land', ids[0], '--', 'true'], again }
})

function scenario(arrange: (repo: Place) => { argv: string[]; again: Again }): Scenario {
  return {
    prepare(repo) {
      repo.write({ a: LINES, b: 'b\n', 'dir/c': 'c\n', edited: 'edited\n' }).commit('first')
      addSideBranch(repo)
      repo.sh('echo unsaved >> edited; echo note > note')
      const { argv, again } = arrange(repo)
      return { argv: ['hop', ...argv], verify: (aftermath) => recover(aftermath, again) }
    },
  }
}

function beginning(repo: Place) {
  const again: Again = async (hop, reported) => {
    const { workspace, attempt } = await hop.begin({ prompt: 'again', session: 'one' })
    if (reported) assert.equal(attempt.id, reported.attempt.id)
    assert.equal(repo.cd(workspace).git('status', '--porcelain'), '', 'the workspace is not clean')
    assert.equal(repo.cd(workspace).read('b'), 'b\n')
  }
  return { argv: ['begin', '--session', 'one', 'a prompt'], again }
}

function landing(state: string, argv: string[]) {
  const again: Again = async (hop, reported) => {
    const landed = await hop.land({ state, command: ['true'] })
    if (reported) assert.equal(landed.state.id, reported.state.id)
    return landed
  }
  return { argv, again }
}

/** An attempt with unsaved work, and a check that its workspace holds that work, or will again. */
function working(repo: Place) {
  const begun = repo.hop('begin', 'a prompt')
  const attempt = begun.attempt.id
  repo.cd(begun.workspace).sh(CHANGE)
  const work = repo.cd(begun.workspace).picture()
  const holdsWork = async (hop: HopProject) => {
    const { workspace } = await hop.prompt({ from: attempt, prompt: 'go on' })
    assert.deepEqual(differences(repo.cd(workspace).picture(), work), [], "the agent's work")
  }
  return { attempt, prompt: begun.prompt.id, holdsWork }
}
