package testtool

import (
	"encoding/json"
	"fmt"
)

// Actions returns what the plan does to each managed instance that it touches, in the words of `tfls-ext preview`.
func (p Plan) Actions() map[string]string {
	actions := map[string]string{}
	for _, resource := range p.JSON.ResourceChanges {
		switch change := resource.Change; {
		case resource.Mode != "managed":
		case len(change.Actions) == 2:
			actions[resource.Address] = "replace"
		case change.Actions.Delete():
			actions[resource.Address] = "destroy"
		case !change.Actions.NoOp():
			actions[resource.Address] = string(change.Actions[0])
		case change.Importing != nil:
			actions[resource.Address] = "import"
		case resource.PreviousAddress != "":
			actions[resource.Address] = "move"
		}
	}
	return actions
}

// Destroys reports whether an action ends an object.
func Destroys(action string) bool { return action == "replace" || action == "destroy" }

// PreviewChange is one change in the output of `tfls-ext preview --format json`.
type PreviewChange struct {
	Address, Action string
	Certain         bool
	Causes          []struct{ Argument, Message string }
}

func (c PreviewChange) String() string {
	switch {
	case c.Action == "":
		return "nothing"
	case c.Certain:
		return fmt.Sprintf("%s %v", c.Action, c.Causes)
	}
	return fmt.Sprintf("maybe %s %v", c.Action, c.Causes)
}

// ReadPreview returns the changes in the JSON preview of one deployment.
func ReadPreview(text string) ([]PreviewChange, error) {
	var preview struct {
		Deployments []struct{ Changes []PreviewChange }
	}
	if err := json.Unmarshal([]byte(text), &preview); err != nil {
		return nil, fmt.Errorf("reading the preview: %w", err)
	}
	if len(preview.Deployments) != 1 {
		return nil, fmt.Errorf("the preview has %d deployments, not one", len(preview.Deployments))
	}
	seen := map[string]bool{}
	for _, change := range preview.Deployments[0].Changes {
		if seen[change.Address] {
			return nil, fmt.Errorf("the preview has two entries for %s", change.Address)
		}
		seen[change.Address] = true
	}
	return preview.Deployments[0].Changes, nil
}
