package project

import "github.com/tfls-ext/tfls-ext/internal/analysis/workspace/gap"

// CallerGaps returns what could not be read, and may hide a caller or a deployment of the module in dir.
func (p *Project) CallerGaps(dir string) []gap.Gap { return p.Layout.CallerGaps(p.Tree, dir) }
