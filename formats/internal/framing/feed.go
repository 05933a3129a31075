package framing

import (
	"io"
	"math/bits"

	"allfs/formats"
	"allfs/formats/internal/wire"
)

// smallWindow is a window that costs too little to be worth a look ahead.
const smallWindow = 2 << 20

// Chunk is one of the dependent parts of a zstd frame or an xz block.
type Chunk struct {
	Stored int // with its header
	Size   int // of its text, at most
	Last   bool
}

// PeekFunc describes the chunk at a reader without consuming it.
type PeekFunc func(*wire.Reader) (Chunk, error)

// SkipChunks moves past the last chunk, or until the chunks hold more than most
// bytes of text. The size includes a chunk that is cut off.
func SkipChunks(r *wire.Reader, peek PeekFunc, most int64) (size int64, err error) {
	for chunk := (Chunk{}); !chunk.Last && size <= most && err == nil; {
		if chunk, err = peek(r); err == nil {
			size += int64(chunk.Size)
			err = Skip(r, int64(chunk.Stored))
		}
	}
	return size, err
}

// Feed gives a library a header of our making and one run of chunks. The library
// thus never reads beyond the run, and never gets to reword an error: it sees
// io.EOF, and Err keeps the cause.
type Feed struct {
	Header []byte // still to be read
	Size   int64  // the sum of the sizes of the chunks begun
	Err    error

	r     *wire.Reader
	peek  PeekFunc
	chunk Chunk // Stored counts down

	// Window may have relied on a cut, which must hold even if the file grows.
	sizeAtCut int64
	cut       error
}

// NewFeed starts at the chunk that r is at.
func NewFeed(r *wire.Reader, peek PeekFunc) *Feed { return &Feed{r: r, peek: peek} }

// Window returns the history to keep for a run whose header claims so much.
// Writers on a pipe claim gigabytes for a few lines, and the libraries allocate
// what they are told, so it looks ahead in the input for a smaller bound.
func (f *Feed) Window(in io.ReaderAt, claimed int64) int64 {
	if claimed <= smallWindow {
		return claimed
	}
	ahead := wire.NewReader(in, f.r.Offset())
	f.sizeAtCut, f.cut = SkipChunks(ahead, f.peek, min(claimed, formats.MaxWindow))
	// Few distinct sizes let a pooled decoder keep its buffer.
	return min(claimed, 1<<bits.Len64(uint64(max(f.sizeAtCut, 1)-1)))
}

// Done reports whether the whole run has been read.
func (f *Feed) Done() bool { return f.chunk.Last && f.chunk.Stored == 0 }

// Read implements io.Reader.
func (f *Feed) Read(p []byte) (int, error) {
	if len(f.Header) > 0 {
		n := copy(p, f.Header)
		f.Header = f.Header[n:]
		return n, nil
	}
	if f.Err == nil && f.chunk.Stored == 0 && !f.chunk.Last {
		f.Err = f.nextChunk()
	}
	if f.Err != nil || f.Done() {
		return 0, io.EOF
	}
	n, err := f.r.Read(p[:min(len(p), f.chunk.Stored)])
	f.chunk.Stored -= n
	if n == 0 && err != nil {
		if f.Err = err; atEnd(err) {
			f.Err = formats.Truncatedf("the data ends early, at byte %d", f.r.Offset())
		}
		return 0, io.EOF
	}
	return n, nil
}

func (f *Feed) nextChunk() error {
	chunk, err := f.peek(f.r)
	if err != nil {
		return err
	}
	if f.cut != nil && f.Size+int64(chunk.Size) > f.sizeAtCut {
		return f.cut
	}
	f.chunk = chunk
	f.Size += int64(chunk.Size)
	return nil
}
