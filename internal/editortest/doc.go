// Package editortest holds the tests that drive real editors, set up as docs/editors.md says,
// and that run the demo from a release. It has no code of its own.
package editortest
