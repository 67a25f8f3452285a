import js from '@eslint/js'
import { defineConfig } from 'eslint/config'
import tseslint from 'typescript-eslint'

// A folder may import only from the rows below its own.
const layers = [
  ['server'],
  ['cli'],
  ['agents'],
  ['hyperion', 'hop'],
  ['worktree'],
  ['git'],
  ['system'],
]

const importDirection = layers.flatMap((row, depth) =>
  row.flatMap((folder) => {
    const forbidden = layers
      .slice(0, depth + 1)
      .flat()
      .filter((other) => other !== folder)
    return ['', '*/', '*/*/'].map((nesting, levels) => ({
      files: [`src/${folder}/${nesting}*.ts`],
      rules: {
        'no-restricted-imports': [
          'error',
          {
            patterns: [
              {
                regex: `^(\\.\\./){${levels + 1}}(${[...forbidden, 'index\\.js'].join('|')})(/|$)`,
                message: `Imports point one way: ${layers.map((r) => r.join(', ')).join(' → ')}.`,
              },
              ...(folder === 'git' ? [] : [{ group: ['nodegit'], message: 'Go through git/.' }]),
            ],
          },
        ],
      },
    }))
  }),
)

export default defineConfig(
  { ignores: ['dist', '.tap', 'test/fixtures'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    files: ['**/*.js', '**/*.mjs', '**/*.cjs'],
    languageOptions: { globals: { process: 'readonly', console: 'readonly', URL: 'readonly' } },
  },
  {
    files: ['src/**/*.ts'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': 'error',
      'no-console': 'error',
    },
  },
  importDirection,
)
