package bzip2

import "encoding/binary"

const (
	// lanes is how many walks are under way at once: about as many as a core can
	// have cache misses.
	lanes    = 16
	laneSize = maxBlock/lanes + 1

	// spacing is that of the rows at which a walk starts and ends.
	spacing = 256

	eachByte = 0x0101_0101_0101_0101
)

// workspace is the memory for inverting the Burrows–Wheeler transform of a block.
type workspace struct {
	column column // once rows is made, it holds the text of the lanes
	rows   [maxBlock]row
	pieces [maxBlock/spacing + 1]piece // by the row at which each starts
}

// column is the last one of the sorted rotations, with room to write whole words.
type column [maxBlock + lanes + 16]byte

// row is the first byte of a rotation, below the index of the next rotation.
type row uint32

// piece is a stretch of the text that a lane has walked.
type piece struct {
	from, to uint32 // in the workspace's column
	next     uint32 // the row that follows it
}

// undoMoveToFront returns the column and how often each byte is in it, or false
// if it does not fit. Symbols 0 and 1 are the digits of a number of repeats,
// lowest first. Any other is one more than a place in the list.
func undoMoveToFront(out *column, symbols []uint16, alphabet []byte) (_ []byte, counts [256]uint32, ok bool) {
	var list [256]byte
	copy(list[:], alphabet)
	front := binary.LittleEndian.Uint64(list[:]) // most symbols touch no more of it
	n, weight := 0, 1
	for _, symbol := range symbols {
		count, place := 1, uint(symbol)-1
		if symbol < 2 {
			count, place = weight+weight*int(symbol), 0
		}
		if weight *= 2; symbol >= 2 {
			weight = 1
		}
		if place < 8 {
			shift := 8 * place & 63
			moved := uint64(256)<<shift - 1
			front = front&^moved | front<<8&moved | front>>shift&0xff
		} else {
			b := list[byte(place)]
			copy(list[9:], list[8:place])
			list[8], front = byte(front>>56), front<<8|uint64(b)
		}
		end := n + count
		if end > maxBlock {
			return nil, counts, false
		}
		counts[byte(front)] += uint32(count)
		for word := front & 0xff * eachByte; n < end; n += 16 {
			chunk := out[n : n+16]
			binary.LittleEndian.PutUint64(chunk, word)
			binary.LittleEndian.PutUint64(chunk[8:], word)
		}
		n = end
	}
	return out[:n], counts, true
}

// invert writes the text whose transform is column.
//
// Each byte of the text is one step along a chain through rows, and nearly every
// step misses the cache. A single walk would wait for each miss in turn. So many
// walks run first, from evenly spaced rows, and the real one then joins their
// pieces and walks only the few gaps.
func (w *workspace) invert(text, column []byte, counts *[256]uint32, origin int) {
	w.link(column, counts)
	pieces := w.pieces[:(len(text)+spacing-1)/spacing]
	clear(pieces)
	if len(pieces) > lanes {
		w.walk(pieces)
	}
	at := uint32(origin)
	for n := 0; n < len(text); {
		if p := &pieces[at/spacing]; at%spacing == 0 && p.to > p.from {
			n += copy(text[n:], w.column[p.from:p.to])
			at = p.next
			continue
		}
		text[n], at = byte(w.rows[at]), uint32(w.rows[at]>>8)
		n++
	}
}

// link sorts the column into rows. It uses up counts.
func (w *workspace) link(column []byte, counts *[256]uint32) {
	var total uint32
	for b, count := range counts {
		counts[b], total = total, total+count
	}
	for i, b := range column {
		at := counts[b]
		counts[b] = at + 1
		w.rows[at] = row(i)<<8 | row(b)
	}
}

// walk stops once a lane finds no piece left to start. The lanes move in step and
// never visit a row twice, so none needs more than its share of the column.
func (w *workspace) walk(pieces []piece) {
	var at, current [lanes]uint32 // the row and the piece of each lane
	for lane := range uint32(lanes) {
		at[lane], current[lane], pieces[lane].from = lane*spacing, lane, lane*laneSize
	}
	started := uint32(lanes)
	for step := uint32(0); ; step++ {
		for lane := range uint32(lanes) {
			r := w.rows[at[lane]]
			end := lane*laneSize + step + 1
			w.column[end-1], at[lane] = byte(r), uint32(r>>8)
			if r>>8%spacing != 0 {
				continue
			}
			p := &pieces[current[lane]]
			p.to, p.next = end, at[lane]
			if int(started) == len(pieces) {
				return
			}
			at[lane], current[lane], pieces[started].from = started*spacing, started, end
			started++
		}
	}
}
