package eval

import (
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/gap"
)

// Gaps returns what could not be read of the root's modules.
func (c *Config) Gaps() []gap.Gap {
	var gaps []gap.Gap
	for _, module := range c.Modules {
		gaps = append(gaps, gap.OfFiles(c.Tree, module.Files)...)
	}
	for _, call := range c.NotInstalled {
		gaps = append(gaps, gap.At(gap.NotInstalled, call.Header, "module.%s at %s is not installed. Run `terraform get` or `tofu get`.", call.Step.Name, c.Tree.Where(call.Header)))
	}
	return gaps
}

// Gaps returns what could not be read of the deployment's modules and inputs.
func (d *Deployment) Gaps() []gap.Gap {
	return append(d.Config.Gaps(), gap.OfFiles(d.Tree, d.VarFiles())...)
}
