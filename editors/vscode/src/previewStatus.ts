import * as vscode from "vscode";
import { isConfiguration } from "./documents";
import { openPreview } from "./preview";
import { reason, type Counts, type Server } from "./server";
import { section } from "./settings";

/** The symbols of the preview, the worst first. */
const symbols = { destroy: "-", replace: "-/+", forget: ".", update: "~", create: "+", import: "<-", move: "->" };

/** Keeps a status bar item on the next plan of the active file's roots. */
export function showPreviewStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("preview", vscode.StatusBarAlignment.Right);
  item.name = "tfls-ext Next Plan";
  item.command = openPreview;
  let latest = 0;

  async function update(): Promise<void> {
    const ticket = ++latest;
    const document = vscode.window.activeTextEditor?.document;
    if (document === undefined || !isConfiguration(document) || server.phase !== "running" || !isWanted(document)) {
      item.hide();
      return;
    }
    const appearance = await describe(server, document.uri);
    if (ticket === latest) {
      Object.assign(item, appearance).show();
    }
  }

  void update();
  return vscode.Disposable.from(
    item,
    server.onDidChange(update),
    server.onDidChangePreview(update),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(`${section}.previewStatus`) && update()),
  );
}

function isWanted(document: vscode.TextDocument): boolean {
  return vscode.workspace.getConfiguration(section, document).get<unknown>("previewStatus") !== false;
}

type Appearance = Pick<vscode.StatusBarItem, "text" | "tooltip" | "backgroundColor">;

async function describe(server: Server, file: vscode.Uri): Promise<Appearance> {
  try {
    const { summary, counts } = await server.preview(file);
    if (counts.unreadable > 0) {
      return { text: "$(diff) Plan: incomplete", tooltip: "A file cannot be read. Click to see which.", backgroundColor: undefined };
    }
    return { text: `$(diff) Plan: ${tally(counts)}`, tooltip: `${summary}. Click to open the preview.`, backgroundColor: alarm(counts) };
  } catch (error) {
    return { text: "$(warning) Plan: unknown", tooltip: reason(error), backgroundColor: undefined };
  }
}

/** Gives "-1 ~2 +3". A question mark follows a number that holds changes which are not certain. */
function tally({ certain, possible, compared }: Counts): string {
  const parts = Object.entries(symbols).flatMap(([action, symbol]) => {
    const doubted = possible[action] ?? 0;
    const total = (certain[action] ?? 0) + doubted;
    return total === 0 ? [] : [`${symbol}${String(total)}${doubted > 0 ? "?" : ""}`];
  });
  return parts.join(" ") || (compared > 0 ? "no changes" : "not compared");
}

function alarm({ losesData, mayLoseData }: Counts): vscode.ThemeColor | undefined {
  if (losesData + mayLoseData === 0) {
    return undefined;
  }
  return new vscode.ThemeColor(losesData > 0 ? "statusBarItem.errorBackground" : "statusBarItem.warningBackground");
}
