/**
 * In each of these folders, a part may import only from the rows below its own.
 * @type {Record<string, string[][]>}
 */
export const LAYERS = {
  src: [
    ['index.ts', 'server'],
    ['cli'],
    ['agents'],
    ['hyperion', 'hop'],
    ['worktree'],
    ['git'],
    ['system'],
  ],
  'src/hyperion': [
    ['hyperion-workspace.ts'],
    ['commands'],
    ['open.ts'],
    ['patch', 'retention', 'migration.ts', 'verify.ts', 'turns'],
    ['restore'],
    ['capture'],
    ['changes.ts'],
    ['databases.ts', 'installs.ts', 'left-paths.ts', 'missed-writes.ts'],
    ['select.ts'],
    ['journals.ts', 'settings.ts'],
    ['context.ts'],
    ['store'],
  ],
  'src/hop': [
    ['hop-project.ts'],
    ['commands'],
    ['open-project.ts'],
    ['migration'],
    ['views'],
    ['publication'],
    ['landing'],
    ['queue'],
    ['attempts'],
    ['checks'],
    ['workspaces'],
    ['checkout'],
    ['proof'],
    ['locks.ts'],
    ['project.ts'],
    ['store'],
  ],
}
