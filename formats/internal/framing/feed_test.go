package framing

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"allfs/formats"
	"allfs/formats/internal/wire"
)

// peekDigit reads chunks of one byte: a digit for so many MiB of text, or a
// full stop for the last.
func peekDigit(r *wire.Reader) (Chunk, error) {
	b, err := r.Peek(1)
	if err != nil || b[0] == '.' {
		return Chunk{Stored: 1, Last: true}, err
	}
	return Chunk{Stored: 1, Size: int(b[0]-'0') << 20}, nil
}

func TestFeedStopsAfterTheLastChunk(t *testing.T) {
	in := bytes.NewReader([]byte("122.99"))
	feed := NewFeed(wire.NewReader(in, 0), peekDigit)
	feed.Header = []byte("header ")
	for claimed, want := range map[int64]int64{1 << 20: 1 << 20, 6 << 20: 6 << 20, 2 << 30: 8 << 20} {
		if got := feed.Window(in, claimed); got != want {
			t.Errorf("a claim of %d: got a window of %d, want %d", claimed, got, want)
		}
	}
	if got, err := io.ReadAll(feed); string(got) != "header 122." || err != nil || !feed.Done() || feed.Size != 5<<20 {
		t.Errorf("got %q and error %v for %d bytes of text", got, err, feed.Size)
	}
}

func TestFeedDoesNotOutgrowItsWindow(t *testing.T) {
	before, after := bytes.NewReader([]byte("22")), bytes.NewReader([]byte("2299."))
	feed := NewFeed(wire.NewReader(after, 0), peekDigit)
	window := feed.Window(before, 2<<30)
	if got, _ := io.ReadAll(feed); window != 4<<20 || string(got) != "22" || !errors.Is(feed.Err, formats.ErrTruncated) {
		t.Errorf("got %q and error %v for a window of %d", got, feed.Err, window)
	}
}
