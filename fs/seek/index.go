package seek

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"

	"allfs/formats"
)

// Index is what decoding has learned about a text. It holds the size only of a
// sound one, so damage is always found afresh, from the last checkpoint.
type Index struct {
	// Proof is for the caller to tell whether the index still fits its input.
	Proof []byte

	size    int64 // negative if unknown
	skimmed bool
	head    []byte
	last    []byte
	points  checkpoints
}

// Index returns what is known of the text now.
func (s *Stream) Index() *Index {
	s.lock()
	defer s.mu.Unlock()
	x := &Index{size: -1, skimmed: s.skimmed, head: s.head, points: s.points}
	x.points.list = slices.Clone(s.points.list)
	if s.end != nil && s.end.Damage == nil {
		if x.size = s.end.Size; x.size == s.reached {
			x.last = s.last
		}
	}
	return x
}

// Progress is a number that grows whenever the index would.
func (s *Stream) Progress() int64 {
	s.lock()
	defer s.mu.Unlock()
	if s.end != nil && s.end.Damage == nil {
		return s.end.Size + 1
	}
	return s.points.before(lastBlock * blockSize).text
}

// Restore gives a stream that has not been read the index of an earlier one. An
// index made from headers does not serve a decoder that has no Measure, whose
// caller wants all damage found.
func (s *Stream) Restore(x *Index) {
	s.mu.Lock() // not s.lock: the index is of the epoch in which the stream was made
	defer s.mu.Unlock()
	if x.skimmed && s.decoder.Measure == nil {
		return
	}
	s.points, s.head, s.skimmed = x.points, x.head, x.skimmed
	s.reached = max(x.size, s.points.before(lastBlock*blockSize).text)
	if x.size >= 0 {
		s.last = x.last
		s.setEnd(End{Size: x.size})
	}
}

// An index file is indexMagic, whose last byte is the version, and then these
// fields. Numbers are signed varints; bytes are a number and so many bytes.
//
//	bytes   the key
//	bytes   Proof
//	number  the size of the text, or -1
//	number  1 if it was measured from headers
//	bytes   the head of the text, or none
//	bytes   its last byte, or none
//	number  how often the span has doubled
//	number  how many checkpoints follow, each as
//	        number text, number offset, number 1 if the state is zstd, bytes state
//
// The CRC-32 of all that ends the file, little-endian.
const indexMagic = "allfs index\n\x01"

var errBadIndex = errors.New("not a sound index of this version")

func (x *Index) encode(key Key) []byte {
	b := []byte(indexMagic)
	number := func(n int64) { b = binary.AppendVarint(b, n) }
	field := func(p []byte) { b = append(binary.AppendVarint(b, int64(len(p))), p...) }
	flag := func(set bool) {
		if set {
			number(1)
		} else {
			number(0)
		}
	}
	field(key[:])
	field(x.Proof)
	number(x.size)
	flag(x.skimmed)
	field(x.head)
	field(x.last)
	number(int64(x.points.shift))
	number(int64(len(x.points.list)))
	for _, cp := range x.points.list {
		number(cp.text)
		number(cp.offset)
		flag(cp.packed)
		field(cp.state)
	}
	return binary.LittleEndian.AppendUint32(b, crc32.ChecksumIEEE(b))
}

func decodeIndex(file []byte, key Key) (*Index, error) {
	end := len(file) - crc32.Size
	if end < len(indexMagic) || !bytes.HasPrefix(file, []byte(indexMagic)) ||
		binary.LittleEndian.Uint32(file[end:]) != crc32.ChecksumIEEE(file[:end]) {
		return nil, errBadIndex
	}
	f := fields{rest: file[len(indexMagic):end]}
	f.require(bytes.Equal(f.bytes(), key[:]))
	x := &Index{Proof: f.bytes(), size: f.number(), skimmed: f.number() == 1, head: f.bytes(), last: f.bytes()}
	f.require((x.head == nil || len(x.head) == formats.HeadSize) && len(x.last) <= 1)
	shift := f.number()
	f.require(0 <= shift && shift < 32)
	x.points.shift = uint(shift)
	var last int64
	for n := f.number(); n > 0 && !f.bad; n-- {
		cp := checkpoint{text: f.number(), offset: f.number(), packed: f.number() == 1, state: f.bytes()}
		f.require(cp.text > last && cp.offset >= 0 && (x.size < 0 || cp.text <= x.size))
		last = cp.text
		x.points.list = append(x.points.list, cp)
		x.points.bytes += cp.cost()
	}
	if f.bad || len(f.rest) > 0 {
		return nil, errBadIndex
	}
	return x, nil
}

// fields reads an index file. After a fault it yields zeros.
type fields struct {
	rest []byte
	bad  bool
}

func (f *fields) require(ok bool) {
	if !ok {
		f.rest, f.bad = nil, true
	}
}

func (f *fields) number() int64 {
	v, n := binary.Varint(f.rest)
	if f.require(n > 0); f.bad {
		return 0
	}
	f.rest = f.rest[n:]
	return v
}

func (f *fields) bytes() []byte {
	n := f.number()
	if f.require(0 <= n && n <= int64(len(f.rest))); f.bad || n == 0 {
		return nil
	}
	p := f.rest[:n:n]
	f.rest = f.rest[n:]
	return p
}
