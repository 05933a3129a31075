package lines_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"allfs/formats"
	"allfs/formats/formatstest"
	"allfs/formats/internal/lines"
	"allfs/formats/internal/lines/linestest"
)

// chunks returns all that a scan yields, joined.
func chunks(in formats.Input) (string, error) {
	var all strings.Builder
	text := lines.Text{In: in, Whole: func(data []byte) int { return bytes.LastIndexByte(data, '\n') + 1 }}
	scanner, err := text.Scan(formats.Position{}, func(c lines.Chunk, _ formats.RowWriter) error {
		all.Write(c.Data)
		return nil
	})
	for err == nil {
		var batch formats.Batch
		if batch, err = scanner.Next(); err == nil {
			err = batch.Emit(nil)
		}
	}
	return all.String(), err
}

func TestEnds(t *testing.T) {
	long := strings.Repeat("x", 1<<20) + "\n"
	for name, c := range map[string]struct {
		in   formats.Input
		want string
		err  error
	}{
		"no last newline":     {formatstest.Input([]byte("a\nb")), "a\nb", io.EOF},
		"failure in a line":   {linestest.Failing("a\nb"), "a\n", linestest.ErrInput},
		"only a BOM":          {formatstest.Input([]byte(lines.BOM)), "", io.EOF},
		"lines above a chunk": {formatstest.Input([]byte(lines.BOM + long + "a\n" + long)), long + "a\n" + long, io.EOF},
		"UTF-16":              {formatstest.Input([]byte("\xff\xfea\x00\n\x00")), "", formats.ErrUnsupported},
	} {
		if got, err := chunks(c.in); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s: got %.20q and %v, want %.20q and %v", name, got, err, c.want, c.err)
		}
	}
}

// endless is a line of zeros without an end.
type endless struct{ formats.Input }

func (endless) ReadAt(p []byte, _ int64) (int, error) {
	clear(p)
	return len(p), nil
}

func TestEndlessLineIsRefused(t *testing.T) {
	text := lines.Text{In: endless{}, Whole: func([]byte) int { return 0 }}
	_, err := text.First(func(lines.Chunk) (int, bool, error) { return 0, true, nil })
	if !errors.Is(err, formats.ErrLimit) || !strings.Contains(err.Error(), "128 MiB") {
		t.Errorf("got %v, want the limit on a record", err)
	}
}
