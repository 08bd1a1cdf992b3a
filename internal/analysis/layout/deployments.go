package layout

import (
	"slices"
	"strings"
)

// deployments combines a root's environments with its workspaces and the user's options.
// The others are those that the options leave out.
func deployments(environments []environment, workspaces []string, options Options) (chosen, others []Deployment) {
	found := pair(environments, workspaces)
	namesFiles := slices.ContainsFunc(options.Inputs, func(in Input) bool { return in.File != "" })
	for _, d := range found {
		usesFiles := !slices.ContainsFunc(options.Inputs, func(in Input) bool { return in.File != "" && !slices.Contains(d.Inputs, in) })
		otherFiles := namesFiles && len(d.Inputs) > 0 && !usesFiles
		otherWorkspace := options.Workspace != "" && d.Workspace != "" && d.Workspace != options.Workspace
		if otherFiles || otherWorkspace {
			others = append(others, d)
		} else {
			chosen = append(chosen, d)
		}
	}
	if named := slices.IndexFunc(chosen, func(d Deployment) bool { return d.Name == options.Workspace }); named >= 0 && options.Workspace != "" {
		others, chosen = slices.Concat(others, chosen[:named], chosen[named+1:]), chosen[named:named+1]
	}
	if len(chosen) == 0 {
		chosen = []Deployment{{}}
	}
	for i := range chosen {
		chosen[i].Inputs = slices.Concat(chosen[i].Inputs, options.Inputs)
		if options.Workspace != "" {
			chosen[i].Workspace = options.Workspace
		}
	}
	return chosen, others
}

// pair gives each workspace the environment of its name. Where no names match, nothing says
// which goes with which, so the environments' workspace is unknown unless there is only one.
func pair(environments []environment, workspaces []string) []Deployment {
	var found []Deployment
	for _, env := range environments {
		d := Deployment{Name: env.name}
		for _, file := range env.files {
			d.Inputs = append(d.Inputs, Input{File: file.path})
		}
		if at := slices.IndexFunc(workspaces, func(w string) bool { return strings.EqualFold(w, env.name) }); at >= 0 {
			d.Workspace = workspaces[at]
		} else if len(workspaces) == 1 && (workspaces[0] == "default" || len(environments) == 1) {
			d.Workspace = workspaces[0]
		}
		found = append(found, d)
	}
	if len(found) > 0 {
		return found
	}
	for _, workspace := range workspaces {
		d := Deployment{Workspace: workspace}
		if len(workspaces) > 1 {
			d.Name = workspace
		}
		found = append(found, d)
	}
	return found
}
