package blocks

import (
	"errors"
	"sync"
)

const (
	// ChunkSize is the amount of output worth sending at once.
	ChunkSize = 256 << 10

	// chunksAhead bounds the output that a block holds before its turn.
	chunksAhead = 4

	// bufferSize leaves room for the row that crosses ChunkSize.
	bufferSize = ChunkSize + 32<<10

	// maxPooled keeps one huge block from pinning its memory.
	maxPooled = 8 << 20
)

var errClosed = errors.New("the reader is closed")

// Output takes the decoded bytes of one block.
type Output struct {
	chunks chan []byte
	closed <-chan struct{}
}

// Send passes on a buffer, best one from [Buffer], and gives up its ownership.
// It waits while the block is far ahead of the reader, and fails once the
// reader is closed.
func (o *Output) Send(chunk []byte) error {
	select {
	case <-o.closed:
		return errClosed
	default:
	}
	select {
	case o.chunks <- chunk:
		return nil
	case <-o.closed:
		return errClosed
	}
}

var buffers sync.Pool

// Buffer returns an empty slice with room for at least [ChunkSize] bytes.
func Buffer() []byte {
	if b, ok := buffers.Get().(*[]byte); ok {
		return (*b)[:0]
	}
	return make([]byte, 0, bufferSize)
}

// Recycle gives up a slice, grown or not, for [Buffer] to hand out again.
func Recycle(b []byte) {
	if ChunkSize <= cap(b) && cap(b) <= maxPooled {
		buffers.Put(&b)
	}
}
