package jsonl

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"allfs/formats"
)

// parser checks one line at a time and writes its values as it goes. A method
// that reports false leaves at on the byte that is wrong.
type parser struct {
	w       formats.RowWriter
	line    []byte
	at      int
	depth   int
	names   map[string]string // so that a name is allocated once
	scratch []byte
}

func (p *parser) failure(line int64) error {
	switch {
	case p.depth > formats.MaxDepth:
		return formats.Limitf("line %d nests deeper than %d levels", line, formats.MaxDepth)
	case len(bytes.TrimRight(p.line[p.at:], "\r\n")) > 0:
		r, _ := utf8.DecodeRune(p.line[p.at:])
		return formats.Corruptf("line %d is not JSON: unexpected %q at column %d", line, r, p.at+1)
	case bytes.HasSuffix(p.line, []byte("\n")):
		return formats.Corruptf("line %d is not JSON: it ends inside a value", line)
	}
	return formats.Truncatedf("line %d is not JSON: the text ends inside a value", line)
}

// row leaves EndRow to its caller.
func (p *parser) row() (ok bool) {
	p.w.BeginRow()
	if p.take('{') {
		ok = p.members()
	} else {
		ok = p.value()
	}
	if ok {
		p.skipSpace()
	}
	return ok && p.at == len(p.line)
}

// peek returns 0, which starts nothing, at the end of the line.
func (p *parser) peek() byte {
	if p.at < len(p.line) {
		return p.line[p.at]
	}
	return 0
}

func (p *parser) take(b byte) bool {
	if p.peek() != b {
		return false
	}
	p.at++
	return true
}

func (p *parser) skipSpace() {
	for b := p.peek(); b <= ' ' && (b == ' ' || b == '\n' || b == '\r' || b == '\t'); b = p.peek() {
		p.at++
	}
}

// token takes b after any space.
func (p *parser) token(b byte) bool {
	p.skipSpace()
	return p.take(b)
}

func (p *parser) value() bool {
	p.skipSpace()
	switch p.peek() {
	case '"':
		p.at++
		text, ok := p.text()
		p.w.String(text)
		return ok
	case '{', '[':
		return p.nested()
	case 't':
		p.w.Bool(true)
		return p.word("true")
	case 'f':
		p.w.Bool(false)
		return p.word("false")
	case 'n':
		p.w.Null()
		return p.word("null")
	}
	return p.number()
}

func (p *parser) nested() bool {
	if p.depth++; p.depth > formats.MaxDepth {
		return false
	}
	if p.take('{') {
		p.w.BeginRecord()
		if !p.members() {
			return false
		}
		p.w.EndRecord()
	} else {
		p.at++
		p.w.BeginList()
		if !p.elements() {
			return false
		}
		p.w.EndList()
	}
	p.depth--
	return true
}

func (p *parser) members() bool {
	if p.token('}') {
		return true
	}
	for p.token('"') {
		text, ok := p.text()
		if !ok || !p.token(':') {
			return false
		}
		name, seen := p.names[string(text)]
		if !seen {
			name = string(text)
			if len(p.names) < maxNames {
				p.names[name] = name
			}
		}
		p.w.Field(name)
		if !p.value() {
			return false
		}
		if !p.token(',') {
			return p.take('}')
		}
	}
	return false
}

// maxNames bounds the names that are kept when keys are data, such as IDs.
const maxNames = 4096

func (p *parser) elements() bool {
	if p.token(']') {
		return true
	}
	for p.value() {
		if !p.token(',') {
			return p.take(']')
		}
	}
	return false
}

func (p *parser) word(word string) bool {
	for i := range len(word) {
		if !p.take(word[i]) {
			return false
		}
	}
	return true
}

func (p *parser) number() bool {
	start := p.at
	p.take('-')
	if !p.take('0') && !p.digits() || p.take('.') && !p.digits() {
		return false
	}
	if p.take('e') || p.take('E') {
		if !p.take('+') {
			p.take('-')
		}
		if !p.digits() {
			return false
		}
	}
	p.w.Number(p.line[start:p.at])
	return true
}

func (p *parser) digits() bool {
	start := p.at
	for b := p.peek(); '0' <= b && b <= '9'; b = p.peek() {
		p.at++
	}
	return p.at > start
}

// text reads a string from after its opening quote.
func (p *parser) text() ([]byte, bool) {
	run := p.plainRun()
	if p.take('"') {
		return run, true
	}
	p.scratch = append(p.scratch[:0], run...)
	for p.take('\\') && p.escape() {
		p.scratch = append(p.scratch, p.plainRun()...)
		if p.take('"') {
			return p.scratch, true
		}
	}
	return nil, false
}

// endsRun marks the bytes that do not stand for themselves in a string.
var endsRun = func() (set [256]bool) {
	for b := range ' ' {
		set[b] = true
	}
	set['"'], set['\\'] = true, true
	return set
}()

func (p *parser) plainRun() []byte {
	run := p.line[p.at:]
	for i, b := range run {
		if endsRun[b] {
			run = run[:i]
			break
		}
	}
	p.at += len(run)
	return run
}

// escape appends to scratch what the escape after a backslash stands for. Half
// a surrogate pair becomes U+FFFD.
func (p *parser) escape() bool {
	if i := bytes.IndexByte([]byte(`"\/bfnrt`), p.peek()); i >= 0 {
		p.at++
		p.scratch = append(p.scratch, "\"\\/\b\f\n\r\t"[i])
		return true
	}
	r, ok := p.codeUnit()
	if first := p.at; ok && utf16.IsSurrogate(r) {
		var low rune
		if p.take('\\') {
			low, _ = p.codeUnit()
		}
		if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
			p.at = first
		}
	}
	p.scratch = utf8.AppendRune(p.scratch, r)
	return ok
}

// codeUnit reads uXXXX.
func (p *parser) codeUnit() (rune, bool) {
	if !p.take('u') {
		return 0, false
	}
	digits := p.line[p.at:min(p.at+4, len(p.line))]
	unit, err := strconv.ParseUint(string(digits), 16, 16)
	if err != nil {
		return 0, false
	}
	p.at += len(digits)
	return rune(unit), len(digits) == 4
}
