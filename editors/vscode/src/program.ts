import { existsSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { section } from "./settings";

/** Finds the server: the configured one, else the one in the extension, else the one on PATH. */
export function findProgram(extensionPath: string): string {
  // In an untrusted workspace VS Code withholds the workspace's value: see restrictedConfigurations.
  const configured = vscode.workspace.getConfiguration(section).get<unknown>("serverPath");
  if (typeof configured === "string" && configured.trim() !== "") {
    return expand(configured.trim());
  }
  const bundled = path.join(extensionPath, "server", process.platform === "win32" ? "tfls-ext.exe" : "tfls-ext");
  return existsSync(bundled) ? bundled : "tfls-ext";
}

function expand(configured: string): string {
  if (/^~[/\\]/.test(configured)) {
    return path.join(homedir(), configured.slice(2));
  }
  if (path.isAbsolute(configured) || path.basename(configured) === configured) {
    return configured;
  }
  // Even the user's own relative path would run a file that the workspace supplies.
  const folder = vscode.workspace.workspaceFolders?.[0];
  if (folder === undefined || !vscode.workspace.isTrusted) {
    throw new Error(`the path ${configured} is relative, which needs a trusted workspace folder`);
  }
  return path.join(folder.uri.fsPath, configured.replace(/^\$\{workspaceFolder\}/, "."));
}
