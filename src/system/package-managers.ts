// The package managers that install into a folder of the project's own.

export interface PackageManager {
  name: string
  /** The file in which people ask for packages. */
  manifest: string
  /** The names that its lock file may have. It lies beside the outermost manifest. */
  lockFiles: readonly string[]
  /** Where it installs, beside the manifest. */
  folder: string
  /** Paths in `folder`, one of which shows that this manager installed it. */
  markers: readonly string[]
  /** Matches the paths in `folder` that an install writes last, and so tell when it ended. */
  receipts: RegExp
  /** Whether it hard-links installed files to a store that all of the user's projects share. */
  linksFiles: boolean
  /** The command that makes `folder` match the lock file. */
  install: string
  /** The command that also undoes edits to installed files. */
  reinstall: string
  /** The command that makes the lock file match the manifest, once it has no conflict markers. */
  relock: string
}

const NODE = { manifest: 'package.json', folder: 'node_modules' }

/** npm comes after its rivals, since a project that has left it often still has its lock file. */
export const PACKAGE_MANAGERS: readonly PackageManager[] = [
  {
    ...NODE,
    name: 'pnpm',
    lockFiles: ['pnpm-lock.yaml'],
    markers: ['.modules.yaml', '.pnpm/lock.yaml'],
    receipts: /^\.modules\.yaml$|^\.pnpm\/lock\.yaml$|^\.pnpm-workspace-state/,
    linksFiles: true,
    install: 'pnpm install --frozen-lockfile',
    reinstall: 'pnpm install --force',
    relock: 'pnpm install --no-frozen-lockfile',
  },
  {
    ...NODE,
    name: 'Yarn',
    lockFiles: ['yarn.lock'],
    markers: ['.yarn-integrity', '.yarn-state.yml'],
    receipts: /^\.yarn-(integrity|state\.yml)$/,
    linksFiles: false,
    install: 'yarn install',
    reinstall: 'rm -rf node_modules && yarn install',
    relock: 'yarn install',
  },
  {
    ...NODE,
    name: 'Bun',
    lockFiles: ['bun.lock', 'bun.lockb'],
    // Only its isolated installs, the default in a monorepo, leave a mark.
    markers: ['.bun'],
    // It keeps no record, so the packages' own directories and programs must do.
    receipts: /^(\.bun\/|\.bin\/|@[^/]+\/)?[^./][^/]*$/,
    linksFiles: true,
    install: 'bun install --frozen-lockfile',
    reinstall: 'bun pm cache rm && bun install --force',
    relock: 'bun install',
  },
  {
    ...NODE,
    name: 'npm',
    lockFiles: ['package-lock.json', 'npm-shrinkwrap.json'],
    markers: ['.package-lock.json'],
    receipts: /^\.package-lock\.json$/,
    linksFiles: false,
    install: 'npm ci',
    reinstall: 'npm ci',
    relock: 'npm install',
  },
  {
    name: 'uv',
    manifest: 'pyproject.toml',
    lockFiles: ['uv.lock'],
    folder: '.venv',
    markers: ['pyvenv.cfg'],
    receipts: /^pyvenv\.cfg$|\.dist-info\/RECORD$/,
    linksFiles: true,
    install: 'uv sync --locked',
    reinstall: 'uv cache clean && uv sync --reinstall',
    relock: 'uv lock',
  },
]

/** The manager that writes a lock file of this name. */
export function managerOfLockFile(name: string): PackageManager | undefined {
  return PACKAGE_MANAGERS.find(({ lockFiles }) => lockFiles.includes(name))
}

/**
 * The manager of a directory's `folder`, going by the lock file, or else by what is installed.
 * `has` says whether a path exists, from that directory.
 */
export function managerOfFolder(
  folder: string,
  has: (path: string) => boolean,
): PackageManager | undefined {
  const managers = PACKAGE_MANAGERS.filter((manager) => manager.folder === folder)
  const isInstaller = ({ markers }: PackageManager): boolean =>
    markers.some((marker) => has(`${folder}/${marker}`))
  const locking = managers.filter(({ lockFiles }) => lockFiles.some(has))
  return locking.find(isInstaller) ?? locking[0] ?? managers.find(isInstaller)
}
