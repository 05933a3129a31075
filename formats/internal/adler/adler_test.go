package adler

import (
	"bytes"
	"hash/adler32"
	"math/rand/v2"
	"testing"
)

func TestAgainstTheStandardLibrary(t *testing.T) {
	noise := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	// Bytes of 0xff come closest to overflowing a lane.
	for _, data := range [][]byte{noise, bytes.Repeat([]byte{0xff}, len(noise))} {
		for _, size := range []int{0, 1, 127, 128, 129, 5553, 1 << 20, len(data) - 1} {
			want := adler32.Checksum(data[:size])
			if got := Checksum(data[:size]); got != want {
				t.Errorf("%d bytes: got %#x, want %#x", size, got, want)
			}
			if got := Update(Checksum(data[:size/3]), data[size/3:size]); got != want {
				t.Errorf("%d bytes in two parts: got %#x, want %#x", size, got, want)
			}
		}
	}
}
