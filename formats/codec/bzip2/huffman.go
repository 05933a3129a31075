package bzip2

import (
	"encoding/binary"
	"slices"
)

const (
	maxCodes      = 6
	maxCodeLength = 20
	maxSymbols    = 2 + 255 + 1 // the digits of a run, the places in the list, and the end
	groupSize     = 50          // symbols that share a code

	quickBits = 10
	perLoad   = 5 // quick codes that one load of 57 bits is sure to hold
)

// entry is a symbol, above eight bits for the length of its code. Zero is none.
type entry uint32

// code is a canonical Huffman code.
type code struct {
	quick  [1 << quickBits]entry // by the next bits, for codes no longer than that
	sorted [maxSymbols]uint16    // the symbols in the order of their codes

	// By length: the end of the codes, padded to maxCodeLength bits, and of their
	// symbols in sorted.
	codeEnd, sortedEnd [maxCodeLength + 1]int
}

// build leaves an impossible code empty. That is no damage unless a group uses it.
func (h *code) build(lengths []uint8) {
	var counts [maxCodeLength + 1]int
	for _, length := range lengths {
		counts[length]++
	}
	for length := 1; length <= maxCodeLength; length++ {
		h.codeEnd[length] = h.codeEnd[length-1] + counts[length]<<(maxCodeLength-length)
		h.sortedEnd[length] = h.sortedEnd[length-1] + counts[length]
	}
	if h.codeEnd[maxCodeLength] > 1<<maxCodeLength {
		*h = code{}
		return
	}
	next := h.sortedEnd
	for symbol, length := range lengths {
		h.sorted[next[length-1]] = uint16(symbol)
		next[length-1]++
	}
	rest := h.quick[:]
	for _, symbol := range h.sorted[:h.sortedEnd[quickBits]] {
		n := len(h.quick) >> lengths[symbol]
		for i := range rest[:n] {
			rest[i] = entry(symbol)<<8 | entry(lengths[symbol])
		}
		rest = rest[n:]
	}
}

// long looks up a code that quick lacks.
func (h *code) long(word uint64) entry {
	padded := int(word >> (64 - maxCodeLength))
	for length := quickBits + 1; length <= maxCodeLength; length++ {
		if padded < h.codeEnd[length] {
			fromEnd := (h.codeEnd[length] - 1 - padded) >> (maxCodeLength - length)
			return entry(h.sorted[h.sortedEnd[length]-1-fromEnd])<<8 | entry(length)
		}
	}
	return 0
}

// readGroup returns how many symbols came before last, or -1 for an invalid code.
func (h *code) readGroup(c *cursor, group *[groupSize]uint16, last uint16) int {
	in := c.ahead()
	bit := c.bit & 7
	load := func() uint64 { return binary.BigEndian.Uint64(in[bit>>3:]) << (bit & 7) }
	for i := 0; i < groupSize; {
		word := load()
		for end := i + perLoad; i < end; i++ {
			e := h.quick[word>>(64-quickBits)]
			word <<= e & 63
			if e == 0 {
				if e = h.long(load()); e == 0 {
					c.bit = c.bit&^7 + bit
					return -1
				}
				bit += int(e & 63)
				word = load()
			} else {
				bit += int(e & 63)
			}
			if group[i] = uint16(e >> 8); group[i] == last {
				c.bit = c.bit&^7 + bit
				return i
			}
		}
	}
	c.bit = c.bit&^7 + bit
	return groupSize
}

func (b *block) readSymbols(c *cursor) error {
	count := int(c.bits(3))
	if len(b.alphabet) == 0 || count < 2 || count > maxCodes {
		return c.corrupt("a block's header is invalid")
	}
	selectors, ok := readSelectors(c, count)
	if !ok {
		return c.corrupt("a block selects a code that it lacks")
	}
	last := len(b.alphabet) + 1
	var codes [maxCodes]code
	for i := range count {
		var lengths [maxSymbols]uint8
		if !readLengths(c, lengths[:last+1]) {
			return c.corrupt("a block's code lengths are invalid")
		}
		codes[i].build(lengths[:last+1])
	}

	// Writers may add selectors that no group needs.
	selectors = selectors[:min(len(selectors), maxBlock/groupSize+1)]
	b.symbols = slices.Grow(b.symbols[:0], len(selectors)*groupSize)
	for _, selector := range selectors {
		have := len(b.symbols)
		n := codes[selector].readGroup(c, (*[groupSize]uint16)(b.symbols[have:have+groupSize]), uint16(last))
		if n < 0 {
			return c.corrupt("a Huffman code is invalid")
		}
		b.symbols = b.symbols[:have+n]
		if err := c.overrun(); err != nil || n < groupSize {
			return err
		}
	}
	return c.corrupt("a block does not end")
}

// readSelectors returns the code of each group. They are stored in unary, as
// places in a move-to-front list.
func readSelectors(c *cursor, codes int) ([]uint8, bool) {
	selectors := make([]uint8, c.bits(15))
	list := [maxCodes]uint8{0, 1, 2, 3, 4, 5}
	for i := range selectors {
		for place := 1; c.flag(); place++ {
			if place == codes {
				return nil, false
			}
			list[0], list[place] = list[place], list[0]
		}
		selectors[i] = list[0]
	}
	return selectors, true
}

// readLengths reads each length as steps up or down from the one before.
func readLengths(c *cursor, lengths []uint8) bool {
	length := int(c.bits(5))
	for i := 0; i < len(lengths); {
		switch {
		case length < 1 || length > maxCodeLength:
			return false
		case !c.flag():
			lengths[i] = uint8(length)
			i++
		case c.flag():
			length--
		default:
			length++
		}
	}
	return true
}
