package partition

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// SyntaxError tells where and why a filter could not be parsed.
type SyntaxError struct {
	Filter string
	Column int // in characters, from 1
	Reason string
}

func syntaxError(filter string, offset int, reason string) *SyntaxError {
	return &SyntaxError{filter, utf8.RuneCountInString(filter[:offset]) + 1, reason}
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("column %d: %s", e.Column, e.Reason) }

// Excerpt returns two indented lines: the filter around the error, and a caret
// below the column.
func (e *SyntaxError) Excerpt() string {
	const reach = 60
	text, at := []rune(e.Filter), e.Column-1
	from, to := max(0, at-reach), min(len(text), at+reach)
	line := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, string(text[from:to]))
	return fmt.Sprintf("    %s\n    %*s", line, at-from+1, "^")
}

type tokenKind uint8

const (
	end        tokenKind = iota
	word                 // a key, a keyword or a bare value, as its place decides
	symbol               // an operator, a parenthesis or a comma
	quotedText           // in ' or "
	quotedKey            // in `
)

type token struct {
	kind   tokenKind
	text   string // without quotes
	offset int
}

// symbols has the longer ones first.
var symbols = []string{"==", "!=", "<>", "<=", ">=", "&&", "||", "=", "<", ">", "!", "(", ")", ","}

// curlyQuotes come with text pasted from a chat or a wiki. As part of a bare
// value they would match nothing, in silence.
const curlyQuotes = "‘’“”"

func endsWord(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("=!<>&|(),'\"`"+curlyQuotes, r)
}

// scan splits a filter into tokens, the last of which is the end.
func scan(filter string) ([]token, error) {
	var tokens []token
	for rest := filter; ; {
		rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
		offset := len(filter) - len(rest)
		if rest == "" {
			return append(tokens, token{offset: offset}), nil
		}
		t, size, problem := scanToken(rest)
		if problem != "" {
			return nil, syntaxError(filter, offset, problem)
		}
		t.offset = offset
		tokens, rest = append(tokens, t), rest[size:]
	}
}

func scanToken(s string) (t token, size int, problem string) {
	for _, text := range symbols {
		if strings.HasPrefix(s, text) {
			return token{kind: symbol, text: text}, len(text), ""
		}
	}
	switch first, _ := utf8.DecodeRuneInString(s); {
	case first == '\'' || first == '"':
		return scanQuoted(s, quotedText)
	case first == '`':
		return scanQuoted(s, quotedKey)
	case first == '&' || first == '|':
		return t, 0, fmt.Sprintf("write %c%[1]c for %[1]c", first)
	case strings.ContainsRune(curlyQuotes, first):
		return t, 0, fmt.Sprintf("%c is a typographic quote: write ' or \"", first)
	}
	if size = strings.IndexFunc(s, endsWord); size < 0 {
		size = len(s)
	}
	return token{kind: word, text: s[:size]}, size, ""
}

// scanQuoted reads up to the closing quote. As in SQL, a doubled one stands for itself.
func scanQuoted(s string, kind tokenKind) (t token, size int, problem string) {
	mark := s[:1]
	for i := 1; i < len(s); i++ {
		switch {
		case strings.HasPrefix(s[i:], mark+mark):
			i++
		case s[i] == s[0]:
			return token{kind: kind, text: strings.ReplaceAll(s[1:i], mark+mark, mark)}, i + 1, ""
		}
	}
	return t, 0, "this quote is never closed"
}
