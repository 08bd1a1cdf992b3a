package catalog

import (
	"fmt"
	"math"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

var conditionFunctions = map[string]function.Function{
	"contains": stdlib.ContainsFunc,
	"lower":    stdlib.LowerFunc,
	"length":   stdlib.LengthFunc,
	"smaller":  stringTest(isSmaller),
	"older":    stringTest(isOlder),
	"matches":  stringTest(func(text, pattern string) (bool, error) { return regexp.MatchString(pattern, text) }),
	"covers":   stringTest(covers),
}

func stringTest(test func(a, b string) (bool, error)) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}, {Type: cty.String}},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			result, err := test(args[0].AsString(), args[1].AsString())
			return cty.BoolVal(result), err
		},
	})
}

var versionInText = regexp.MustCompile(`\d+([._]\d+)*`)

// isOlder compares the versions in two texts such as "6.2" or "REDIS_7_0", as far as both go.
func isOlder(a, b string) (bool, error) {
	parts := func(text string) []string {
		return strings.Split(strings.ReplaceAll(versionInText.FindString(text), "_", "."), ".")
	}
	first, second := parts(a), parts(b)
	shared := min(len(first), len(second))
	one, err := version.NewVersion(strings.Join(first[:shared], "."))
	if err != nil {
		return false, err
	}
	other, err := version.NewVersion(strings.Join(second[:shared], "."))
	return err == nil && one.LessThan(other), err
}

var (
	quantity = regexp.MustCompile(`^([\d.]+)(?:([kKMGTPE])(i?))?$`)
	// unitBases are by what follows the letter of a unit.
	unitBases = map[string]float64{"": 1000, "i": 1024}
)

// isSmaller compares two quantities of Kubernetes, such as "10Gi" and "500M".
func isSmaller(a, b string) (bool, error) {
	var sizes [2]float64
	for i, text := range []string{a, b} {
		match := quantity.FindStringSubmatch(text)
		if match == nil {
			return false, fmt.Errorf("%q is no quantity", text)
		}
		number, err := strconv.ParseFloat(match[1], 64)
		if err != nil {
			return false, err
		}
		sizes[i] = number * math.Pow(unitBases[match[3]], float64(strings.Index(" KMGTPE", strings.ToUpper(match[2]))))
	}
	return sizes[0] < sizes[1], nil
}

// covers reports whether one range of addresses holds all of another.
func covers(outer, inner string) (bool, error) {
	wide, err := netip.ParsePrefix(outer)
	if err != nil {
		return false, err
	}
	narrow, err := netip.ParsePrefix(inner)
	return wide.Bits() <= narrow.Bits() && wide.Contains(narrow.Addr()), err
}
