package shell

import (
	"slices"
	"strings"
)

// arguments is a command line, split as getopt would.
type arguments struct {
	// options holds the values of each option that is given. That of a switch is "".
	options  map[string][]string
	operands []string
}

// parse splits args. Valued names the options that take a value, without dashes and with spaces between.
func parse(args []string, valued string) arguments {
	takesValue := func(name string) bool { return slices.Contains(strings.Fields(valued), name) }
	parsed := arguments{options: map[string][]string{}}
	for i := 0; i < len(args); i++ {
		add := func(name, value string, attached bool) {
			if !attached && takesValue(name) && i+1 < len(args) {
				i++
				value = args[i]
			}
			parsed.options[name] = append(parsed.options[name], value)
		}
		switch arg := args[i]; {
		case arg == "--":
			parsed.operands = append(parsed.operands, args[i+1:]...)
			return parsed
		case strings.HasPrefix(arg, "--"):
			add(strings.Cut(arg[2:], "="))
		case len(arg) > 1 && arg[0] == '-':
			for at, letter := range arg[1:] {
				if name := string(letter); takesValue(name) {
					add(name, arg[at+2:], at+2 < len(arg))
					break
				}
				add(string(letter), "", true)
			}
		default:
			parsed.operands = append(parsed.operands, arg)
		}
	}
	return parsed
}

// values returns the values of all these options, whose names have spaces between.
func (a arguments) values(names string) []string {
	var values []string
	for name := range strings.FieldsSeq(names) {
		values = append(values, a.options[name]...)
	}
	return values
}

func (a arguments) has(names string) bool { return len(a.values(names)) > 0 }

// after returns the word after each of these, for programs whose long options have one dash.
func after(args []string, option string) []string {
	var values []string
	for i, arg := range args {
		if value, attached := strings.CutPrefix(arg, option+"="); attached {
			values = append(values, value)
		} else if arg == option && i+1 < len(args) {
			values = append(values, args[i+1])
		}
	}
	return values
}
