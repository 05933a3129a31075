package resolve

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// call is a loader as a rule or an alias writes it.
type call struct {
	class string   // perhaps with its package
	args  []string // without their quotes; backslashes are kept, as Pig keeps them
}

// name is the class without its package.
func (c call) name() string { return simpleName(c.class) }

func simpleName(class string) string { return class[strings.LastIndexByte(class, '.')+1:] }

func (c call) String() string {
	if len(c.args) == 0 {
		return c.name()
	}
	return c.name() + "('" + printable(strings.Join(c.args, "', '")) + "')"
}

// printable spells out the control characters that delimiters tend to be.
func printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		switch {
		case r == '\t':
			b.WriteString(`\t`)
		case unicode.IsControl(r):
			fmt.Fprintf(&b, `\u%04X`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// split cuts s at each sep outside quotes and parentheses, and trims the pieces.
// A quote or parenthesis that stays open takes the rest into the last piece.
func split(s string, sep byte) []string {
	var pieces []string
	start, depth := 0, 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '\'':
			i += 1 + quotedLen(s[i+1:])
		case '(':
			depth++
		case ')':
			depth = max(depth-1, 0)
		case sep:
			if depth == 0 {
				pieces, start = append(pieces, strings.TrimSpace(s[start:i])), i+1
			}
		}
	}
	return append(pieces, strings.TrimSpace(s[start:]))
}

// quotedLen returns the index of the closing quote, or len(s) if there is none.
func quotedLen(s string) int {
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '\'':
			return i
		}
	}
	return len(s)
}

// parseCall reads Class, Class() or Class('a', 'b').
func parseCall(text string) (call, error) {
	class, rest, hasArgs := strings.Cut(text, "(")
	c := call{class: strings.TrimSpace(class)}
	if c.class == "" {
		return c, errors.New("it names no loader")
	} else if !isClass(c.class) {
		return c, fmt.Errorf("%q is not the name of a loader", c.class)
	}
	if !hasArgs {
		return c, nil
	}
	for {
		rest = strings.TrimSpace(rest)
		switch {
		case rest == "":
			return c, errors.New("the closing parenthesis is missing")
		case rest == ")":
			return c, nil
		case rest[0] == ')':
			return c, fmt.Errorf("%q follows the loader; separate entries with commas", strings.TrimSpace(rest[1:]))
		case rest[0] == ',' && c.args != nil:
			rest = strings.TrimSpace(rest[1:])
		case c.args != nil:
			return c, fmt.Errorf("a comma or a closing parenthesis is missing before %q", rest)
		}
		quoted, ok := strings.CutPrefix(rest, "'")
		if !ok {
			return c, fmt.Errorf("expected an argument in single quotes at %q", rest)
		}
		n := quotedLen(quoted)
		if n == len(quoted) {
			return c, errors.New("a closing quote is missing")
		}
		c.args, rest = append(c.args, quoted[:n]), quoted[n+1:]
	}
}

func isClass(s string) bool {
	for part := range strings.SplitSeq(s, ".") {
		if part == "" || strings.ContainsFunc(part, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '$'
		}) {
			return false
		}
	}
	return true
}

// outerClass cuts a key class at its first $.
func outerClass(class string) string {
	outer, _, _ := strings.Cut(class, "$")
	return outer
}

// parseRule reads one entry, all but the meaning of its loader.
func parseRule(entry string) (rule, call, error) {
	r := rule{text: printable(entry)}
	parts := split(entry, ':')
	switch len(parts) {
	case 4:
		if parts[2] != "" && !isClass(parts[2]) {
			return r, call{}, fmt.Errorf("%q is not the name of a key class", parts[2])
		}
		r.keyClass = outerClass(parts[2])
		fallthrough
	case 3:
		r.tag = parts[1]
	case 2:
	default:
		return r, call{}, errors.New("write ext:Loader(), ext:tag:Loader() or ext:tag:keyClass:Loader()")
	}
	r.ext = strings.ToLower(strings.TrimPrefix(parts[0], "."))
	switch {
	case r.ext == "":
		return r, call{}, errors.New("the extension is empty")
	case strings.ContainsAny(r.ext, "()'/ \t"):
		return r, call{}, fmt.Errorf("%q is not an extension", parts[0])
	case strings.Contains(r.tag, "("):
		return r, call{}, fmt.Errorf("%q is not a tag; separate entries with commas", r.tag)
	}
	c, err := parseCall(parts[len(parts)-1])
	return r, c, err
}
