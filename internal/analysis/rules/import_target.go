package rules

import (
	"github.com/tfls-ext/tfls-ext/internal/analysis/address"
	"github.com/tfls-ext/tfls-ext/internal/analysis/config"
)

// KeyAdvice says which kind of key the instances of a block have.
func KeyAdvice(decl *config.Decl) string {
	switch decl.Repeat() {
	case address.IntKey:
		return decl.Step.String() + " has count, so its instances have a number as their key"
	case address.StringKey:
		return decl.Step.String() + " has for_each, so its instances have a string as their key"
	default:
		return decl.Step.String() + " has neither count nor for_each, so it takes no key"
	}
}
