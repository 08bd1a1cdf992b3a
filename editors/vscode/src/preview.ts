import * as vscode from "vscode";
import { isConfiguration } from "./documents";
import { reason, type Server } from "./server";
import { section } from "./settings";

/** The command of the palette, which the status bar item and the lenses run too. */
export const openPreview = `${section}.preview`;

/** The scheme and the language of a preview. Its URI has that of the previewed file as its query. */
const scheme = `${section}-preview`;

/** Registers the command that opens a preview, and keeps the open ones current. */
export function offerPreview(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();

  function refresh(): void {
    for (const { uri } of vscode.workspace.textDocuments) {
      if (uri.scheme === scheme) {
        changed.fire(uri);
      }
    }
  }

  async function provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    try {
      return (await server.preview(vscode.Uri.parse(uri.query))).text;
    } catch (error) {
      return `There is no preview: ${reason(error)}.\n`;
    }
  }

  return vscode.Disposable.from(
    changed,
    server.onDidChange(refresh),
    server.onDidChangePreview(refresh),
    vscode.workspace.registerTextDocumentContentProvider(scheme, { onDidChange: changed.event, provideTextDocumentContent }),
    vscode.commands.registerCommand(openPreview, open),
  );
}

async function open(file?: unknown): Promise<void> {
  const active = vscode.window.activeTextEditor?.document;
  const query = typeof file === "string" ? file : active && isConfiguration(active) ? active.uri.toString() : undefined;
  if (query === undefined) {
    void vscode.window.showInformationMessage("Open a Terraform file first: the preview is that of the roots that read it.");
    return;
  }
  const document = await vscode.workspace.openTextDocument(vscode.Uri.from({ scheme, path: "/Next plan", query }));
  await vscode.window.showTextDocument(await vscode.languages.setTextDocumentLanguage(document, scheme), {
    viewColumn: vscode.ViewColumn.Beside,
    preserveFocus: true,
  });
}
