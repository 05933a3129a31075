package seqhead

import (
	"slices"
	"unicode/utf8"

	"allfs/formats"
	"allfs/formats/internal/wire"
	"allfs/formats/internal/writable"
)

// maxClassName is generous for Java, yet less than any two bytes of text would
// give as a length.
const maxClassName = 1<<11 - 1

// parser reads the fields of a header. After its first error they are all zero.
type parser struct {
	r   *wire.Reader
	err error
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

// bytes returns the next n bytes, or those that there are.
func (p *parser) bytes(n int) []byte {
	switch {
	case n < 0:
		p.fail(formats.Corruptf("the header has a negative length before byte %d", p.r.Offset()))
	case p.r.Offset()+int64(n) > formats.MaxSchema:
		p.fail(formats.Limitf("the header is larger than %d MiB", formats.MaxSchema>>20))
	}
	if p.err != nil {
		return nil
	}
	var b []byte
	b, p.err = p.r.Append(nil, n)
	return b
}

func (p *parser) int(size int) int {
	c := writable.NewCursor(p.bytes(size))
	return int(c.Int(size))
}

func (p *parser) vint() int {
	first := byte(p.int(1))
	c := writable.NewCursor(append([]byte{first}, p.bytes(writable.VLongSize(first)-1)...))
	n := c.VInt()
	if c.Failed() {
		p.fail(formats.Corruptf("the header has a bad length before byte %d", p.r.Offset()))
	}
	return n
}

// oldNameLength judges the first of its two bytes by itself, since SEQ, 0x01
// and a newline is a line of Hive's text and not a header that was cut off.
func (p *parser) oldNameLength() int {
	high := int(byte(p.int(1))) << 8
	if high > maxClassName {
		return high
	}
	return high | int(byte(p.int(1)))
}

func (p *parser) flag() bool {
	b := p.int(1)
	if b != 0 && b != 1 {
		p.fail(formats.Corruptf("the header has a bad flag before byte %d", p.r.Offset()))
	}
	return b == 1
}

// className also judges a name that is cut off, which is how text looks.
func (p *parser) className(length int) string {
	bad := formats.Corruptf("the header has no class name at byte %d", p.r.Offset())
	if length <= 0 || length > maxClassName {
		p.fail(bad)
	}
	name := p.bytes(length)
	if slices.ContainsFunc(name, notInClassName) {
		p.err = bad
	}
	if p.err != nil {
		return ""
	}
	return string(name)
}

func notInClassName(b byte) bool {
	switch {
	case 'a' <= b && b <= 'z', 'A' <= b && b <= 'Z', '0' <= b && b <= '9', b >= utf8.RuneSelf:
		return false
	default:
		return !slices.Contains([]byte("._$[;"), b)
	}
}

func (p *parser) metadata() map[string]string {
	count := p.int(4)
	if count < 0 {
		p.fail(formats.Corruptf("the header has a negative count of metadata"))
	}
	metadata := map[string]string{}
	for i := 0; i < count && p.err == nil; i++ {
		key := string(p.bytes(p.vint()))
		metadata[key] = string(p.bytes(p.vint()))
	}
	return metadata
}
