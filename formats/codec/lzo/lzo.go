// Package lzo decodes LZO1X blocks, as described at
// https://docs.kernel.org/staging/lzo.html.
package lzo

import (
	"encoding/binary"

	"allfs/formats"
	"allfs/formats/internal/framing"
)

var (
	errShort    = formats.Corruptf("LZO data ends early")
	errLong     = formats.Corruptf("LZO data goes on after its end marker")
	errMarker   = formats.Corruptf("LZO data has a bad end marker")
	errDistance = formats.Corruptf("an LZO match starts before its block")
)

// AppendBlock is the [formats.Decompressor] for one LZO1X block.
func AppendBlock(dst, src []byte, limit int) ([]byte, error) {
	return framing.Fit(dst, 4*len(src), limit, func(room []byte) (int, error) { return decode(room, src) })
}

const (
	// endMarker is the size of the last instruction, so that at least this many
	// bytes are left at the start of any.
	endMarker = 3

	// farBase is the least distance of a far match. One of just that distance
	// is the end marker.
	farBase = 16 << 10

	// afterRun is the state after four or more literals.
	afterRun = 4

	// stride is the size of a copy that takes one instruction. Where there is
	// room, a short copy is rounded up; later output overwrites the excess.
	stride = 16
)

// decode fills dst from src and returns the size of the text. It is one function
// because calls would cost more than most instructions do.
func decode(dst, src []byte) (int, error) { //nolint:gocyclo // see above
	// state is the number of literals before this instruction, up to afterRun.
	var d, s, state int
	if len(src) > 0 && src[0] > 17 {
		n := int(src[0]) - 17
		if err := copyLiterals(dst, src[1:], n); err != nil {
			return 0, err
		}
		d, s, state = n, n+1, min(n, afterRun)
	}
	for s+endMarker <= len(src) {
		op, next := int(src[s]), int(binary.LittleEndian.Uint16(src[s+1:s+3]))
		var length, distance int
		switch {
		case op >= 64: // a short match within 2 KiB
			length, distance = op>>5+1, next&0xff<<3+op>>2&7+1
			s, state = s+2, op&3
		case op >= 32: // a match within 16 KiB
			if length = op & 31; length == 0 {
				if length, s = longLength(src, s, 31); s+3 > len(src) {
					return 0, errShort
				}
				next = int(binary.LittleEndian.Uint16(src[s+1:]))
			}
			length, distance = length+2, next>>2+1
			s, state = s+3, next&3
		case op >= 16: // a far match
			if length = op & 7; length == 0 {
				if length, s = longLength(src, s, 7); s+3 > len(src) {
					return 0, errShort
				}
				next = int(binary.LittleEndian.Uint16(src[s+1:]))
			}
			length, distance = length+2, farBase+op&8<<11+next>>2
			s, state = s+3, next&3
			if distance == farBase {
				return d, checkEnd(length, len(src)-s)
			}
		case state == 0: // a run of literals
			if length = op; length == 0 {
				if length, s = longLength(src, s, 15); s >= len(src) {
					return 0, errShort
				}
			}
			length, s = length+3, s+1
			if length <= stride && s+stride <= len(src) && d+stride <= len(dst) {
				*(*[stride]byte)(dst[d : d+stride]) = [stride]byte(src[s : s+stride])
			} else if err := copyLiterals(dst[d:], src[s:], length); err != nil {
				return 0, err
			}
			d, s, state = d+length, s+length, afterRun
			continue
		case state == afterRun: // three bytes from 2 to 3 KiB back
			length, distance = 3, next&0xff<<2+op>>2+2049
			s, state = s+2, op&3
		default: // two bytes within 1 KiB
			length, distance = 2, next&0xff<<2+op>>2+1
			s, state = s+2, op&3
		}

		from := d - distance
		if from < 0 {
			return 0, errDistance
		}
		// The match is followed by state literals.
		if distance >= stride && d+length+2*stride <= len(dst) && s+4 <= len(src) {
			for i := 0; i < length; i += 2 * stride {
				out, in := (*[2 * stride]byte)(dst[d+i:d+i+2*stride]), (*[2 * stride]byte)(dst[from+i:from+i+2*stride])
				*(*[stride]byte)(out[:]) = [stride]byte(in[:])
				*(*[stride]byte)(out[stride:]) = [stride]byte(in[stride:])
			}
			d += length
			*(*[4]byte)(dst[d : d+4]) = [4]byte(src[s : s+4])
		} else {
			if d+length > len(dst) {
				return 0, framing.ErrNoRoom
			}
			// Each copy doubles what an overlapping match can draw on.
			for end := d + length; d < end; {
				d += copy(dst[d:end], dst[from:d])
			}
			if err := copyLiterals(dst[d:], src[s:], state); err != nil {
				return 0, err
			}
		}
		d, s = d+state, s+state
	}
	return 0, errShort
}

// longLength reads the bytes that extend the length of the instruction at s. It
// returns the index of the last, which is len(src) if they do not end.
func longLength(src []byte, s, base int) (length, last int) {
	for s++; s < len(src); s++ {
		if src[s] != 0 {
			return base + int(src[s]), s
		}
		base = min(base+255, 1<<30) // no overflow, and more than any block holds
	}
	return 0, s
}

func copyLiterals(dst, src []byte, n int) error {
	if n > len(src) {
		return errShort
	}
	if n > len(dst) {
		return framing.ErrNoRoom
	}
	copy(dst, src[:n])
	return nil
}

func checkEnd(length, unread int) error {
	if length != 3 {
		return errMarker
	}
	if unread > 0 {
		return errLong
	}
	return nil
}
