package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

const jsonSpace = " \t\r\n"

// value is parsed JSON. Unlike the values of package json, it keeps the order of
// keys and the digits of numbers.
type value struct {
	kind    valueKind
	text    string // of a string, number or boolean
	key     string // if it is in an object
	members []value
}

type valueKind uint8

const (
	jsonNull valueKind = iota
	jsonBool
	jsonNumber
	jsonString
	jsonArray
	jsonObject
)

// String shows enough of a value to find it by.
func (v *value) String() string {
	switch v.kind {
	case jsonString:
		return fmt.Sprintf("%.60q", v.text)
	case jsonArray:
		return "an array"
	case jsonObject:
		return "an object"
	}
	return fmt.Sprintf("%.60s", v.text)
}

func parseJSON(text []byte) (*value, error) {
	if !utf8.Valid(text) {
		return nil, errors.New("it is not UTF-8")
	}
	if !json.Valid(text) {
		return nil, fmt.Errorf("it is not JSON: %w", json.Unmarshal(text, new(json.RawMessage)))
	}
	rest := validJSON(text)
	return new(rest.value()), nil
}

// validJSON is what is left of a text that package json has checked, for its
// syntax and its depth.
type validJSON string

// peek moves to the next value or closing bracket.
func (s *validJSON) peek() byte {
	for strings.IndexByte(jsonSpace+",:", (*s)[0]) >= 0 {
		*s = (*s)[1:]
	}
	return (*s)[0]
}

func (s *validJSON) take(n int) string {
	head := (*s)[:n]
	*s = (*s)[n:]
	return string(head)
}

func (s *validJSON) value() value {
	switch s.peek() {
	case '{':
		return s.nested(jsonObject, '}')
	case '[':
		return s.nested(jsonArray, ']')
	case '"':
		return value{kind: jsonString, text: s.quoted()}
	case 'n':
		return value{kind: jsonNull, text: s.take(len("null"))}
	case 't':
		return value{kind: jsonBool, text: s.take(len("true"))}
	case 'f':
		return value{kind: jsonBool, text: s.take(len("false"))}
	}
	rest := strings.TrimLeft(string(*s), "0123456789+-.eE")
	return value{kind: jsonNumber, text: s.take(len(*s) - len(rest))}
}

func (s *validJSON) nested(kind valueKind, closing byte) value {
	v := value{kind: kind}
	for s.take(1); s.peek() != closing; {
		var key string
		if kind == jsonObject {
			key = s.quoted()
		}
		member := s.value()
		member.key = key
		v.members = append(v.members, member)
	}
	s.take(1)
	return v
}

func (s *validJSON) quoted() string {
	end, escaped := 1, false
	for ; (*s)[end] != '"'; end++ {
		if (*s)[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	literal := s.take(end + 1)
	if !escaped {
		return literal[1:end]
	}
	var text string
	_ = json.Unmarshal([]byte(literal), &text) // it is valid
	return text
}
