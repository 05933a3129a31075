package xz

import (
	"encoding/binary"
	"hash/crc32"
	"hash/crc64"

	"allfs/formats"
	"allfs/formats/internal/framing"
	"allfs/formats/internal/wire"
)

const (
	magic       = "\xfd7zXZ\x00"
	footerMagic = "YZ"
	edgeSize    = 12 // of a stream's header, and of its footer
)

// checkSizes has the kinds of checksum: none, CRC-32, CRC-64 and SHA-256.
var checkSizes = map[byte]int{0x00: 0, 0x01: 4, 0x04: 8, 0x0a: 32}

// stream is the state of a stream between two blocks. Its fields are exported so
// that package binary can put it in a checkpoint.
type stream struct {
	Check  byte
	Blocks records // so far
}

// records sums up a list of blocks, so that the index can be compared with the
// blocks that came before it.
type records struct{ Count, Digest uint64 }

func (s *records) add(unpadded, size uint64) {
	record := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, unpadded), size)
	s.Count++
	s.Digest = crc64.Update(s.Digest, crc64.MakeTable(crc64.ECMA), record)
}

// parser reads all of a file but the data of its blocks.
type parser struct {
	r      *wire.Reader
	stream *stream // nil between streams
}

func (p *parser) position() formats.Position {
	at := formats.Position{Offset: p.r.Offset()}
	if p.stream != nil {
		at.State, _ = binary.Append(nil, binary.LittleEndian, p.stream) // a stream is of fixed size
	}
	return at
}

// nextBlock moves to the data of the next block, or returns io.EOF.
func (p *parser) nextBlock() (*block, error) {
	for {
		if p.stream == nil {
			if err := p.startStream(); err != nil {
				return nil, err
			}
		}
		first, err := p.r.Peek(1)
		if err != nil {
			return nil, err
		}
		if first[0] != 0 {
			return readBlock(p.r, first[0], checkSizes[p.stream.Check])
		}
		if err := p.endStream(); err != nil {
			return nil, err
		}
	}
}

func (p *parser) startStream() error {
	if _, err := framing.NextMember(p.r, magic); err != nil {
		return err
	}
	offset := p.r.Offset()
	header, err := p.r.Next(edgeSize)
	if err != nil {
		return err
	}
	flags := header[len(magic):]
	if !endsInCRC(flags) {
		return formats.Corruptf("the xz header at byte %d fails its checksum", offset)
	}
	if _, known := checkSizes[flags[1]]; !known || flags[0] != 0 {
		return formats.Unsupportedf("xz stream flags %#x at byte %d", flags[:2], offset)
	}
	p.stream = &stream{Check: flags[1]}
	return nil
}

// header returns the bytes that start the stream.
func (s *stream) header() []byte {
	return append([]byte(magic), appendCRC([]byte{0, s.Check})...)
}

// endStream verifies the index and the footer.
func (p *parser) endStream() error {
	offset := p.r.Offset()
	if err := p.verifyIndex(); err != nil {
		return err
	}
	fields := append(binary.LittleEndian.AppendUint32(nil, uint32((p.r.Offset()-offset)/4-1)), 0, p.stream.Check)
	footer, err := p.r.Next(edgeSize)
	if err != nil {
		return err
	}
	if binary.LittleEndian.Uint32(footer) != crc32.ChecksumIEEE(fields) || string(footer[4:]) != string(fields)+footerMagic {
		return formats.Corruptf("a bad xz footer at byte %d", p.r.Offset()-edgeSize)
	}
	p.stream = nil
	return nil
}

func (p *parser) verifyIndex() error {
	offset := p.r.Offset()
	index := indexReader{r: p.r}
	index.number() // the zero that marks an index
	var listed records
	if index.number() == p.stream.Blocks.Count {
		for listed.Count < p.stream.Blocks.Count && index.err == nil {
			listed.add(index.number(), index.number())
		}
		for (p.r.Offset()-offset)%4 != 0 && index.err == nil {
			index.number() // padding
		}
		if index.err == nil {
			sum, err := p.r.Next(4)
			if err != nil || binary.LittleEndian.Uint32(sum) == index.crc && listed == p.stream.Blocks {
				return err
			}
		}
	}
	if index.err != nil {
		return index.err
	}
	return formats.Corruptf("the xz index at byte %d does not match its blocks", offset)
}

// indexReader reads numbers, and keeps their checksum and the first error.
type indexReader struct {
	r   *wire.Reader
	crc uint32
	err error
}

func (x *indexReader) number() uint64 {
	if x.err != nil {
		return 0
	}
	b, short := x.r.Peek(binary.MaxVarintLen64)
	value, n := binary.Uvarint(b)
	switch {
	case n > 0:
		x.crc = crc32.Update(x.crc, crc32.IEEETable, b[:n])
		x.r.Skip(int64(n))
	case short != nil:
		x.err = short
	default:
		x.err = formats.Corruptf("a bad number in the xz index at byte %d", x.r.Offset())
	}
	return value
}

func appendCRC(b []byte) []byte { return binary.LittleEndian.AppendUint32(b, crc32.ChecksumIEEE(b)) }

func endsInCRC(b []byte) bool {
	n := len(b) - 4
	return crc32.ChecksumIEEE(b[:n]) == binary.LittleEndian.Uint32(b[n:])
}
