import fs from 'node:fs'
import t from '../support/tap.js'
import { Sandbox } from '../support/sandbox.js'
import { onTerminal } from '../support/terminal.js'

const GITS_OWN = [
  '/usr/share/bash-completion/completions/git',
  '/opt/homebrew/etc/bash_completion.d/git-completion.bash',
  '/Library/Developer/CommandLineTools/usr/share/git-core/git-completion.bash',
].find((file) => fs.existsSync(file))

const SHELLS = {
  bash: { start: `source ${GITS_OWN}`, skip: !GITS_OWN && "Git's completion for bash is missing" },
  zsh: { start: 'bindkey -e; autoload compinit; compinit -u -D', skip: false },
}
const TYPED = {
  'git hop serv': 'git hop server',
  'git -C . hyperion compl': 'git -C . hyperion completion',
  'git hop server sto': 'git hop server stop',
  'git hyperion hooks install --ag': 'git hyperion hooks install --agent',
  'git hyperion hooks install --agent ge': 'git hyperion hooks install --agent gemini',
  'git hyperion hooks --agent codex un': 'git hyperion hooks --agent codex uninstall',
  'git hop help sk': 'git hop help skill',
  'git hyperion rollback -- rea': 'git hyperion rollback -- readme.txt',
}

for (const [shell, { start, skip }] of Object.entries(SHELLS)) {
  t.test(`Tab completes in ${shell}`, { skip }, async (t) => {
    const repo = new Sandbox(t).repo({ 'readme.txt': '' })
    const scripts = ['hop', 'hyperion'].map((tool) => repo.git(tool, 'completion', shell))
    repo.cd(repo.env.HOME).write({ [`.${shell}rc`]: [start, ...scripts].join('\n') })
    // Ctrl-A goes to the start of the completed line, to have it recorded and not run.
    const keys = Object.keys(TYPED).map((line) => `${line}\t\x01echo >> ../lines \n`)
    onTerminal(repo, `${shell} -i`, `${keys.join('')}exit\n`)
    t.same(repo.read('../lines').trimEnd().split('\n'), Object.values(TYPED))
  })
}
