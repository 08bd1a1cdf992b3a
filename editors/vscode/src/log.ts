import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { LogOutputChannel } from "vscode";

const levels = { DEBUG: "debug", INFO: "info", WARN: "warn", ERROR: "error" } as const;

/** Copies the server's log at its own levels. By default, every line would show as an error. */
export function copyLog(input: Readable, output: LogOutputChannel): void {
  createInterface({ input, crlfDelay: Infinity }).on("line", (line) => {
    const [, level = "ERROR", message = line] = /^\S+\t(DEBUG|INFO|WARN|ERROR)\t(.*)$/.exec(line) ?? [];
    output[levels[level as keyof typeof levels]](message);
  });
}
