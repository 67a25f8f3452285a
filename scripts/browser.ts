import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { type Browser, chromium } from 'playwright-core'

const NAMES = ['chromium', 'chromium-browser', 'google-chrome']

/** Starts the headless Chromium that CHROMIUM names, or the one on the PATH. */
export function launchChromium(): Promise<Browser> {
  const folders = (process.env.PATH ?? '').split(delimiter)
  const found = NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(
    existsSync,
  )
  const executablePath = process.env.CHROMIUM ?? found
  if (!executablePath)
    throw new Error('cannot find Chromium: install it, or set CHROMIUM to its path')
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] })
}
