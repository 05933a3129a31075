package zstd

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/zstd"

	"allfs/formats"
	"allfs/formats/internal/framing"
	"allfs/formats/internal/wire"
)

// maxPooledWindow keeps one file's large window from pinning its memory.
const maxPooledWindow = 8 << 20

// libraries holds decoders that run on the caller's goroutine. The library's
// pipeline costs more CPU than it saves time while a reader needs the other core.
var libraries = sync.Pool{New: func() any {
	return newLibrary(zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(formats.MaxWindow))
}}

type decoder struct {
	in      formats.Input
	r       *wire.Reader
	library *zstd.Decoder
	largest int64 // of the windows that library has had

	// Of the current frame:
	feed   *framing.Feed // nil between frames
	header header
	size   uint64 // of the text so far
	digest xxhash.Digest
}

func newDecoder(in formats.Input, offset int64) *decoder {
	return &decoder{in: in, r: wire.NewReader(in, offset), library: libraries.Get().(*zstd.Decoder)}
}

func (d *decoder) Position() *formats.Position {
	if d.feed != nil {
		return nil
	}
	return &formats.Position{Offset: d.r.Offset()}
}

func (d *decoder) Release() {
	if d.largest <= maxPooledWindow && d.library.Reset(nil) == nil {
		libraries.Put(d.library)
	}
}

// Next decodes one block.
func (d *decoder) Next(dst []byte) ([]byte, error) {
	if d.feed == nil {
		if err := d.startFrame(); err != nil {
			return dst, err
		}
	}
	out, err := d.appendChunk(dst)
	// Empty blocks may stand between the last text and its checksum.
	if err == nil && d.header.HasFCS && d.size == d.header.FrameContentSize && !d.feed.Done() {
		out, err = d.appendChunk(out)
	}
	if err == nil && d.header.HasFCS && d.size > d.header.FrameContentSize {
		return dst, d.wrongSize()
	}
	if err == nil && d.feed.Done() {
		// Text that a reader could take for the whole file must not get out of
		// a frame that is known to be bad.
		if err = d.endFrame(); errors.Is(err, formats.ErrCorrupt) {
			return dst, err
		}
	}
	return out, err
}

func (d *decoder) startFrame() (err error) {
	if d.header, err = nextHeader(d.r); err != nil {
		return err
	}
	d.feed, d.size = framing.NewFeed(d.r, peekChunk), 0
	d.digest.Reset()
	window := min(d.feed.Window(d.in, d.header.window()), formats.MaxWindow)
	d.largest = max(d.largest, window)
	d.feed.Header = bareHeader(window)
	return d.library.Reset(d.feed)
}

func (d *decoder) appendChunk(dst []byte) ([]byte, error) {
	dst = slices.Grow(dst, maxChunk)
	room := dst[len(dst) : len(dst)+maxChunk]
	n, err := d.library.Read(room)
	d.size += uint64(n)
	if d.header.HasCheckSum {
		_, _ = d.digest.Write(room[:n]) // never fails
	}
	dst = dst[:len(dst)+n]
	switch {
	case d.feed.Err != nil:
		return dst, d.feed.Err
	case err == nil, errors.Is(err, io.EOF) && d.feed.Done():
		return dst, nil
	case d.header.window() > formats.MaxWindow && d.size+maxChunk > formats.MaxWindow:
		return dst, formats.Limitf("the zstd frame at byte %d needs more than %d bytes of history",
			d.header.offset, formats.MaxWindow)
	}
	return dst, formats.Corruptf("bad zstd data before byte %d: %v", d.r.Offset(), err.Error())
}

func (d *decoder) endFrame() error {
	d.feed = nil
	if d.header.HasFCS && d.size != d.header.FrameContentSize {
		return d.wrongSize()
	}
	if !d.header.HasCheckSum {
		return nil
	}
	sum, err := d.r.Next(checksumSize)
	if err == nil && binary.LittleEndian.Uint32(sum) != uint32(d.digest.Sum64()) {
		return formats.Corruptf("the zstd frame at byte %d fails its checksum", d.header.offset)
	}
	return err
}

func (d *decoder) wrongSize() error {
	return formats.Corruptf("the zstd frame at byte %d does not hold the stated %d bytes", d.header.offset, d.header.FrameContentSize)
}
