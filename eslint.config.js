import js from '@eslint/js'
import { defineConfig } from 'eslint/config'
import tseslint from 'typescript-eslint'
import { importOrder } from './scripts/lint/import-order.js'

const SQL = String.raw`/\b(SELECT|INSERT|UPDATE|DELETE FROM|WHERE|ORDER BY|PRAGMA) /`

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
    plugins: { layers: { rules: { 'import-order': importOrder } } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': 'error',
      'no-console': 'error',
      'layers/import-order': 'error',
    },
  },
  {
    files: ['src/**/*.ts'],
    ignores: ['src/*/store/**', 'src/system/sqlite*.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: `Literal[value=${SQL}], TemplateElement[value.raw=${SQL}]`,
          message: 'SQL belongs in a store, as a named query.',
        },
      ],
    },
  },
  {
    files: ['src/**/*.ts'],
    ignores: ['src/git/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: '^nodegit|/nodegit-binding\\.js$', message: 'Go through git/.' }] },
      ],
    },
  },
)
