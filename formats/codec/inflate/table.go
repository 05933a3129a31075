package inflate

import "math/bits"

const (
	maxCodeLength = 15
	maxSymbols    = 288 // literals, the end of the block, and match lengths
	maxDistances  = 32

	// The bits that index the root of each table. Longer codes take a second step.
	symbolBits   = 11
	distanceBits = 9
	lengthBits   = 7
)

// entry is all that a code means, packed so that one load decodes it:
//
//	bits  0–7   width: the bits of the code and of its extra part
//	bits  8–13  the bits of the code alone
//	bits 14–15  isEnd, isRare
//	bits 16–30  value: a literal, the base of a number, or the start of a subtable
//	bit  31     isLiteral
//
// A link to a subtable has width 0, and in place of the bits of its code those
// that index the subtable.
type entry uint32

const (
	isEnd     entry = 1 << 14
	isRare    entry = 1 << 15 // a link, the end of the block, or an invalid code
	isLiteral entry = 1 << 31

	valueShift = 16
)

func (e entry) width() int     { return int(e & 63) }
func (e entry) codeBits() uint { return uint(e>>8) & 63 }
func (e entry) literal() byte  { return byte(e >> valueShift) }
func (e entry) isLink() bool   { return e&63 == 0 }

// number is the length or distance that the input bits stand for.
func (e entry) number(input uint64) int {
	return int(e>>valueShift) + int(input&(1<<(e&63)-1)>>e.codeBits())
}

// table maps the next bits of the input to an entry. Each subtable serves at
// least two codes, which bounds their number.
type table [1<<symbolBits + maxSymbols/2<<(maxCodeLength-symbolBits)]entry

func (t *table) lookup(input uint64, rootBits uint) entry {
	e := t[input&(1<<rootBits-1)]
	if e.isLink() {
		e = t[uint64(e>>valueShift)+input>>rootBits&(1<<e.codeBits()-1)]
	}
	return e
}

// build reports whether lengths describe a Huffman code. Like zlib, it accepts
// an incomplete one only if that has at most one code, of one bit.
func (t *table) build(lengths []uint8, meanings []entry, rootBits int) bool {
	var counts [maxCodeLength + 1]int
	for _, length := range lengths {
		if length > maxCodeLength {
			return false
		}
		if length > 0 {
			counts[length]++
		}
	}
	var next [maxCodeLength + 1]int // where the symbols of each length go in sorted
	used, longest, free := 0, 0, 1
	for length := 1; length <= maxCodeLength; length++ {
		next[length] = used
		used += counts[length]
		free = 2*free - counts[length]
		if counts[length] > 0 {
			longest = length
		}
	}
	if free < 0 || free > 0 && longest > 1 {
		return false
	}
	var sorted [maxSymbols]entry
	for symbol, length := range lengths {
		if length > 0 {
			sorted[next[length]] = meanings[symbol] + entry(length)<<8 + entry(length)
			next[length]++
		}
	}

	// Codes arrive first bit lowest, so a table for codes one bit longer is the
	// same table twice. code is the next one, with its first bit highest.
	t[0] = isRare | 1
	entries, code := sorted[:used], uint16(0)
	for length := 1; length <= rootBits; length++ {
		copy(t[1<<(length-1):], t[:1<<(length-1)])
		for _, e := range entries[:counts[length]] {
			t[bits.Reverse16(code)] = e
			code += 1 << (16 - length)
		}
		entries = entries[counts[length]:]
	}
	t.addSubtables(entries, code, rootBits, longest-rootBits)
	return true
}

func (t *table) addSubtables(entries []entry, code uint16, rootBits, subBits int) {
	var sub []entry
	free := 1 << rootBits
	for _, e := range entries {
		index := int(bits.Reverse16(code))
		if index>>rootBits == 0 {
			t[index] = isRare | entry(free)<<valueShift | entry(subBits)<<8
			sub = t[free : free+1<<subBits]
			free += len(sub)
		}
		for i := index >> rootBits; i < len(sub); i += 1 << e.codeBits() >> rootBits {
			sub[i] = e
		}
		code += 1 << (16 - e.codeBits())
	}
}
