package term

import "strings"

// Stand-ins are the characters of the private use planes.
const firstStandIn, lastStandIn = '\U000F0000', '\U0010FFFD'

// StandIns lets code for plain strings work on a template, by writing each unknown part as one character.
// The zero value is ready for use.
type StandIns struct {
	parts  []*Term
	byHash map[uint64]rune
}

// IsStandIn reports whether a character of a StandIns' text stands for a term.
func IsStandIn(r rune) bool { return r >= firstStandIn }

// Text returns a string term as text. Equal parts get the same character.
func (s *StandIns) Text(t *Term) string {
	var text strings.Builder
	for _, piece := range t.Pieces() {
		known, ok := piece.AsString()
		if !ok {
			text.WriteRune(s.standIn(piece))
		}
		for _, r := range known {
			if IsStandIn(r) {
				r = s.standIn(String(string(r)))
			}
			text.WriteRune(r)
		}
	}
	return text.String()
}

func (s *StandIns) standIn(part *Term) rune {
	r, seen := s.byHash[part.Hash()]
	if !seen {
		if r = firstStandIn + rune(len(s.parts)); r >= lastStandIn {
			return lastStandIn
		}
		if s.byHash == nil {
			s.byHash = map[uint64]rune{}
		}
		s.parts, s.byHash[part.Hash()] = append(s.parts, part), r
	}
	return r
}

// Term is the inverse of Text.
func (s *StandIns) Term(text string) *Term {
	var parts []*Term
	start := 0
	for at, r := range text {
		if !IsStandIn(r) {
			continue
		}
		if int(r-firstStandIn) >= len(s.parts) {
			return LimitError("the text has too many unknown parts")
		}
		parts, start = append(parts, String(text[start:at]), s.parts[r-firstStandIn]), at+len(string(r))
	}
	return Concat(append(parts, String(text[start:]))...)
}
