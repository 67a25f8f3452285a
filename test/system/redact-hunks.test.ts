import { createHash } from 'node:crypto'
import t from '../support/tap.js'
import { redactHunks } from '../../src/system/secrets.js'

const redacted = (hunks: string) => redactHunks(hunks, hunks.length)
const [one, two, three] = ['1', '2', '3'].map((seed) =>
  createHash('sha384').update(seed).digest('base64'),
)

t.test('a part of a key is hidden without its first line', async (t) => {
  const hunks = [
    `@@ -4,2 +4,2 @@ ${one}\n ${two}\n-${three}\n+${one}\n`,
    `@@ -4,2 +4,2 @@ key: |\n-    ${two}\r\n+    ${three}\r\n`,
    `@@ -4 +4 @@\n-  "${two}\\n" +\n+  '${three}',\n`,
    `@@ -9,2 +9,3 @@ ${one}\n Zm9v0g==\n -----END RSA PRIVATE KEY-----\n+after\n`,
    '@@ -9,2 +9,3 @@\n Zm9v0g==\n -----END RSA PRIVATE KEY-----\n+after\n',
  ]
  for (const hunk of hunks) {
    const parts = [one, two, three, 'Zm9v0g==']
    t.equal(
      await redacted(hunk),
      parts.reduce((text, part) => text.replaceAll(part, '[REDACTED]'), hunk),
    )
  }
})

t.test('words, hashes and long names stay', async (t) => {
  const hex = createHash('sha256').update('').digest('hex')
  const hunk = `@@ -1,2 +1,4 @@ main\n word\n+${hex}\n+${'aVeryLongName'.repeat(6)}\n "integrity": "sha384-${one}",\n`
  t.equal(await redacted(hunk), hunk)
})
