import * as vscode from "vscode";

/**
 * The files that the server reads. They are chosen by name, and the manifest claims no file
 * extension: HashiCorp's and OpenTofu's extensions give `.tf` different language IDs, and a
 * claim of ours could take the files away from either.
 */
export const documentSelector = [
  { scheme: "file", pattern: "**/*.{tf,tofu,tfvars}" },
  { scheme: "file", pattern: "**/*.{tf,tofu,tfvars}.json" },
];

const fallbackLanguage = "tfls-ext";

/** Whether the server reads this document. */
export function isConfiguration(document: vscode.TextDocument): boolean {
  return vscode.languages.match(documentSelector, document) > 0;
}

/** Returns a listener that gives basic highlighting to a file that no extension has claimed. */
export function highlightUnclaimed(): (document: vscode.TextDocument) => void {
  // A change of language reopens the document, and the user may have chosen plain text.
  const seen = new WeakSet<vscode.TextDocument>();
  return (document) => {
    if (!seen.has(document) && document.languageId === "plaintext") {
      void vscode.languages.setTextDocumentLanguage(document, fallbackLanguage);
    }
    seen.add(document);
  };
}
