package zlib

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"allfs/formats"
	"allfs/formats/codec/inflate"
)

const (
	// usualStart is the first byte from every writer with the default window.
	usualStart = maxWindowLog<<4 | methodDeflate

	// trialLimit is enough text to show that a head is no accident.
	trialLimit = 64 << 10
)

// probe cannot rely on the header: text such as "x^" or "HK" makes a valid one,
// and raw deflate has none. So it tries to decode the head.
func probe(head []byte) bool {
	if isText(head) {
		return false
	}
	candidate := inflate.Raw
	if starts(head) {
		if head[0] == usualStart {
			return true // even if damaged, which is then reported
		}
		candidate = wrapper
	}
	_, err := candidate.Append(nil, head, trialLimit)
	return !errors.Is(err, formats.ErrCorrupt) && !errors.Is(err, formats.ErrUnsupported)
}

// isText allows for a head that ends inside a character.
func isText(head []byte) bool {
	for rest := head; utf8.FullRune(rest); {
		r, size := utf8.DecodeRune(rest)
		if r == utf8.RuneError && size == 1 {
			return false
		}
		rest = rest[size:]
	}
	return bytes.IndexByte(head, 0) < 0
}
