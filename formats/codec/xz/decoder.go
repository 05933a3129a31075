package xz

import (
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/mikelolasagasti/xz"

	"allfs/formats"
	"allfs/formats/internal/blocks"
	"allfs/formats/internal/framing"
	"allfs/formats/internal/wire"
)

// maxPooledWindow keeps one file's large dictionary from pinning its memory.
const maxPooledWindow = 8 << 20

var libraries = sync.Pool{New: func() any {
	library, _ := xz.NewReader(nil, formats.MaxWindow) // without input, it cannot fail
	return library
}}

type decoder struct {
	parser
	in      io.ReaderAt
	library *xz.Reader
	largest int64 // of the windows that library has had

	// Of the current block:
	block *block // nil between blocks
	feed  *framing.Feed
	size  int64 // of the text so far
}

func newDecoder(in io.ReaderAt, offset int64, resumed *stream) *decoder {
	return &decoder{
		parser:  parser{r: wire.NewReader(in, offset), stream: resumed},
		in:      in,
		library: libraries.Get().(*xz.Reader),
	}
}

func (d *decoder) Position() *formats.Position {
	if d.block != nil {
		return nil
	}
	return new(d.position())
}

func (d *decoder) Release() {
	if d.feed != nil {
		*d.feed = framing.Feed{} // the library keeps it, but must not keep the input
	}
	if d.largest <= maxPooledWindow {
		libraries.Put(d.library)
	}
}

func (d *decoder) Next(dst []byte) ([]byte, error) {
	if d.block == nil {
		if err := d.startBlock(); err != nil {
			return dst, err
		}
	}
	out, err := d.appendText(dst, blocks.ChunkSize)
	// If this may be the block's last text, find out whether it is sound.
	for err == nil && d.size == d.feed.Size {
		out, err = d.appendText(out, 1)
	}
	switch {
	case err == nil:
		return out, nil
	case errors.Is(err, xz.ErrBuf) && d.feed.Done() && d.size == d.feed.Size:
		// The library has verified the block, and waits for another.
		d.stream.Blocks.add(d.block.unpadded(), uint64(d.size))
		d.block = nil
		return out, nil
	case errors.Is(err, xz.ErrBuf) && d.feed.Err != nil:
		return out, d.feed.Err
	case d.size == d.feed.Size:
		// Text that a reader could take for the whole file must not get out of
		// a block that is known to be bad.
		out = dst
	}
	return out, d.damage(err)
}

func (d *decoder) startBlock() (err error) {
	if d.block, err = d.nextBlock(); err != nil {
		return err
	}
	d.feed, d.size = framing.NewFeed(d.r, d.block.peekChunk), 0
	window := d.feed.Window(d.in, d.block.window())
	if window > formats.MaxWindow {
		return formats.Limitf("the xz block at byte %d needs more than %d bytes of history", d.block.offset, formats.MaxWindow)
	}
	d.largest = max(d.largest, window)
	d.feed.Header = append(d.stream.header(), d.block.headerFor(window)...)
	if err := d.library.Reset(d.feed); err != nil {
		return d.damage(err)
	}
	return nil
}

// appendText appends n bytes, or fewer and the library's error.
func (d *decoder) appendText(dst []byte, n int) ([]byte, error) {
	dst = slices.Grow(dst, n)
	n, err := d.library.Read(dst[len(dst) : len(dst)+n])
	d.size += int64(n)
	return dst[:len(dst)+n], err
}

func (d *decoder) damage(err error) error {
	if errors.Is(err, xz.ErrOptions) {
		return formats.Unsupportedf("the filter options of the xz block at byte %d", d.block.offset)
	}
	return formats.Corruptf("the xz block at byte %d has bad data or fails its checksum", d.block.offset)
}
