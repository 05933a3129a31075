package parquet

import (
	"math/bits"
	"sync"
)

// Buffers for pages are pooled in four sizes for each power of two, because
// pages tend to be just over one, and a scan holds one for each column.
const (
	minPooled = 1 << 10
	maxPooled = 16 << 20
)

var buffers [4 * 25]sync.Pool

// sizeClass returns the largest pooled size that is at most n, its pool, and
// the distance to the next size.
func sizeClass(n int) (pool *sync.Pool, size, step int) {
	shift := bits.Len(uint(n)) - 3
	return &buffers[4*shift+n>>shift&3], n >> shift << shift, 1 << shift
}

// newBuffer returns an empty slice with room for n bytes.
func newBuffer(n int) []byte {
	if n < minPooled || n > maxPooled {
		return make([]byte, 0, n)
	}
	_, size, step := sizeClass(n - 1)
	pool, size, _ := sizeClass(size + step)
	if b, ok := pool.Get().(*[]byte); ok {
		return (*b)[:0]
	}
	return make([]byte, 0, size)
}

func recycle(b []byte) {
	if minPooled <= cap(b) && cap(b) <= maxPooled {
		pool, _, _ := sizeClass(cap(b))
		pool.Put(&b)
	}
}
