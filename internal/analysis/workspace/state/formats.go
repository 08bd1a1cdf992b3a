package state

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
)

// fileResource is a resource in state version 4.
type fileResource struct {
	resource
	Module    string `json:"module"`
	Provider  string `json:"provider"`
	Instances []struct {
		Index      any             `json:"index_key"`
		Deposed    string          `json:"deposed"`
		Status     string          `json:"status"`
		Attributes json.RawMessage `json:"attributes"`
		Sensitive  json.RawMessage `json:"sensitive_attributes"`
		// OpenTofu puts the provider here if it has for_each.
		Provider string `json:"provider"`
	} `json:"instances"`
}

func fileObjects(resources []fileResource) ([]Object, error) {
	var objects []Object
	for _, r := range resources {
		block, stored, err := r.in(r.Module)
		if err != nil {
			return nil, err
		}
		for _, instance := range r.Instances {
			if !stored || instance.Deposed != "" {
				continue
			}
			key, err := keyOf(instance.Index)
			if err != nil {
				return nil, err
			}
			objects = append(objects, Object{
				Address: block.WithKey(key), Provider: cmp.Or(instance.Provider, r.Provider), Tainted: instance.Status == "tainted",
				attributes: lazily(instance.Attributes, instance.Sensitive, listedPaths),
			})
		}
	}
	return objects, nil
}

// listedPaths reads sensitive_attributes: a list of paths, each a list of steps.
func listedPaths(raw json.RawMessage) ([][]string, error) {
	var listed [][]struct {
		Value any `json:"value"`
	}
	err := json.Unmarshal(raw, &listed)
	paths := make([][]string, len(listed))
	for i, steps := range listed {
		for _, step := range steps {
			name, ok := stepName(unwrap(step.Value))
			if !ok {
				break // an element of a set: take the whole set as sensitive
			}
			paths[i] = append(paths[i], name)
		}
	}
	return paths, err
}

func stepName(key any) (string, bool) {
	switch key := key.(type) {
	case string:
		return key, true
	case float64:
		return strconv.Itoa(int(key)), true
	}
	return "", false
}

// shownModule is a module in `show -json` output.
type shownModule struct {
	Address   string        `json:"address"`
	Children  []shownModule `json:"child_modules"`
	Resources []struct {
		resource
		Index      any             `json:"index"`
		Deposed    string          `json:"deposed_key"`
		Tainted    bool            `json:"tainted"`
		Provider   string          `json:"provider_name"`
		Attributes json.RawMessage `json:"values"`
		Sensitive  json.RawMessage `json:"sensitive_values"`
	} `json:"resources"`
}

func (m shownModule) appendObjects(objects []Object) ([]Object, error) {
	for _, r := range m.Resources {
		block, stored, err := r.in(m.Address)
		key, keyErr := keyOf(r.Index)
		if err := cmp.Or(err, keyErr); err != nil {
			return nil, err
		}
		if stored && r.Deposed == "" {
			objects = append(objects, Object{Address: block.WithKey(key), Provider: r.Provider, Tainted: r.Tainted, attributes: lazily(r.Attributes, r.Sensitive, mirroredPaths)})
		}
	}
	for _, child := range m.Children {
		var err error
		if objects, err = child.appendObjects(objects); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// mirroredPaths reads sensitive_values: the shape of the values, with true at what is sensitive.
func mirroredPaths(raw json.RawMessage) ([][]string, error) {
	var paths [][]string
	var walk func(node any, path []string)
	walk = func(node any, path []string) {
		switch node := node.(type) {
		case bool:
			if node {
				paths = append(paths, slices.Clone(path))
			}
		case []any:
			for i, child := range node {
				walk(child, append(path, strconv.Itoa(i)))
			}
		case map[string]any:
			for name, child := range node {
				walk(child, append(path, name))
			}
		}
	}
	var mirror any
	err := json.Unmarshal(raw, &mirror)
	walk(mirror, nil)
	return paths, err
}
