// Package edits tests the preview on generated edits, which real plans judge.
package edits
