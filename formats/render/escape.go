package render

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
	"unsafe"
)

// Most text needs no escape, so it is searched eight bytes at a time. A test on
// a word sets the high bit of the first byte that matches. It may set those of
// later bytes too, but of no earlier one.
const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

func below(word uint64, c byte) uint64 { return (word - lowBits*uint64(c)) &^ word }
func equal(word uint64, c byte) uint64 { return below(word^(lowBits*uint64(c)), 1) }

// firstWord returns up to eight bytes of s, filled up with a letter.
func firstWord(s []byte) uint64 {
	const filler = lowBits * 'a'
	switch n := uint(len(s)); {
	case n >= 8:
		return binary.LittleEndian.Uint64(s)
	case n >= 4:
		head, tail := binary.LittleEndian.Uint32(s), binary.LittleEndian.Uint32(s[n-4:])
		return uint64(head) | uint64(tail)<<(8*(n-4)&63) | uint64(filler)<<(8*n&63)
	}
	word := uint64(filler)
	for i := len(s) - 1; i >= 0; i-- {
		word = word<<8 | uint64(s[i])
	}
	return word
}

// plainJSON counts the leading bytes of s that are ASCII and need no escape.
func plainJSON(s []byte) int {
	for i := 0; i < len(s); i += 8 {
		var word uint64
		if len(s)-i >= 8 {
			word = binary.LittleEndian.Uint64(s[i:])
		} else {
			word = firstWord(s[i:])
		}
		if found := (word | below(word, ' ') | equal(word, '"') | equal(word, '\\')) & highBits; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	return len(s)
}

// appendJSONString puts U+FFFD for each byte that is not UTF-8. Since escapes
// take up to six times the room, it gives up once dst is longer than limit.
func appendJSONString(dst, s []byte, limit int) []byte {
	dst = append(dst, '"')
	for len(dst) <= limit {
		n := plainJSON(s)
		for n < len(s) && s[n] >= utf8.RuneSelf {
			_, size := utf8.DecodeRune(s[n:])
			if size == 1 {
				break
			}
			if n += size; n < len(s) && s[n] < utf8.RuneSelf {
				n += plainJSON(s[n:])
			}
		}
		dst = append(dst, s[:n]...)
		if n == len(s) {
			break
		}
		dst, s = appendJSONEscape(dst, s[n]), s[n+1:]
	}
	return append(dst, '"')
}

func appendJSONEscape(dst []byte, c byte) []byte {
	const hex = "0123456789abcdef"
	switch {
	case c >= utf8.RuneSelf:
		return append(dst, "\uFFFD"...)
	case shortEscapes[c] != 0:
		return append(dst, '\\', shortEscapes[c])
	default:
		return append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xF])
	}
}

var shortEscapes = [utf8.RuneSelf]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}

// plainTSV counts the bytes of s before the first that is a CR or lower.
func plainTSV(s []byte) int {
	for i := 0; i < len(s); i += 8 {
		var word uint64
		if len(s)-i >= 8 {
			word = binary.LittleEndian.Uint64(s[i:])
		} else {
			word = firstWord(s[i:])
		}
		if found := below(word, '\r'+1) & highBits; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	return len(s)
}

func appendTSV(dst, s []byte) []byte {
	for {
		n := plainTSV(s)
		dst = append(dst, s[:n]...)
		if n == len(s) {
			return dst
		}
		if c := s[n]; c == '\t' || c == '\n' || c == '\r' {
			dst = append(dst, '\\', shortEscapes[c])
		} else {
			dst = append(dst, c)
		}
		s = s[n+1:]
	}
}

// needsQuotes is true of the empty string too, which tells it from null.
func needsQuotes(s []byte) bool {
	for i := 0; i < len(s); i += 8 {
		var word uint64
		if len(s)-i >= 8 {
			word = binary.LittleEndian.Uint64(s[i:])
		} else {
			word = firstWord(s[i:])
		}
		if (equal(word, ',')|equal(word, '"')|equal(word, '\n')|equal(word, '\r'))&highBits != 0 {
			return true
		}
	}
	return len(s) == 0
}

// appendCSV quotes as RFC 4180 does. With guard, an apostrophe comes before s.
func appendCSV(dst, s []byte, guard bool) []byte {
	quoted := needsQuotes(s)
	if quoted {
		dst = append(dst, '"')
	}
	if guard {
		dst = append(dst, '\'')
	}
	if !quoted {
		return append(dst, s...)
	}
	for {
		end := bytes.IndexByte(s, '"') + 1
		if end == 0 {
			return append(append(dst, s...), '"')
		}
		dst, s = append(append(dst, s[:end]...), '"'), s[end:]
	}
}

// isFormula reports whether a spreadsheet may run s. It does not run a signed
// number, which text files hold as text, or the lone dash of access logs.
func isFormula(s []byte) bool {
	if len(s) == 0 {
		return false
	}
	switch s[0] {
	case '=', '@', '\t', '\r':
		return true
	case '+', '-':
		return len(s) > 1 && !isUnsignedNumber(s[1:])
	}
	return false
}

func isUnsignedNumber(s []byte) bool {
	rest, digits := skipDigits(s)
	if len(rest) > 0 && rest[0] == '.' {
		var fraction bool
		rest, fraction = skipDigits(rest[1:])
		digits = digits || fraction
	}
	if digits && len(rest) > 1 && (rest[0] == 'e' || rest[0] == 'E') {
		if rest = rest[1:]; rest[0] == '+' || rest[0] == '-' {
			rest = rest[1:]
		}
		rest, digits = skipDigits(rest)
	}
	return digits && len(rest) == 0
}

func skipDigits(s []byte) (rest []byte, found bool) {
	rest = bytes.TrimLeft(s, "0123456789")
	return rest, len(rest) < len(s)
}

// readOnlyBytes spares a copy of a name or constant that is only to be spelled.
func readOnlyBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
