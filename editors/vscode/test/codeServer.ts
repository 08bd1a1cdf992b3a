import { execFile, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";

const quietSettings = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "json.schemaDownload.enable": false,
  "security.workspace.trust.startupPrompt": "never",
  "git.enabled": false,
  "files.autoSave": "off",
};

/** VS Code as a web server on loopback, with a profile of its own and no marketplace. */
export class CodeServer {
  private readonly home = mkdtempSync(path.join(tmpdir(), "code-"));
  private readonly env = { PATH: process.env.PATH, HOME: this.home, LANG: "C.UTF-8", EXTENSIONS_GALLERY: "{}" };
  private readonly flags = [
    `--user-data-dir=${path.join(this.home, "data")}`,
    `--extensions-dir=${path.join(this.home, "extensions")}`,
    "--disable-telemetry",
    "--disable-update-check",
  ];
  private child: ChildProcess | undefined;

  constructor(userSettings: Record<string, unknown> = {}) {
    const dir = path.join(this.home, "data", "User");
    mkdirSync(dir, { recursive: true });
    writeFileSync(path.join(dir, "settings.json"), JSON.stringify({ ...quietSettings, ...userSettings }));
  }

  /** Runs a command such as `--install-extension FILE`. */
  async manage(...args: string[]): Promise<void> {
    await promisify(execFile)("code-server", [...this.flags, ...args], { env: this.env });
  }

  /** Resolves to the server's address. */
  start(): Promise<string> {
    const args = [...this.flags, "--bind-addr=127.0.0.1:0", "--auth=none", "--disable-proxy"];
    const child = (this.child = spawn("code-server", args, { env: this.env, detached: true }));
    return new Promise((resolve, reject) => {
      let log = "";
      const read = (data: Buffer): void => {
        log += data.toString();
        const address = /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec(log)?.[1];
        if (address !== undefined) {
          resolve(address);
        }
      };
      child.stdout.on("data", read);
      child.stderr.on("data", read);
      child.on("error", reject).on("exit", () => {
        reject(new Error(`code-server ended:\n${log}`));
      });
    });
  }

  /** Ends the server with its process group, and removes the profile. */
  async stop(): Promise<void> {
    if (this.child?.pid !== undefined && this.child.exitCode === null) {
      process.kill(-this.child.pid, "SIGKILL");
      await once(this.child, "exit");
    }
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}
