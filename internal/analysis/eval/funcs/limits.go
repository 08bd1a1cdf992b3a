package funcs

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"

	"github.com/zclconf/go-cty/cty"
)

// The limits on a result, counted over all that it holds.
const (
	MaxStringSize = 4 << 20
	MaxElements   = 100_000
)

const (
	maxDepth = 256
	// Printing or parsing a number takes time quadratic in its digits.
	maxDigits = 2000
	// maxSteps bounds work that is the product of two sizes.
	maxSteps = 1 << 28
	// maxMixed bounds the elements of unequal types for which one type is sought.
	maxMixed = 5000
	// argumentSlack is how many results' worth all arguments of a call may hold.
	argumentSlack = 4
)

// ErrLimit says that a call would take too much time or memory.
var ErrLimit = errors.New("past the limit")

var (
	errStringSize = fmt.Errorf("%w of %d MiB of text in a value", ErrLimit, MaxStringSize>>20)
	errElements   = fmt.Errorf("%w of %d elements in a value", ErrLimit, MaxElements)
	errDepth      = fmt.Errorf("%w of %d levels of nesting", ErrLimit, maxDepth)
	errDigits     = fmt.Errorf("%w of %d digits in a number", ErrLimit, maxDigits)
	errMixed      = fmt.Errorf("%w of %d elements of unequal types in a conversion", ErrLimit, maxMixed)
	errSteps      = fmt.Errorf("%w of %d steps in a call", ErrLimit, maxSteps)
)

// size is what values hold. Parts that are shared count each time that they appear.
type size struct{ bytes, elements int }

func (s size) within(slack int) error {
	switch {
	case s.bytes > slack*MaxStringSize:
		return errStringSize
	case s.elements > slack*MaxElements:
		return errElements
	}
	return nil
}

// measure checks that values are wholly known, and together within slack times the limits.
func measure(slack int, values ...cty.Value) error {
	var total size
	for _, value := range values {
		if err := total.add(value, 0, slack); err != nil {
			return err
		}
	}
	return nil
}

// sizeOf returns the size of a value that has been measured.
func sizeOf(value cty.Value) size {
	var total size
	_ = total.add(value, 0, argumentSlack)
	return total
}

func (s *size) add(value cty.Value, depth, slack int) error {
	switch ty := value.Type(); {
	case !value.IsKnown():
		return ErrUnknown
	case depth > maxDepth:
		return errDepth
	case value.IsNull():
	case ty == cty.String:
		s.bytes += len(value.AsString())
	case ty == cty.Number:
		digits := magnitude(value.AsBigFloat())
		if digits > maxDigits {
			return errDigits
		}
		s.bytes += digits
	case value.CanIterateElements():
		for key, element := range value.Elements() {
			s.elements++
			if ty.IsMapType() || ty.IsObjectType() {
				s.bytes += len(key.AsString())
			}
			if err := s.add(element, depth+1, slack); err != nil {
				return err
			}
		}
	}
	return s.within(slack)
}

// magnitude returns about how many digits lie between a number's first one and its point.
func magnitude(number *big.Float) int {
	exponent := number.MantExp(nil)
	return max(exponent, -exponent)*3/10 + 1
}

// checkNumeral refuses a string that would convert to a number with too many digits.
func checkNumeral(value cty.Value) error {
	if value.Type() != cty.String || value.IsNull() {
		return nil
	}
	text := value.AsString()
	if len(text) > maxDigits {
		if longNumeral.MatchString(text) {
			return errDigits
		}
		return nil
	}
	if number, err := cty.ParseNumberVal(text); err == nil && magnitude(number.AsBigFloat()) > maxDigits {
		return errDigits
	}
	return nil
}

var longNumeral = regexp.MustCompile(`^[-+]?[0-9.]{500}`)
