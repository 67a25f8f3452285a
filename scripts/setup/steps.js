import { spawnSync } from 'node:child_process'

/** A failure whose message says all that its reader needs. */
export class SetupError extends Error {}

/** @param {string} text */
export function say(text) {
  console.error(`setup: ${text}`)
}

/** @param {() => void} steps */
export function runSetup(steps) {
  try {
    steps()
  } catch (error) {
    if (!(error instanceof SetupError)) throw error
    say(error.message)
    process.exitCode = 1
  }
}

/**
 * Runs a program, silently unless `options` say otherwise.
 * @param {string[]} command
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function succeeds([program = '', ...args], options) {
  return spawnSync(program, args, options).status === 0
}
