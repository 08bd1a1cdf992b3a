// Package state reads the managed objects of a state file, or of `show -json` output.
// No error quotes the input, which holds secrets.
package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/address"
)

// ErrEncrypted is the error for a state that OpenTofu has encrypted.
var ErrEncrypted = errors.New("the state is encrypted: use the output of `tofu state pull`")

// ErrEmpty is the error for input without content. It does not say that there are no objects.
var ErrEmpty = errors.New("the state is empty, as a `state pull` that failed leaves it")

var (
	errPlan     = errors.New("this is a plan, not a state: use the output of `state pull`")
	errNotState = errors.New("this is neither a state nor the output of `show -json`")
	errAddress  = errors.New("the state is damaged: a resource has no valid address")
)

// State is what Terraform manages.
type State struct {
	// Objects are sorted by address, and no two have the same one. Deposed objects are left out.
	Objects []Object
	// Data holds what each data source found when it was last read, by its address.
	Data map[string]Object
}

// document has the top-level fields of all formats that Parse reads or recognises.
type document struct {
	Version   *int           `json:"version"`
	Resources []fileResource `json:"resources"`

	FormatVersion string `json:"format_version"`
	Values        struct {
		Root shownModule `json:"root_module"`
	} `json:"values"`

	Encrypted       present `json:"encrypted_data"`
	PlannedValues   present `json:"planned_values"`
	ResourceChanges present `json:"resource_changes"`
}

// present is true if its field is there.
type present bool

func (p *present) UnmarshalJSON([]byte) error {
	*p = true
	return nil
}

// Parse reads state version 4 or `show -json` output, in UTF-8 or UTF-16.
func Parse(data string) (*State, error) {
	text, err := toUTF8(data)
	if err != nil {
		return nil, errors.New("the state is damaged: it is not valid UTF-16")
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, ErrEmpty
	}
	var doc document
	if err := json.Unmarshal(text, &doc); err != nil {
		return nil, describe(err, text)
	}
	objects, err := doc.objects()
	if err != nil {
		return nil, err
	}
	found := map[string]Object{}
	objects = slices.DeleteFunc(objects, func(object Object) bool {
		if object.Address.Last().Mode == address.Data {
			found[object.Address.String()] = object
		}
		return object.Address.Last().Mode == address.Data
	})
	slices.SortStableFunc(objects, func(a, b Object) int { return a.Address.Compare(b.Address) })
	return &State{Data: found, Objects: slices.CompactFunc(objects, func(a, b Object) bool { return a.Address.Equal(b.Address) })}, nil
}

func (d *document) objects() ([]Object, error) {
	switch {
	case bool(d.Encrypted):
		return nil, ErrEncrypted
	case bool(d.PlannedValues || d.ResourceChanges):
		return nil, errPlan
	case d.Version != nil && *d.Version != 4:
		return nil, fmt.Errorf("the state has version %d, and only version 4 (Terraform 0.12 and later) can be read", *d.Version)
	case d.Version != nil:
		return fileObjects(d.Resources)
	case d.FormatVersion != "":
		return d.Values.Root.appendObjects(nil)
	}
	return nil, errNotState
}

// toUTF8 also reads UTF-16, which is what redirection writes in Windows PowerShell.
func toUTF8(data string) ([]byte, error) {
	fallback := encoding.Nop
	switch strings.IndexByte(data[:min(len(data), 2)], 0) {
	case 0:
		fallback = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case 1:
		fallback = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(fallback.NewDecoder()), []byte(data))
	return text, err
}

// describe replaces an error of the JSON decoder, which may quote the input.
func describe(err error, text []byte) error {
	var syntax *json.SyntaxError
	var mismatch *json.UnmarshalTypeError
	switch {
	case bytes.HasPrefix(text, []byte("PK\x03\x04")):
		return errPlan
	case errors.As(err, &syntax):
		return fmt.Errorf("the state is damaged: invalid JSON on line %d", 1+bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n")))
	case errors.As(err, &mismatch) && mismatch.Field != "":
		return fmt.Errorf("the state is damaged: %s has the wrong type", mismatch.Field)
	}
	return errNotState
}

// resource has the fields that both formats give a resource.
type resource struct {
	Mode string `json:"mode"`
	Type string `json:"type"`
	Name string `json:"name"`
}

// in returns the resource's address within a module, and false for an ephemeral one.
func (r resource) in(module string) (found address.Address, stored bool, err error) {
	if r.Mode == "ephemeral" {
		return nil, false, nil
	}
	if module != "" {
		found, err = address.Parse(module)
	}
	mode, valid := map[string]address.Mode{"managed": address.Managed, "data": address.Data}[r.Mode]
	if err != nil || !found.IsModule() || !valid || r.Type == "" || r.Name == "" {
		return nil, false, errAddress
	}
	return found.Join(address.Step{Mode: mode, Type: r.Type, Name: r.Name}), true, nil
}

func keyOf(index any) (address.Key, error) {
	switch index := index.(type) {
	case nil:
		return address.Key{}, nil
	case string:
		return address.Named(index), nil
	case float64:
		if index >= 0 && index == float64(int32(index)) {
			return address.Index(int(index)), nil
		}
	}
	return address.Key{}, errAddress
}
