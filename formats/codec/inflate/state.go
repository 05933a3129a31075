package inflate

import (
	"encoding/binary"

	"allfs/formats"
)

// maxSize is beyond any real member, and far from overflowing.
const maxSize = 1 << 62

var errState = formats.Corruptf("the state of a deflate checkpoint is invalid")

// state is the start of a Position's State; the history is the rest. It
// describes a decoder that ran out of room, which may happen at any byte of the
// text. So checkpoints do not depend on how a writer cuts its blocks.
//
// A Position without State is the start of a member.
type state struct {
	Bit      uint8 // bits of the byte at Offset that are used up
	Phase    phase
	Final    bool
	Left     uint16
	Distance uint16
	Sum      uint32
	Size     int64
	Lengths  codeLengths
}

func (m *members) save(history []byte) formats.Position {
	s := state{
		Bit: uint8(m.bit & 7), Phase: m.phase, Final: m.final,
		Left: uint16(m.left), Distance: uint16(m.distance), Sum: m.sum, Size: m.size,
	}
	if m.phase == coded {
		s.Lengths = m.codes.lengths
	}
	b := make([]byte, 0, binary.Size(s)+len(history))
	b, _ = binary.Append(b, binary.LittleEndian, s) // cannot fail for a type of fixed size
	return formats.Position{Offset: m.Offset(), State: append(b, history...)}
}

// restore returns the history. It trusts nothing, as saved comes from a disk.
func (m *members) restore(saved []byte) ([]byte, error) {
	var s state
	n, err := binary.Decode(saved, binary.LittleEndian, &s)
	history := saved[n:]
	if err != nil || s.Bit > 7 || s.Size > maxSize || int64(len(history)) != min(s.Size, windowSize) {
		return nil, errState
	}
	m.inside, m.sum, m.size = true, s.Sum, s.Size
	m.block = block{phase: s.Phase, final: s.Final, left: int(s.Left), distance: int(s.Distance)}
	sound := s.Phase == stored && s.Bit == 0
	if s.Phase == coded {
		m.codes, m.dynamic.lengths = &m.dynamic, s.Lengths
		sound = m.dynamic.build() && (m.left == 0 || 0 < m.distance && m.distance <= len(history))
	}
	if !sound {
		return nil, errState
	}
	_, err = m.bits(int(s.Bit))
	return history, err
}
