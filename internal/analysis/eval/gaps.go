package eval

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/config"
	"github.com/tfls-ext/tfls-ext/internal/analysis/workspace/gap"
)

// Gaps returns what could not be read of the root's modules.
func (c *Config) Gaps() []gap.Gap {
	var gaps []gap.Gap
	for _, module := range c.Modules {
		if len(module.Files) > 0 {
			gaps = append(gaps, gap.OfFiles(c.Tree, module.Files)...)
		} else if _, err := c.Tree.Dir(module.Dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
			gaps = append(gaps, gap.OfError(c.Tree, module.Dir, err))
		}
	}
	for _, call := range c.NotInstalled {
		gaps = append(gaps, c.notInstalled(call))
	}
	return gaps
}

func (c *Config) notInstalled(call *config.Decl) gap.Gap {
	name, where := call.Step.Name, c.Tree.Where(call.Header)
	if at := slices.IndexFunc(c.empty, func(e emptySource) bool { return e.call == call }); at >= 0 {
		return gap.At(gap.NotInstalled, call.Header, "module.%s at %s calls %s, where there is no configuration. Check it out, or mend the source.", name, where, c.Tree.Rel(c.empty[at].dir))
	}
	if slices.ContainsFunc(c.computed, func(s computedSource) bool { return s.node.Call == call && !isOneSource(s.patterns) }) {
		return c.unknownSource(call)
	}
	return gap.At(gap.NotInstalled, call.Header, "module.%s at %s is not installed. Run `terraform get` or `tofu get`.", name, where)
}

// Gaps returns what could not be read of the deployment's modules and inputs.
func (d *Deployment) Gaps() []gap.Gap { return append(d.Config.Gaps(), d.InputGaps()...) }

// InputFiles returns the deployment's var files and Terragrunt files.
func (d *Deployment) InputFiles() []*config.File {
	files := d.VarFiles()
	return append(files, d.unitFiles...)
}

// InputGaps returns the var files and Terragrunt files that could not be read, and the variables without a value
// that have been read so far. A root that is not deployed has only placeholders, so it lacks no value.
func (d *Deployment) InputGaps() []gap.Gap {
	gaps := gap.OfFiles(d.Tree, d.InputFiles())
	if len(gaps) > 0 || !d.Deployed {
		return gaps
	}
	for _, input := range d.read {
		if block := d.Top.Module.Variables[input.Name]; input.Supply == Unset && block != nil && !d.options.NoDefaults {
			gaps = append(gaps, gap.At(gap.Environment, block.Header, "The files do not give var.%s at %s a value. Set TF_VAR_%[1]s, or pass --var or --var-file.", input.Name, d.Tree.Where(block.Header)))
		}
	}
	return gaps
}
