package seqfile

import (
	"encoding/binary"
	"io"

	"allfs/formats"
	"allfs/formats/internal/seqhead"
	"allfs/formats/internal/wire"
	"allfs/formats/internal/writable"
)

// scanner cuts the file into batches of whole frames: records, blocks and sync
// markers. It checks their lengths and markers, and looks no deeper.
type scanner struct {
	*table
	in     *wire.Reader
	wanted [2]bool
	growth [2]writable.Growth
	err    error // what follows the batches so far

	// The batch that is being cut.
	start  int64
	stored []byte
	taken  int
}

func (s *scanner) Next() (formats.Batch, error) {
	if s.err != nil {
		return formats.Batch{}, s.err
	}
	b := &batch{table: s.table, offset: s.in.Offset(), wanted: s.wanted, growth: s.growth, buffers: getBuffers()}
	if b.stored, s.err = s.cut(b.stored[:0]); len(b.stored) == 0 {
		b.release()
		return formats.Batch{}, s.err
	}
	start := &formats.Position{Offset: b.offset}
	if s.classes[key].Grows() || s.classes[value].Grows() {
		start.State = []byte{byte(s.growth[key]), byte(s.growth[value])}
		s.growth = b.growthAfter()
	}
	return formats.Batch{Start: start, Emit: b.emit}, nil
}

// cut reads whole frames into buf. It returns them even with an error.
func (s *scanner) cut(buf []byte) ([]byte, error) {
	s.start, s.taken = s.in.Offset(), 0
	// One large read serves most frames. If it fails, so will the read of the
	// first byte that it left out.
	s.stored, _ = s.in.Append(buf, s.batchSize)
	for s.taken < s.batchSize {
		whole := s.taken
		if err := s.takeFrame(); err != nil {
			return s.stored[:whole], err
		}
	}
	return s.stored, nil
}

func (s *scanner) offset() int64 { return s.start + int64(s.taken) }

// peek returns the next n bytes. It reads no byte beyond them.
func (s *scanner) peek(n int) ([]byte, error) {
	if missing := s.taken + n - len(s.stored); missing > 0 {
		var err error
		if s.stored, err = s.in.Append(s.stored, missing); err != nil {
			return nil, err
		}
	}
	return s.stored[s.taken : s.taken+n], nil
}

func (s *scanner) take(n int) ([]byte, error) {
	b, err := s.peek(n)
	s.taken += len(b)
	return b, err
}

func (s *scanner) takeFrame() error {
	if s.taken == len(s.stored) {
		if end, err := s.in.AtEnd(); err != nil {
			return err
		} else if end {
			return io.EOF
		}
	}
	if s.header.Blocks {
		return s.takeBlock()
	}
	return s.takeRecord()
}

func (s *scanner) takeSync() error {
	offset := s.offset()
	sync, err := s.take(seqhead.SyncSize)
	if err != nil {
		return err
	}
	return s.header.CheckSync(sync, offset)
}

func (s *scanner) takeRecord() error {
	lengths, err := s.peek(8)
	if err != nil {
		return err
	}
	size, keySize := int32(binary.BigEndian.Uint32(lengths)), int32(binary.BigEndian.Uint32(lengths[4:]))
	switch {
	case size == seqhead.Escape:
		return s.takeSync()
	case keySize < 0 || keySize > size:
		return seqhead.Explain(lengths, s.offset(),
			formats.Corruptf("the record at byte %d has %d bytes, of which %d are its key", s.offset(), size, keySize))
	case size > formats.MaxRecord:
		return seqhead.Explain(lengths, s.offset(),
			formats.Limitf("the record at byte %d is larger than %d MiB", s.offset(), formats.MaxRecord>>20))
	}
	_, err = s.take(len(lengths) + int(size))
	return err
}

func (s *scanner) takeBlock() error {
	start := s.offset()
	if err := s.takeSync(); err != nil {
		return err
	}
	if _, err := s.takeCount(); err != nil {
		return err
	}
	for range blockParts {
		size, err := s.takeCount()
		if err != nil {
			return err
		}
		if s.offset()-start+int64(size) > formats.MaxBlock {
			return formats.Limitf("the block at byte %d is larger than %d MiB", start, formats.MaxBlock>>20)
		}
		if _, err := s.take(size); err != nil {
			return err
		}
	}
	return nil
}

// takeCount reads a vint that must not be negative.
func (s *scanner) takeCount() (int, error) {
	offset := s.offset()
	b, err := s.peek(1)
	if err == nil {
		b, err = s.take(writable.VLongSize(b[0]))
	}
	if err != nil {
		return 0, err
	}
	c := writable.NewCursor(b)
	if n := c.VInt(); n >= 0 && !c.Failed() {
		return n, nil
	}
	return 0, formats.Corruptf("a block has a bad count at byte %d", offset)
}
