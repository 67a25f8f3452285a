// Grants in Codex's TOML. Whole lines are added at the start or the end, so no other byte changes.
import { join } from 'node:path'
import { findSetting, settingIn } from '../settings-file.js'
import { type Grant, type GrantTarget, type Layers, type OwnSetting, placeOf } from './grant.js'

const TABLE = 'sandbox_workspace_write'
const ROOTS = [TABLE, 'writable_roots']
/** Our table, for any folder, unless the user has added a folder or a key to it. */
const TABLE_BLOCK =
  /(?<=^|\n)# Added by 'git hop skill install'.*\r?\n\[\w+\]\r?\nwritable_roots = \["(?:[^"\\]|\\.)*"\]\r?\n(?=\s*(#.*\s+)*(\[|$))/

const PROFILE = 'git-hop'
const PROFILE_BLOCK = /^# >>> git hop\b[^]*?^# <<< git hop\r?\n/m

/** Codex does not merge lists: a new one in the project would hide the user's own folders. */
export function codexRootGrant(layers: Layers, folder: string): Grant {
  const lines = [
    "# Added by 'git hop skill install'. In this project, the list replaces your global one.",
    `[${TABLE}]`,
    `writable_roots = [${JSON.stringify(folder)}]`,
    '',
  ]
  const theirs = withoutOurs(layers)
  const list = findSetting(theirs, ROOTS)
  let own: OwnSetting | undefined
  if (list) {
    const isListed = [list.value].flat().includes(folder)
    own = { file: list.file, manual: isListed ? undefined : 'you have a list of your own' }
  } else if (settingIn(theirs[0], [TABLE]) !== undefined) {
    own = { file: theirs[0].file, manual: 'you have a table of your own' }
  }
  return {
    ...placeOf(layers, ROOTS, folder),
    own,
    add(text) {
      if (text.includes(joinLines(text, lines))) return text
      const rest = withoutTable(text)
      return joinLines(text, rest ? [rest, ...lines] : lines)
    },
    remove: withoutTable,
  }
}

/**
 * Codex's sandbox keeps `.git` read-only. As a writable root it would be open whole; a permission
 * profile can keep its hooks and config closed. Undefined if the user has turned the sandbox off.
 */
export function codexProfileGrant(layers: Layers, target: GrantTarget): Grant | undefined {
  const { root, commonDir } = target.repository
  const mode = findSetting(layers, ['sandbox_mode'])?.value
  const profile = findSetting(layers, ['default_permissions'])?.value
  if (mode === 'danger-full-access' || profile === ':danger-full-access') return undefined

  const lines = [
    '# >>> git hop: in this project, this profile replaces your global sandbox settings',
    `default_permissions = "${PROFILE}"`,
    `permissions.${PROFILE}.extends = ":workspace"`,
    // The checkout is named for a session that starts in a workspace.
    ...[root, commonDir, ...(target.home ? [target.home] : [])].map((path) => rule(path, 'write')),
    ...['hooks', 'config'].map((name) => rule(join(commonDir, name), 'read')),
    '# <<< git hop',
  ]

  return {
    ...placeOf(layers, ['default_permissions'], commonDir),
    opens: `all of ${commonDir} except its own 'hooks' and 'config'`,
    own: ownCodexSandbox(withoutOurs(layers), commonDir),
    byHand: asWritableRoot(commonDir),
    // A key outside any table has to come first.
    add: (text) => joinLines(text, [...lines, withoutProfile(text)]),
    remove: withoutProfile,
  }
}

/** Codex closes the Git folder of the worktree that it starts in, unless the profile names it. */
export function withWorktreeOpened(text: string, gitDir: string): string {
  return text.replace(PROFILE_BLOCK, (block) =>
    block.replace(/^# <<</m, (end) => joinLines(text, [rule(gitDir, 'write'), end])),
  )
}

function rule(path: string, access: 'read' | 'write'): string {
  return `permissions.${PROFILE}.filesystem.${JSON.stringify(path)} = "${access}"`
}

/** The user's own sandbox settings, if they differ from Codex's defaults. Our profile would hide them. */
function ownCodexSandbox(layers: Layers, commonDir: string): OwnSetting | undefined {
  const manual = 'you have sandbox settings of your own'
  const { setting, opens } = asWritableRoot(commonDir)
  const profile = findSetting(layers, ['default_permissions'])
  if (profile && (profile.value !== ':workspace' || profile.file === layers[0].file)) {
    const keys = ['permissions', String(profile.value), 'filesystem']
    const isOpen = findSetting(layers, [...keys, commonDir])?.value === 'write'
    return {
      file: profile.file,
      setting: keys.join('.'),
      opens,
      manual: isOpen ? undefined : manual,
    }
  }
  const differing = layers.find((settings) => {
    const mode = settingIn(settings, ['sandbox_mode']) ?? 'workspace-write'
    return mode !== 'workspace-write' || settingIn(settings, [TABLE]) !== undefined
  })
  const roots = findSetting(layers, ROOTS)
  const isOpen = [roots?.value].flat().includes(commonDir)

  return (
    differing && {
      file: (roots ?? differing).file,
      setting,
      opens,
      manual: isOpen ? undefined : manual,
    }
  )
}

function withoutOurs([project, ...others]: Layers): Layers {
  return [{ ...project, text: withoutTable(withoutProfile(project.text)) }, ...others]
}

function withoutProfile(text: string): string {
  return text.replace(PROFILE_BLOCK, '')
}

/** At the end of the file, the line break that was added before the table goes too. */
function withoutTable(text: string): string {
  const rest = text.replace(TABLE_BLOCK, '')
  return rest !== text && text.startsWith(rest) ? rest.replace(/\r?\n$/, '') : rest
}

function asWritableRoot(commonDir: string): Pick<Grant, 'setting' | 'opens'> {
  return { setting: ROOTS.join('.'), opens: `all of ${commonDir}, with its hooks and config` }
}

/** Joins lines with the line ending that `text` uses. */
function joinLines(text: string, lines: string[]): string {
  return lines.join(text.includes('\r\n') ? '\r\n' : '\n')
}
