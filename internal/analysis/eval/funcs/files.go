package funcs

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// Files is what the file functions read. Paths are as the call gave them.
type Files interface {
	Read(path string) (string, error)
	Exists(path string) (bool, error)
	// Glob returns the regular files that match, relative to dir and with forward slashes.
	Glob(dir, pattern string) ([]string, error)
}

var fileTable = map[string]func(Files) function.Function{
	"file":             reading(validUTF8),
	"filebase64":       reading(base64Encode),
	"filebase64sha256": reading(base64SHA256),
	"filebase64sha512": reading(base64SHA512),
	"fileexists":       fileExists,
	"filemd5":          reading(hexMD5),
	"fileset":          fileSet,
	"filesha1":         reading(hexSHA1),
	"filesha256":       reading(hexSHA256),
	"filesha512":       reading(hexSHA512),
}

func reading(then transform) func(Files) function.Function {
	return func(files Files) function.Function {
		return textFunc(func(path string) (string, error) {
			text, err := files.Read(path)
			if err != nil {
				return "", err
			}
			return then(text)
		})
	}
}

func fileExists(files Files) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		exists, err := files.Exists(args[0].AsString())
		return cty.BoolVal(exists), err
	}, cty.String)
}

func fileSet(files Files) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		names, err := files.Glob(args[0].AsString(), args[1].AsString())
		if err != nil {
			return cty.NilVal, err
		}
		set := cty.NewValueSet(cty.String)
		for _, name := range names {
			set.Add(cty.StringVal(name))
		}
		return cty.SetValFromValueSet(set), nil
	}, cty.String, cty.String)
}
